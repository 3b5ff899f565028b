"""What `contains` takes as equal. Suites and prompt-lab share this scorer."""

import pytest

from rashomon.model.check import Check, CheckType
from rashomon.verdict.text_checks import score_text


def contains(needle, text, absent=False):
    check = Check("c", CheckType.CONTAINS, needles=(needle,), absent=absent)
    return score_text([check], text, matcher=None)[0].passed


@pytest.mark.parametrize(
    ("plain", "typeset"),
    [
        ("can't", "Can\u2019t"),
        ('say "ebb"', "say \u201cebb\u201d"),
        ("4 m", "4\xa0m"),
        ("10 000", "10\u202f000"),
        ("mar\xe9e", "MARE\u0301E"),
        ("\ud55c", "\u1112\u1161\u11ab"),
        ("e-mail", "e\u2011mail"),
        ("harbour", "har\xadbour"),
        ("-3 m", "\u22123 m"),
        ("\u26a0 Warning", "\u26a0\ufe0f Warning"),
        ("ebb\nflood", "ebb\r\nflood"),
    ],
)
def test_typography_makes_no_difference_either_way(plain, typeset):
    assert contains(plain, f"So: {typeset}.") and contains(typeset, f"So: {plain}.")
    assert not contains(plain, typeset, absent=True)


@pytest.mark.parametrize(("needle", "text"), [("cafe", "cafe\u0301"), ("m2", "m\xb2"), ("a-b", "a\u2014b")])
def test_what_reads_differently_stays_different(needle, text):
    assert not contains(needle, text)


@pytest.mark.parametrize("sign", "\u2019\u201c\xa0\u200b")
def test_a_needle_of_signs_alone_is_matched_as_written(sign):
    assert contains(sign, 'I can\'t say "ebb".', absent=True) and contains(sign, f"a{sign}b")
