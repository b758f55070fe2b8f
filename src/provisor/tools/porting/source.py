"""One module of a ported project while it is being written: its imports, classes and annotations."""

import keyword
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from provisor.api.objects import Object
from provisor.tools.porting.literals import string
from provisor.tools.porting.model import Field, Nested
from provisor.tools.porting.names import Names, class_name, python_name
from provisor.values.types import Type

_PRIMITIVES = {"string": "str", "bool": "bool", "dynamic": "pv.Dynamic"}
_COLLECTIONS = {"list": "list[{}]", "set": "pv.Set[{}]", "map": "dict[str, {}]"}
_STANDARD = {
    "Iterator": "collections.abc",
    "Decimal": "decimal",
    **dict.fromkeys(("Annotated", "Any", "Self", "TypedDict"), "typing"),
}


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" if line else "" for line in lines]


def call(function: str, *arguments: str, **options: str | int | bool | None) -> str:
    """A call with literal keyword arguments, leaving out those that are None."""
    written = {key: string(value) if isinstance(value, str) else value for key, value in options.items()}
    keywords = (f"{key}={value}" for key, value in written.items() if value is not None)
    return f"{function}({', '.join([*arguments, *keywords])})"


class Source:
    """Valid Python in any layout: the formatter wraps it later."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.names = Names([*_STANDARD, *taken])
        self._standard: set[str] = set()
        self._own_imports: list[str] = []
        self._definitions: list[Sequence[str]] = []
        self._shared: dict[tuple[str, ...], str] = {}

    def __str__(self) -> str:
        used = {module: sorted(n for n in self._standard if _STANDARD[n] == module) for module in _STANDARD.values()}
        standard = [f"from {module} import {', '.join(names)}" for module, names in used.items() if names]
        sections = [standard, ["import provisor as pv"], sorted(self._own_imports), *self._definitions]
        return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"

    def standard(self, name: str) -> str:
        """Imports `name` from the standard library."""
        self._standard.add(name)
        return name

    def imports(self, module: str, name: str) -> None:
        self._own_imports.append(f"from {module} import {name}")

    def define(self, lines: Sequence[str]) -> None:
        self._definitions.append(lines)

    def fields(
        self, fields: Sequence[Field], reserved: Container[str], owner: str, identity: Mapping[str, Field] | None = None
    ) -> Iterator[str]:
        """The declarations of a class's fields, after defining the classes that they need."""
        attrs = Names(field.name for field in fields if python_name(field.name, reserved) == field.name)
        for field in sorted(fields, key=_reading_order):
            attr = python_name(field.name, reserved)
            attr = attr if attr == field.name else attrs.claim(attr)
            part = (identity or {}).get(field.name)
            annotation = self._annotation(field, owner)
            always_set = field.kind == "required" or (part is not None and part.kind == "required")
            if not always_set and not _is_never_null(field):
                annotation += " | None"
            yield f"{attr}: {annotation} = {_specifier(field, attr, part is not None)}"

    def _annotation(self, field: Field, owner: str) -> str:
        if isinstance(field.shape, Type):
            return self.type(field.shape, field.name, owner, nulls=field.kind != "computed")
        body = list(self.fields(field.children, Object._pv_reserved, field.name))
        name = self._class("pv.Object", body, field.name, owner)
        return _COLLECTIONS.get(field.shape.mode, "{}").format(name)

    def type(self, type_: Type, name: str, owner: str = "", nulls: bool = True) -> str:
        """The annotation of a plain type. With `nulls`, a collection may hold them, as in most Go providers."""
        if type_.kind == "number":
            return self.standard("Decimal")
        if type_.kind in _PRIMITIVES:
            return _PRIMITIVES[type_.kind]
        if type_.kind == "object":
            return self._typed_dict(type_, name, owner, nulls)
        parts = [self.type(child, name, owner, nulls) for child in type_.children]
        if type_.kind == "tuple":
            return f"tuple[{', '.join(map(_nullable, parts)) or '()'}]"
        if type_.children[0].children or type_.children[0].kind in ("object", "tuple"):
            return _COLLECTIONS[type_.kind].format(parts[0])
        template = "set[{}]" if type_.kind == "set" else _COLLECTIONS[type_.kind]
        return template.format(_nullable(parts[0]) if nulls else parts[0])

    def _typed_dict(self, type_: Type, name: str, owner: str, nulls: bool) -> str:
        base = self.standard("TypedDict")
        keys = zip(type_.names, type_.children, strict=True)
        items = {key: _nullable(self.type(child, key, name, nulls)) for key, child in keys}
        if all(map(_is_plain_key, items)):
            return self._class(base, [f"{key}: {annotation}" for key, annotation in items.items()], name, owner)
        own = self.names.claim(class_name(name), class_name(f"{owner}_{name}"))
        entries = ", ".join(f"{key!r}: {annotation}" for key, annotation in items.items())
        self.define([f"{own} = {base}({own!r}, {{{entries}}})"])
        return own

    def _class(self, base: str, body: Sequence[str], name: str, owner: str) -> str:
        """Objects with the same name and content share a class: large providers repeat themselves a lot."""
        key = (base, name, *body)
        if key not in self._shared:
            own = self._shared[key] = self.names.claim(class_name(name), class_name(f"{owner}_{name}"))
            self.define([f"class {own}({base}):", *indented(body or ["pass"])])
        return self._shared[key]


def _nullable(annotation: str) -> str:
    return f"{annotation} | None"


def _is_plain_key(key: str) -> bool:
    return key.isascii() and key.isidentifier() and not keyword.iskeyword(key) and not key.startswith("__")


def _reading_order(field: Field) -> int:
    return ("required", "optional", "optional_computed", "block", "computed").index(field.kind)


def _is_never_null(field: Field) -> bool:
    return (
        field.kind == "block" and isinstance(field.shape, Nested) and (field.shape.repeats or field.shape.min_items > 0)
    )


def _specifier(field: Field, attr: str, identity: bool) -> str:
    shape = field.shape
    limits = shape if field.kind == "block" and isinstance(shape, Nested) and shape.repeats else Nested("list", ())
    return call(
        "pv.write_only" if field.write_only else f"pv.{field.kind}",
        *[string(field.description)] * bool(field.description),
        name=None if attr == field.name else field.name,
        identity=identity or None,
        sensitive=None if field.sensitive == field.write_only else field.sensitive,
        min_items=limits.min_items or None,
        max_items=limits.max_items or None,
        deprecated=field.deprecated or None,
    )
