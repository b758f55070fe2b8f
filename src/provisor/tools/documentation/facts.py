"""What a reader should know about one field, beyond its description. Each fact is a sentence of Markdown."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from provisor.api.rules import Rule
from provisor.api.validators import describe
from provisor.schema.expressions import Expression
from provisor.schema.scalars import CaselessText, Choice
from provisor.schema.tree import Collection, Field, Node, Scalar, Struct, Tuple, fields_of
from provisor.tools.documentation.markdown import code, inline, plain
from provisor.tools.hcl import literal


class Place(NamedTuple):
    """An object in a schema, with what it inherits from those around it."""

    lineage: tuple[Struct, ...]
    path: tuple[str, ...] = ()
    sensitive: bool = False
    immutable: bool = False
    """Whether the resource has no `update`, so that any change here replaces it."""

    def inside(self, field: Field, struct: Struct) -> "Place":
        sensitive, immutable = self.sensitive or field.sensitive, self.immutable and not field.inert
        return Place((*self.lineage, struct), (*self.path, field.name), sensitive, immutable)

    def refer(self, expression: Expression) -> str:
        """A path as users know it: authors write Python's name for a field."""
        field, _ = expression.target(self.lineage)
        return code(re.sub(rf"\b{field.attr}\b", field.name, expression.text))


def facts(field: Field, place: Place) -> Iterator[str]:
    if field.deprecated:
        yield deprecation(field.deprecated)
    if field.env:
        yield f"Can be set with the environment variable {' or '.join(map(code, field.env))}."
    if field.default is not None:
        yield _default(field, place)
    if field.kind == "optional_computed":
        yield "If omitted, the provider supplies it."
    yield from _forms(field.node, "is", "it") if field.kind == "computed" else _forms(field.node, "must be")
    yield from (_rule(validator, place) for validator in field.validators)
    yield from _planning(field, place)


def object_rules(place: Place) -> Iterator[str]:
    """The rules in a class's `validators=`."""
    for validator in place.lineage[-1].validators:
        if isinstance(validator, Rule) and validator.paths:
            first, *others = validator.expressions
            yield f"{place.refer(first)}: {_relation(validator, others, place)}."
        else:
            yield _rule(validator, place)


def deprecation(notice: str | bool) -> str:
    return f"**Deprecated.** {inline(notice) if isinstance(notice, str) else ''}".rstrip()


def _sentence(markdown: str) -> str:
    return f"{markdown[:1].upper()}{markdown[1:].removesuffix('.')}."


def _default(field: Field, place: Place) -> str:
    within = list(_descendants(field.node)) if field.default else []
    if place.sensitive or field.sensitive or any(inner.sensitive for inner in within):
        return "Has a default, which is sensitive."
    if any(one.default_is_function for one in [field, *within]):
        return "Has a default, which the provider works out."
    return f"Defaults to {code(literal(field.node.type, field.default))}."


def _descendants(node: Node) -> Iterator[Field]:
    for field in fields_of(node):
        yield field
        yield from _descendants(field.node)


def _forms(node: Node, verb: str, subject: str = "") -> Iterator[str]:
    if isinstance(node, Collection):
        yield from _forms(node.element, verb, "each element")
        if node.kind == "list" and not node.ordered:
            yield "The order does not matter."
    elif isinstance(node, Tuple):
        for index, item in enumerate(node.items):
            yield from _forms(item, verb, f"element {index}")
    elif isinstance(node, Scalar):
        if node.expected:
            yield _sentence(f"{subject} {verb} {plain(node.expected)}".lstrip())
        if isinstance(node.base if isinstance(node, Choice) else node, CaselessText):
            yield "Case does not matter."


def _rule(validator: Any, place: Place) -> str:
    if isinstance(validator, Rule):
        return _sentence(_relation(validator, validator.expressions, place))
    return _sentence(plain(describe(validator)))


def _relation(rule: Rule, others: Sequence[Expression], place: Place) -> str:
    phrase = rule.description.removesuffix(", ".join(rule.paths))
    return phrase + ", ".join(map(place.refer, others))


def _planning(field: Field, place: Place) -> Iterator[str]:
    if field.write_only:
        resend = f" Change {place.refer(Expression(field.trigger))} to send a new value." if field.trigger else ""
        yield f"It is never stored in plan or state.{resend}"
    elif field.replace is True or (place.immutable and field.kind != "computed" and not field.inert):
        yield "Changing it replaces the resource."
    elif field.replace:
        yield f"Some changes to it replace the resource. {_summary(field.replace)}".rstrip()
    if field.key:
        yield "It identifies its element."
    if field.volatile:
        yield "It may change with every update."
    if field.derived_from:
        yield f"It may change when {' or '.join(place.refer(Expression(path)) for path in field.derived_from)} does."
    if not field.read_back and not field.write_only:
        yield "It is not read back, so a change made elsewhere is not noticed."
    yield from filter(None, map(_summary, field.modifiers))


def _summary(function: Any) -> str:
    """The first paragraph of a function's own docstring; a `partial` would give its class's."""
    doc = function.__doc__ if function.__doc__ != type(function).__doc__ else ""
    return inline((doc or "").strip().partition("\n\n")[0])
