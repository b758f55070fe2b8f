"""How a handler says that something went wrong."""


class Error(Exception):
    """A failure to show the user as written. `field` is a path, or a function's parameter, to point at."""

    summary, detail = "", ""
    field: str | None = None

    def __init__(self, summary: str, detail: str = "", *, field: str | None = None) -> None:
        super().__init__(summary)
        self.summary, self.detail, self.field = summary, detail, field


class Gone(Exception):
    """The remote object does not exist. `read` drops it from state, and `delete` has succeeded."""


class Timeout(Error):
    """A wait, or the whole operation, ran out of time."""


class Defer(Exception):
    """Asks core to leave this change to a later run. It is an error where core does not allow that."""


class Cancelled(BaseException):
    """The user interrupted the run. It is no `Exception`, so that retry loops let it through."""
