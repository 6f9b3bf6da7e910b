"""Errors whose message is all that a user needs to see."""


class RepodoctorError(Exception):
    """The base of every error that repodoctor raises on purpose."""


class UsageError(RepodoctorError, ValueError):
    """An argument or a setting is wrong."""


class SetupError(RepodoctorError):
    """The tests cannot be reached: no clone, no toolchain, no sandbox, or a malformed manifest."""

    def __init__(self, message: str, *, hint: str | None = None, details: str = "") -> None:
        super().__init__(message)
        self.hint = hint
        self.details = details
