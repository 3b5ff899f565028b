"""The error that every layer raises for something the user can mend."""


class UserError(Exception):
    """Bad input or set-up. The message names the cause and the remedy; the exit code is 2."""
