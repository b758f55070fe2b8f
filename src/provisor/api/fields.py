"""Field specifiers. Each takes only the keywords that make sense for it."""

from collections.abc import Callable, Sequence
from typing import Any, TypedDict, TypeVar, Unpack, overload

from provisor.api.validators import Validator
from provisor.schema.declarations import Spec

T = TypeVar("T")


class _Named(TypedDict, total=False):
    name: str
    deprecated: str | bool


class _Planned(_Named, total=False):
    modifiers: Sequence[Callable[[Any], None]]
    unordered: bool
    empty_is_null: bool


class _Value(_Planned, total=False):
    sensitive: bool
    identity: bool
    ignore_case: bool
    equal: Callable[[Any, Any], bool]
    read_back: bool


class _Written(TypedDict, total=False):
    validators: Sequence[Validator]
    replace: bool | Callable[[Any, Any], bool]


class _Supplied(_Value, total=False):
    volatile: bool
    derived_from: Sequence[str]


class _Configured(_Value, _Written, total=False):
    key: bool
    env: str | Sequence[str]


class _OptionalComputed(_Supplied, _Written, total=False):
    pass


class _Computed(_Supplied, total=False):
    key: bool


class _WriteOnly(_Named, total=False):
    trigger: str
    sensitive: bool
    validators: Sequence[Validator]


class _Block(_Planned, _Written, total=False):
    min_items: int
    max_items: int


_OPTIONAL_KEYWORDS = {*_Configured.__optional_keys__, "default"}


def required(description: str = "", **options: Unpack[_Configured]) -> Any:
    """The user must write it. A bare annotation means the same."""
    return Spec("required", {"description": description, **options}, _Configured.__optional_keys__)


@overload
def optional(description: str = "", **options: Unpack[_Configured]) -> Any | None: ...
@overload
def optional(description: str = "", *, default: Callable[[], T], **options: Unpack[_Configured]) -> T: ...
@overload
def optional(description: str = "", *, default: T, **options: Unpack[_Configured]) -> T: ...
def optional(description: str = "", **options: Any) -> Any:
    """The user may write it. If not, it is `default` (a value, or a pure function), or else None."""
    return Spec("optional", {"description": description, **options}, _OPTIONAL_KEYWORDS)


def optional_computed(description: str = "", **options: Unpack[_OptionalComputed]) -> Any:
    """The user may write it. If not, the provider supplies it, and it keeps its last value."""
    keywords = _OptionalComputed.__optional_keys__
    return Spec("optional_computed", {"description": description, **options}, keywords)


def computed(description: str = "", **options: Unpack[_Computed]) -> Any:
    """The provider supplies it. It stays the same across updates unless `volatile` or `derived_from`."""
    return Spec("computed", {"description": description, **options}, _Computed.__optional_keys__)


def write_only(description: str = "", **options: Unpack[_WriteOnly]) -> Any:
    """Reaches `create` and `update` but is never stored. It is required unless its type has `| None`."""
    return Spec("write_only", {"description": description, **options}, _WriteOnly.__optional_keys__)


def block(description: str = "", **options: Unpack[_Block]) -> Any:
    """Objects written as `name { ... }`. A single block is required unless its type has `| None`."""
    return Spec("block", {"description": description, **options}, _Block.__optional_keys__)


def internal() -> Any:
    """An attribute that is not part of the schema, such as an API client."""
    return Spec("internal", {})
