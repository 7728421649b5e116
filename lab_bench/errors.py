"""The error that users see."""


class InputError(Exception):
    """Bad usage or input. The message says which file, what is wrong and what to do."""
