"""Reading the binary files that agents produce, with the standard library alone."""


class Broken(Exception):
    """The file is not what its name says. The message completes "It does not open: ..."."""


class Unshowable(Exception):
    """The file may be fine, and we cannot show it. The message completes "It is not shown: ..."."""
