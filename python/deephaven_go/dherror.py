"""The exception that reports a wrong query, wrong data or a failed table."""

from collections.abc import Callable


class DHError(Exception):
    """An operation failed. If Python code raised first, that exception is the ``__cause__``.

    >>> print(DHError(KeyError("Price"), "cannot read the row"))
    cannot read the row: KeyError: 'Price'
    """

    def __init__(self, cause: object = None, message: str = "") -> None:
        if isinstance(cause, BaseException):
            self.__cause__ = cause
            cause = f"{type(cause).__name__}: {cause}"
        super().__init__(": ".join(str(part) for part in (message, cause) if part))

    @property
    def root_cause(self) -> str:
        """The type and text of the first exception in the chain of causes."""
        root: BaseException = self
        while root.__cause__ is not None:
            root = root.__cause__
        return f"{type(root).__name__}: {root}"

    @property
    def traceback(self) -> str:
        """The traceback as Python prints it, with those of the causes."""
        import traceback

        return "".join(traceback.format_exception(self))

    @property
    def compact_traceback(self) -> str:
        """The traceback without its lines of source."""
        return "\n".join(line for line in self.traceback.splitlines() if not line.startswith("    "))


def from_engine(message: str, cause: BaseException | None, out_of_memory: bool) -> BaseException:
    """Return the exception that the extension raises for an error."""
    if isinstance(cause, DHError) and message == f"DHError: {cause}":
        return cause
    error = MemoryError(message) if out_of_memory else DHError(message=message)
    if cause is not None:
        error.__cause__ = cause
    return error


def report(subject: str, error: BaseException, on_error: Callable[[Exception], object] | None = None) -> None:
    """Hand an error that has no caller to ``on_error``, or log it."""
    if on_error is not None:
        try:
            on_error(error if isinstance(error, Exception) else DHError(error))
            return
        except BaseException as second:
            subject, error = f"the error handler of {subject}", second
    import logging

    logging.getLogger("deephaven_go").error("%s failed", subject, exc_info=error)
