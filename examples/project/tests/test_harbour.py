import unittest

from harbour.berths import fits
from harbour.client import ServiceError, fetch_page
from harbour.tides import parse_height


class HarbourTest(unittest.TestCase):
    def test_a_server_error_is_retried(self):
        replies = iter([(500, ""), (200, "tides")])
        self.assertEqual(fetch_page(lambda path: next(replies), "/tides"), "tides")

    def test_a_missing_page_is_an_error(self):
        with self.assertRaises(ServiceError):
            fetch_page(lambda path: (404, ""), "/nowhere")

    def test_a_height_is_read_in_metres(self):
        self.assertEqual(parse_height("4.2 m"), 4.2)

    def test_a_deep_vessel_does_not_fit(self):
        self.assertFalse(fits(5.0, 4.8))
