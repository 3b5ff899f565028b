"""Reading the service's tide tables."""


def parse_height(text):
    """The height in metres, from text such as "4.2 m"."""
    return float(text.removesuffix("m"))
