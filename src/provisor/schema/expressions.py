"""Path expressions: how an author names a field, relative to the object that holds the mention.

size                a field of the same object
disk.size           a field of a nested object
rules[0].port       by index; tags["env"] by key; rules[*].port for every element
../name             a field of the enclosing object
/name               a field of the outermost object
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from provisor.schema.tree import Collection, Field, Node, Position, Struct, positions
from provisor.values.paths import Key, Path, Step, field_path
from provisor.values.types import State, Value
from provisor.values.unknown import Unknown, readable

_STEP = r'\.?(\w+)|\[(\d+)\]|\["([^"]*)"\]|\[\*\]'


def suggestion(name: str, names: Any) -> str:
    from difflib import get_close_matches

    return "".join(f' Did you mean "{match}"?' for match in get_close_matches(name, list(names), 1))


class Scope:
    """One object during a walk: its place, its parent, and its counterparts in config and prior state."""

    __slots__ = ("config", "parent", "path", "prior", "struct", "value")

    undecided = False
    """Whether only the second plan can tell which prior object this is."""

    def __init__(
        self,
        struct: Struct,
        value: State,
        config: State | None = None,
        prior: State | None = None,
        parent: Scope | None = None,
        path: Path = (),
    ) -> None:
        self.struct, self.value, self.config, self.prior = struct, value, config, prior
        self.parent, self.path = parent, path

    def path_to(self, field: Field, position: Position) -> Path:
        if position is None or not isinstance(field.node, Collection):
            return (*self.path, field.name)
        return (*self.path, field.name, field.node.step(position))

    def lineage(self) -> list[Struct]:
        return [*(self.parent.lineage() if self.parent else ()), self.struct]


class Expression:
    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise ValueError(f"a path is a string, not {type(text).__name__}")
        self.text = rest = text
        self.absolute = rest.startswith("/")
        self.ups = 0
        rest = rest.removeprefix("/")
        while rest.startswith("../"):
            self.ups, rest = self.ups + 1, rest[3:]
        self.steps: list[Step | None] = [rest] if rest.isidentifier() else self._parse(rest)

    def _parse(self, rest: str) -> list[Step | None]:
        found = list(re.finditer(_STEP, rest))
        if not found or "".join(match[0] for match in found) != rest:
            raise ValueError(f'"{self.text}" is not a path such as "name", "../name" or "rules[*].port".')
        return [
            Key(key) if key is not None else int(index) if index else name
            for name, index, key in (match.groups() for match in found)
        ]

    def target(self, lineage: Sequence[Struct]) -> tuple[Field, Node]:
        """The last field named and the node reached, from the last of `lineage`. Raises ValueError."""
        if self.ups >= len(lineage):
            raise ValueError(f'the path "{self.text}" goes above the outermost object.')
        start = lineage[0 if self.absolute else -1 - self.ups]
        field = self._field(start, self.steps[0])
        node = field.node
        for step in self.steps[1:]:
            if type(step) is str:
                field = self._field(node, step)
                node = field.node
            elif isinstance(node, Collection) and (step is None or node.kind == _KIND_OF_STEP[type(step)]):
                node = node.element
            else:
                raise ValueError(f'the path "{self.text}" has a step that does not fit {field.label}.')
        return field, node

    def _field(self, node: Node, name: Step | None) -> Field:
        if not isinstance(node, Struct):
            hint = " Step into the collection first, with [*]." if isinstance(node, Collection) else ""
            raise ValueError(f'the path "{self.text}" names no field: "{name}" is not in an object.{hint}')
        field = node.by_attr.get(str(name)) or node.by_name.get(str(name))
        if field is None:
            hint = suggestion(str(name), node.by_attr)
            raise ValueError(f'the path "{self.text}" names no field of {node.label}.{hint}')
        return field

    def beside(self, other: Expression) -> Expression:
        """`other`, which the field named here mentions, as seen from where this expression starts."""
        if other.absolute:
            return other
        joined = Expression(self.text)
        names = [index for index, step in enumerate(self.steps) if type(step) is str]
        joined.ups += max(0, other.ups + 1 - len(names))
        joined.steps = self.steps[: names[max(0, len(names) - 1 - other.ups)]] + other.steps
        return joined

    def start(self, scope: Scope) -> Scope:
        ups = self.ups
        while scope.parent is not None and (ups or self.absolute):
            scope, ups = scope.parent, ups - 1
        return scope

    def find(self, start: Scope, value: Value) -> Iterator[tuple[Path, Value]]:
        """Each match in `value`, an object of `start`. Past a null or an unknown, that is the match."""
        return self._find(start.struct, value, 0, start.path)

    def _find(self, node: Node, value: Value, index: int, path: Path) -> Iterator[tuple[Path, Value]]:
        if index == len(self.steps):
            yield path, value
            return
        step = self.steps[index]
        missing = value is None or isinstance(value, Unknown)
        if not isinstance(node, Collection):
            field = self._field(node, step)
            inner = value if missing else readable(value[field.name])
            yield from self._find(field.node, inner, index + 1, (*path, field.name))
        elif step is not None:
            inner = value if missing else dict(positions(value)).get(step)
            yield from self._find(node.element, inner, index + 1, (*path, step))
        elif isinstance(value, Unknown):
            yield path, value
        else:
            for at, item in positions(value or ()):
                yield from self._find(node.element, item, index + 1, (*path, node.step(at)))

    def field_path(self, scope: Scope) -> str:
        """What this names from `scope`, as Terraform's names from the outermost object down, such as `rules.port`."""
        start = self.start(scope)
        node: Node = start.struct
        path = start.path
        for step in self.steps:
            if isinstance(node, Collection):
                node = node.element
            else:
                field = self._field(node, step)
                node, path = field.node, (*path, field.name)
        return field_path(path)

    def locate(self, scope: Scope) -> Path:
        """Where a diagnostic about this expression points. Raises ValueError if it names no field."""
        self.target(scope.lineage())
        start = self.start(scope)
        node: Node = start.struct
        path = start.path
        for step in self.steps:
            if step is None:
                break
            if isinstance(node, Collection):
                node, path = node.element, (*path, step)
            else:
                field = self._field(node, step)
                node, path = field.node, (*path, field.name)
        return path


parsed = lru_cache(1024)(Expression)
_KIND_OF_STEP: dict[type, str] = {int: "list", Key: "map"}
