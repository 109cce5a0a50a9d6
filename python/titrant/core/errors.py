"""The one error that users are meant to read."""


class TitrantError(Exception):
    """Bad input or a missing step. The message names the cause and never quotes a patient's row."""
