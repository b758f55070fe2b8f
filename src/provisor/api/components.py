"""The classes that a provider is made of. What each can do follows from the methods that it has."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, TypeAlias, TypedDict, TypeVar, Unpack

from provisor.api.context import Context
from provisor.api.objects import Object
from provisor.api.validators import Validator

Done: TypeAlias = Awaitable[None] | None
"""A handler may be `def` or `async def`."""

PROVIDER = "_pv_provider"
"""The instance attribute that holds a function giving the configured provider."""

_KEYWORDS = Object._pv_keywords | {"name", "deprecated", "abstract"}
_TIMED_KEYWORDS = _KEYWORDS | {"timeouts", "timeouts_as"}
_RESERVED = Object._pv_reserved | {"provider"}


class Provider(Object):
    """A provider's configuration. Its name is the class's in lower case, unless `name=` is given."""

    _pv_kind: ClassVar[str] = "provider"
    _pv_keywords = Object._pv_keywords | {"name", "meta"}
    _pv_reserved = Object._pv_reserved | {"configure"}

    if TYPE_CHECKING:

        def __init_subclass__(
            cls, *, name: str = ..., meta: type[Object] = ..., validators: Sequence[Validator] = ()
        ) -> None: ...

        def configure(self, *args: Any, **kwargs: Any) -> Done:
            """Runs once for each provider configuration. Write `(self)`, or `(self, ctx)` to warn or wait."""


P = TypeVar("P", bound=Provider)

if TYPE_CHECKING:

    class _Keywords(TypedDict, total=False):
        name: str
        deprecated: str | bool
        abstract: bool
        validators: Sequence[Validator]
        timeouts: bool | Mapping[str, str]
        timeouts_as: Literal["block", "attribute"]


class Component(Object, Generic[P]):
    """What resources, data sources and the rest have in common."""

    _pv_kind: ClassVar[str]
    _pv_keywords = _KEYWORDS

    if TYPE_CHECKING:

        def __init_subclass__(cls, **common: Unpack[_Keywords]) -> None: ...

    @property
    def provider(self) -> P:
        """The configured provider. Validation has none."""
        find = self.__dict__.get(PROVIDER)
        if find is None:
            raise RuntimeError("self.provider exists only on the object that a handler was called on.")
        provider: P = find()
        return provider


class Resource(Component[P]):
    """A managed resource. Handlers assign what they learn to `self`, and fail by raising."""

    _pv_kind = "resource"
    _pv_keywords = _TIMED_KEYWORDS | {"version", "identity_version"}
    _pv_reserved = _RESERVED | {"create", "read", "update", "delete", "modify_plan", "import_id"}

    if TYPE_CHECKING:

        def __init_subclass__(
            cls, *, version: int = ..., identity_version: int = ..., **common: Unpack[_Keywords]
        ) -> None: ...

        def create(self, ctx: Context) -> Done:
            """Makes the object and assigns the computed fields, the identity as early as possible."""

        def read(self, ctx: Context) -> Done:
            """Assigns what the API reports, or raises `pv.Gone`. Without it, state stays as it is."""

        def update(self, ctx: Context, old: Any) -> Done:
            """Changes the object in place; annotate `old: Self`. Without it, a real change replaces."""

        def delete(self, ctx: Context) -> Done:
            """Removes the object. A resource with `read` must have it."""

        def modify_plan(self, ctx: Context, old: Any) -> Done:
            """Has the last word on the plan; annotate `old: Self | None`. It sees destroys too."""

        def import_id(self, ctx: Context, id: str) -> Done:
            """Assigns the fields that `read` needs, from an import id of your own format."""


class DataSource(Component[P]):
    """Looks something up."""

    _pv_kind = "data source"
    _pv_keywords = _TIMED_KEYWORDS
    _pv_reserved = _RESERVED | {"read"}

    if TYPE_CHECKING:

        def read(self, ctx: Context) -> Done:
            """Assigns the computed fields."""


class Ephemeral(Component[P]):
    """A value that lasts for one run and is never stored. All three handlers get the same object."""

    _pv_kind = "ephemeral resource"
    _pv_keywords = _TIMED_KEYWORDS
    _pv_reserved = _RESERVED | {"open", "renew", "close"}

    if TYPE_CHECKING:

        def open(self, ctx: Context) -> Done:
            """Assigns the computed fields, and may call `ctx.renew_in`."""

        def renew(self, ctx: Context) -> Done:
            """Extends the lease, and may call `ctx.renew_in` again."""

        def close(self, ctx: Context) -> Done:
            """Gives back what `open` took."""


class Action(Component[P]):
    """Something to do that changes no state."""

    _pv_kind = "action"
    _pv_keywords = _TIMED_KEYWORDS
    _pv_reserved = _RESERVED | {"plan", "invoke"}

    if TYPE_CHECKING:

        def plan(self, ctx: Context) -> Done:
            """Checks, with a configured provider, that the action could run."""

        def invoke(self, ctx: Context) -> Done:
            """Does it, and may call `ctx.progress`."""


R = TypeVar("R", bound=Resource[Any])


class Found(NamedTuple):
    """A search result: a whole resource, or its identity fields by name, which `read` fills in on demand."""

    resource: Resource[Any] | Mapping[str, Any]
    display_name: str = ""


class ListResource(Component[P], Generic[P, R]):
    """Finds existing objects of the resource type `R`, for `terraform query`. Its fields are the filter."""

    _pv_kind = "list resource"
    _pv_keywords = _KEYWORDS - {"name"}
    _pv_reserved = _RESERVED | {"search"}

    if TYPE_CHECKING:

        def search(self, ctx: Context) -> Iterable[R | Found] | AsyncIterator[R | Found]:
            """Yields each object found."""
            raise NotImplementedError


class DerivedDataSource(NamedTuple):
    resource: type[Resource[Any]]
    by: Sequence[str] | None
    name: str | None


def data_source(
    resource: type[Resource[Any]], by: Sequence[str] | None = None, *, name: str | None = None
) -> DerivedDataSource:
    """A data source with the fields and the `read` of a resource, looked up `by` its identity by default."""
    return DerivedDataSource(resource, [by] if isinstance(by, str) else by, name)
