"""From an exception to a diagnostic that says whose fault it is, and where."""

import logging
import sys
import traceback
from pathlib import Path as FilePath

from provisor.api.errors import Cancelled, Defer, Error, Gone
from provisor.schema.build import SchemaError
from provisor.schema.expressions import Expression, Scope, suggestion
from provisor.values.diagnostics import Diagnostic
from provisor.values.paths import BadValue, Path
from provisor.values.unknown import UnknownError

_log = logging.getLogger("provisor")


def diagnose(error: BaseException, what: str, scope: Scope | None, path: Path) -> list[Diagnostic]:
    _log.log(
        logging.DEBUG if isinstance(error, Error | Cancelled) else logging.ERROR,
        "%s failed",
        what,
        exc_info=error,
    )
    if isinstance(error, SchemaError):
        return [Diagnostic("The provider's schema is invalid", problem) for problem in error.problems]
    if isinstance(error, BaseExceptionGroup):
        return [found for inner in error.exceptions for found in diagnose(inner, what, scope, path)]
    summary, detail = _describe(error, what)
    if isinstance(error, Error) and error.field is not None and scope is not None:
        try:
            path = Expression(error.field).locate(scope)
        except ValueError as mistake:
            detail += f"\n\nThe error points at a field, but {mistake}"
    return [Diagnostic(summary, f"{detail}\n\n{_origin(error)}".strip(), path)]


def _describe(error: BaseException, what: str) -> tuple[str, str]:
    match error:
        case Error():
            return str(error.summary or error) or type(error).__name__, str(error.detail)
        case Cancelled():
            return f"{what} was interrupted", ""
        case Gone():
            return "The remote object does not exist", _text(error) or f"{what} did not find it."
        case Defer():
            return f"{what} cannot go on yet", f"{_text(error)}\n\nThis CLI cannot defer changes.".strip()
        case UnknownError():
            return f"{what} needs a value that is not known", _text(error)
        case BadValue():
            return f"{what} failed", _text(error)
        case AttributeError(name=str(name), obj=subject) if hasattr(subject, "_pv_declared"):
            return f"{what} failed", f"AttributeError: {error}.{suggestion(name, subject._pv_declared)}"
    return f"{what} failed", "".join(traceback.format_exception_only(error)).strip()


def _text(error: BaseException) -> str:
    return " ".join(map(str, error.args))


def _origin(error: BaseException) -> str:
    """The innermost line of the author's package, which is the first one that the framework called."""
    frames = [
        (str(frame.f_globals.get("__name__")).partition(".")[0], frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    foreign = [frame for frame in frames if frame[0] != "provisor" and frame[0] not in sys.stdlib_module_names]
    if not foreign:
        return ""
    _, code, line = [frame for frame in foreign if frame[0] == foreign[0][0]][-1]
    return f"Raised at {'/'.join(FilePath(code.co_filename).parts[-2:])}:{line}, in {code.co_name}."
