"""Plan modifiers: functions that decide one field's planned value."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from provisor.api.context import CallState, Config, Reporter
from provisor.schema.defaults import is_written
from provisor.schema.expressions import Scope, parsed
from provisor.schema.objects import bind, dump_field, dump_if_changed, load, load_field
from provisor.schema.tree import Field
from provisor.values.paths import format_path
from provisor.values.types import State, Value
from provisor.values.unknown import UNKNOWN, UnknownError

T = TypeVar("T")
_UNTOUCHED: Any = object()


class Undecided(UnknownError):
    """A modifier asked for a partner that only the second plan can find, so it runs then."""


class FieldPlan(Reporter, Generic[T]):
    """One field while it is being planned.

    def pick_tier(plan: pv.FieldPlan[str]) -> None:
        if not plan.configured:
            plan.value = "large" if plan.get("size") > 100 else "small"
    """

    def __init__(self, call: CallState, scope: Scope, field: Field) -> None:
        super().__init__(call, scope, (*scope.path, field.name))
        self._field = field
        self._value: Any = _UNTOUCHED
        self._assigned = False

    @property
    def value(self) -> T:
        """The value planned so far. Assign it, or change it in place. `pv.UNKNOWN` can be assigned."""
        if self._value is _UNTOUCHED:
            self._value = load_field(self._field, self._scope.value[self._field.name])
        if self._value is UNKNOWN:
            raise UnknownError(f"{self._field.label} was just planned as unknown.")
        return self._value  # type: ignore[no-any-return]

    @value.setter
    def value(self, value: T) -> None:
        self._value, self._assigned = value, True

    @property
    def known(self) -> bool:
        """Whether `value` can be read."""
        try:
            _ = self.value
        except UnknownError:
            return False
        return True

    @property
    def configured(self) -> bool:
        """Whether the user wrote this field. A default does not count; an unknown value does."""
        config = self._scope.config
        return (
            config is not None and is_written(self._field, config) and config[self._field.name] != self._field.absent()
        )

    @property
    def config(self) -> T | None:
        """What the user wrote, or None."""
        if self._scope.config is None or not self.configured:
            return None
        return getattr(Config(self._scope.struct, self._scope.config), self._field.attr)  # type: ignore[no-any-return]

    @property
    def prior(self) -> T | None:
        """The value in state; None if the object that holds the field is new."""
        prior = self._partner()
        return None if prior is None else load_field(self._field, prior[self._field.name])

    @property
    def creating(self) -> bool:
        """Whether the object that holds the field is new."""
        return self._partner() is None

    def _partner(self) -> State | None:
        if self._scope.undecided:
            raise Undecided
        return self._scope.prior

    @property
    def path(self) -> str:
        """Where the field is, such as `rules[0].port`."""
        return format_path(self._path)

    @property
    def parent(self) -> Any:
        """The object that holds the field, as planned so far. Changing it has no effect."""
        return bind(self._scope.struct, self._scope.value)

    def get(self, path: str, unknown: Any = _UNTOUCHED) -> Any:
        """The planned value at a path, or a list for one with `[*]`; `unknown` stands in if given."""
        expression = parsed(path)
        field, node = expression.target(self._scope.lineage())
        start = expression.start(self._scope)
        try:
            found = [load(node, value) for _, value in expression.find(start, start.value)]
        except UnknownError:
            if unknown is not _UNTOUCHED:
                return unknown
            advice = f'Ask with plan.get("{path}", unknown=...).'
            raise UnknownError(f"{field.label} is not known until apply. {advice}") from None
        return found if None in expression.steps else found[0]

    def replace(self) -> None:
        """Replaces the resource."""
        outermost = self._scope.lineage()[0].by_name[str(self._path[0])]
        self._call.replace = (self._call.replace or frozenset()) | {outermost}


class before_children:
    """Makes a modifier run on the way down, before those of the fields inside."""

    def __init__(self, modifier: Callable[[Any], None]) -> None:
        self.modifier, self.__doc__ = modifier, modifier.__doc__

    def __call__(self, plan: FieldPlan[Any]) -> None:
        self.modifier(plan)


def outcome(plan: FieldPlan[Any]) -> Value:
    """For the engine: the wire value that the modifier leaves, which is the very one it got if nothing changed."""
    field, scope = plan._field, plan._scope
    was = scope.value[field.name]
    if plan._assigned:
        return dump_field(field, plan._value, was, scope.prior and scope.prior[field.name])
    return was if plan._value is _UNTOUCHED else dump_if_changed(field, plan._value, was)
