"""Provider functions."""

from collections.abc import Callable
from typing import Any, TypeVar, overload

F = TypeVar("F", bound=Callable[..., Any])


@overload
def function(target: F, /) -> F: ...
@overload
def function(*, name: str = ..., deprecated: str = ...) -> Callable[[F], F]: ...
def function(target: Any = None, /, **options: Any) -> Any:
    """Makes a pure function callable as `provider::NAME::FUNCTION(...)`, by its type hints.

    `*args` is variadic and `| None` admits null. `Annotated[int, "Help.", pv.at_least(0)]` adds a
    description and validators. The docstring's first line is the summary.
    """

    def mark(target: Any) -> Any:
        target._pv_kind, target._pv_options = "function", options
        return target

    return mark if target is None else mark(target)
