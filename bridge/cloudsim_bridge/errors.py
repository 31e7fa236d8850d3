"""The one exception that users are meant to read."""


class BridgeError(Exception):
    """A problem whose message says what was wrong, where, and what to do."""
