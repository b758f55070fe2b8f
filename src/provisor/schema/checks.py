"""Schema mistakes. Each message says what to write instead."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from provisor.schema.expressions import Expression, suggestion
from provisor.schema.scalars import CaselessText, Choice
from provisor.schema.traits import is_computed, is_write_only
from provisor.schema.tree import Collection, Field, Node, Scalar, Struct, Tuple, fields_of

COMPUTED_BLOCK = (
    "a block is written by the user, so it cannot be computed or have a default. For objects that the "
    "provider fills in, write list[T] = pv.computed(); if the user may write them too, pv.optional_computed()."
)
_FITTING = "Give it values of the annotated type; for elements, use pv.each()."
_COROUTINE = 0x80
_NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789_")


def is_name(name: Any) -> bool:
    return isinstance(name, str) and name.isidentifier() and _NAME_CHARACTERS.issuperset(name)


def is_validator(candidate: Any) -> bool:
    return callable(candidate) or hasattr(candidate, "paths")


def class_problems(cls: Any) -> Iterator[str]:
    for keyword in cls._pv_options.keys() - cls._pv_keywords:
        hint = suggestion(keyword, cls._pv_keywords)
        yield f"{cls.__name__}: the class does not take {keyword}=.{hint}"


def duplicate_names(fields: Sequence[Field]) -> Iterator[str]:
    first: dict[str, Field] = {}
    for field in fields:
        if first.setdefault(field.name, field) is not field:
            yield f'{field.label}: the name "{field.name}" is taken by {first[field.name].label}. Rename one.'


def check_equivalence_keywords(field: Field, options: Mapping[str, Any]) -> None:
    if options.get("unordered") and not (isinstance(field.node, Collection) and field.node.kind == "list"):
        raise ValueError("unordered=True is for lists. Remove it.")
    if options.get("ignore_case") and not _ignores_case(field.node):
        raise ValueError("ignore_case=True is for strings and collections of strings. Remove it, or use equal=.")


def _ignores_case(node: Node) -> bool:
    if isinstance(node, Collection):
        return _ignores_case(node.element)
    return isinstance(node.base if isinstance(node, Choice) else node, CaselessText)


def field_problems(field: Field) -> Iterator[str]:
    if not is_name(field.name):
        yield f'"{field.name}" is not a Terraform name. Use a-z, 0-9 and _, or pass name="...".'
    if field.kind == "optional" and field.default is None and not field.nullable:
        yield "an optional field can be null. Add | None to the annotation, or give a default."
    if field.volatile and field.derived_from:
        yield "volatile=True already covers derived_from. Keep one."
    if field.write_only and field.default is not None:
        yield "a write-only value cannot have a default. Remove it."
    if field.key and (field.kind == "optional_computed" or field.write_only or not field.read_back):
        yield "a key must come back from the API as it was written. Choose another field."
    if field.identity:
        yield from _identity_problems(field)
    if field.kind == "block":
        yield from _block_problems(field)
    if not isinstance(field.replace, bool) and not callable(field.replace):
        yield "replace= takes True or a function of (old, new)."
    if not all(map(callable, field.modifiers)) or not (field.equal is None or callable(field.equal)):
        yield "modifiers= and equal= take functions."
    yield from validator_problems(field.validators, field.node)
    yield from _nesting_problems(field)


def validator_problems(validators: Sequence[Any], node: Node) -> Iterator[str]:
    """Also those of the validators that annotations put on the parts of a plain value."""
    for validator in validators:
        try:
            if not is_validator(validator):
                yield f"{validator!r} is not a validator. Give a function of the value."
            elif getattr(getattr(validator, "__code__", None), "co_flags", 0) & _COROUTINE:
                yield "a validator cannot be async. Write a plain function, or an async validate method."
            elif hasattr(validator, "fits") and not validator.fits(node):
                yield f'the validator "{validator.description}" does not fit this type. {_FITTING}'
        except ValueError as error:
            yield str(error)
    if isinstance(node, Collection):
        yield from validator_problems(node.validators, node.element)
    elif isinstance(node, Tuple):
        for inner, item in zip(node.item_validators, node.items, strict=True):
            yield from validator_problems(inner, item)
    elif isinstance(node, Struct) and node.cls is None:
        for field in node.fields:
            yield from validator_problems(field.validators, field.node)


def _identity_problems(field: Field) -> Iterator[str]:
    node = field.node.element if isinstance(field.node, Collection) and field.node.kind == "list" else field.node
    if not isinstance(node, Scalar) or node.type.kind == "dynamic":
        yield "an identity holds strings, numbers, bools or lists of them. Choose another field."
    if field.sensitive:
        yield "an identity is shown in the clear, so it cannot be sensitive. Choose another field."


def _block_problems(field: Field) -> Iterator[str]:
    node = field.node
    if field.nested is None or (isinstance(node, Collection) and node.kind == "map"):
        yield "a block is a pv.Object, a list of them or a pv.Set of them. Otherwise use pv.optional()."
    elif field.nested.fields and all(child.kind == "computed" for child in field.nested.fields):
        yield f"every field of {field.nested.label} is computed, but {COMPUTED_BLOCK}"
    if field.name == "dynamic":
        yield 'Terraform reserves "dynamic" among blocks. Choose another name.'
    if (field.min_items or field.max_items) and not isinstance(node, Collection):
        yield "item limits are for lists and sets. A single block is required unless its type has | None."
    elif min(field.min_items, field.max_items) < 0 or field.min_items > (field.max_items or field.min_items):
        yield "min_items and max_items must satisfy 0 <= min_items <= max_items."


def _nesting_problems(field: Field) -> Iterator[str]:
    nested = field.nested
    if nested is None:
        if field.kind != "computed" and _holds_object(field.node):
            yield (
                "a configured pv.Object can stand alone or directly in one list, set or dict. "
                "Use a TypedDict here, or put a pv.Object around the inner collection."
            )
        return
    in_set = isinstance(field.node, Collection) and field.node.kind == "set"
    if in_set and (field.write_only or nested.having(is_write_only)):
        yield "a set cannot hold write-only values. Use a list with unordered=True."
    if field.equal is not None and nested.having(is_computed):
        yield "equal= cannot compare objects with computed fields. Put it on the fields inside."
    for child in nested.fields:
        if child.kind == "block" and field.kind != "block":
            yield f"it holds the block {child.label}. Make this a pv.block() too, or that a pv.optional()."
        if child.key and child.kind == "computed" and field.kind != "computed":
            yield f"its key {child.label} is computed, so it cannot identify what the user wrote. Choose another."


def _holds_object(node: Node) -> bool:
    if isinstance(node, Collection):
        return _holds_object(node.element)
    if isinstance(node, Struct):
        return node.cls is not None or any(_holds_object(field.node) for field in fields_of(node))
    return any(map(_holds_object, getattr(node, "items", ())))


def _mentions(struct: Struct) -> Iterator[tuple[str, str, str]]:
    """Who mentions a path, the path, and what it must lead to: a "number", a "change" or any "value"."""
    for label, validators in [(struct.label, struct.validators), *((f.label, f.validators) for f in struct.fields)]:
        for rule in validators:
            yield from ((label, path, "number" if rule.numeric else "value") for path in getattr(rule, "paths", ()))
    for field in struct.fields:
        yield from ((field.label, path, "change") for path in (*field.derived_from, field.trigger) if path)


def path_problems(lineage: Sequence[Struct]) -> Iterator[str]:
    """Paths can reach upwards, so they are checked from the outermost object."""
    struct = lineage[-1]
    for label, path, wanted in _mentions(struct):
        try:
            field, node = Expression(path).target(lineage)
            if wanted == "change" and field.write_only and (field.trigger is None or field.label == label):
                yield f"{label}: Terraform never sees {field.label} change. Name an ordinary field, or its trigger."
            if wanted == "number" and node.type.kind != "number":
                yield f"{label}: a sum is of numbers, and {field.label} is none. For a list's elements, add [*]."
        except ValueError as error:
            yield f"{label}: {error}"
    yield from (f"{struct.label}: {problem}" for problem in validator_problems(struct.validators, struct))
    for field in struct.fields:
        if field.nested is not None:
            yield from path_problems([*lineage, field.nested])


def protocol5_problems(struct: Struct) -> Iterator[str]:
    """Protocol 5 sends nested attributes as plain objects, whose attributes the user must all write."""
    for field in struct.fields:
        if field.nested is None or field.kind == "computed":
            continue
        if field.kind == "block":
            yield from protocol5_problems(field.nested)
            continue
        for child in sorted(field.nested.descendants, key=lambda child: child.label):
            if child.kind != "required" or child.write_only != field.write_only:
                yield (
                    f"{field.label}: protocol 5 has no nested attributes, so it cannot express that "
                    f"{child.label} is not plainly required. Make {field.attr} a pv.block(), or use protocol 6."
                )
                break
