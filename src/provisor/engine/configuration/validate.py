"""Checks a configuration. Whatever is unknown passes for now, and every error comes in one run."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from provisor.api.context import Context
from provisor.api.rules import Entry, Rule
from provisor.api.validators import Problem, ValueValidator, problems_of
from provisor.engine.components.definitions import Definition
from provisor.engine.running.calls import Call
from provisor.engine.running.display import describe_at, show
from provisor.schema.defaults import filled, with_defaults
from provisor.schema.expressions import Scope
from provisor.schema.objects import bind, load
from provisor.schema.sameness import SAME
from provisor.schema.traits import is_write_only
from provisor.schema.tree import Collection, Field, Node, Position, Scalar, Struct, Tuple, map_objects, parts
from provisor.values.paths import BadValue, Path, Step, format_path
from provisor.values.types import State, Value, bare
from provisor.values.unknown import UNKNOWN, Unknown, UnknownError, holds_unknown


def _runs_author_code(field: Field) -> bool:
    validators = field.validators + getattr(field.node, "validators", ())
    return _has_own_checks(validators) or (field.nested is not None and _has_hook(field.nested))


def _has_own_checks(validators: tuple[Any, ...]) -> bool:
    return not all(getattr(validator, "built_in", False) for validator in validators)


def _has_hook(struct: Struct) -> bool:
    return hasattr(struct.cls, "validate") or _has_own_checks(struct.validators)


def runs_author_code(struct: Struct) -> bool:
    return _has_hook(struct) or bool(struct.having(_runs_author_code))


def validate(call: Call, definition: Definition, config: Value, write_only_allowed: bool = True) -> None:
    if definition.deprecated:
        advice = definition.deprecated if isinstance(definition.deprecated, str) else ""
        call.warn(f"{definition.name} is deprecated", advice)
    if isinstance(config, dict):
        validate_config(call, definition.struct, config, write_only_allowed)


def validate_config(call: Call, struct: Struct, config: State, write_only_allowed: bool = True) -> None:
    call.holds(struct, config)
    value = filled(struct, config, lambda field: field.default)
    _Validation(call, struct, write_only_allowed).object(Scope(struct, value, config))


def require_write_only(call: Call, scope: Scope) -> None:
    """A resource needs its write-only values only once a handler is to run. Generated configuration has none."""
    assert scope.config is not None
    for field in scope.struct.having(is_write_only):
        wrote = scope.config[field.name]
        if field.write_only and field.kind == "required" and bare(wrote) is None:
            _missing(call, field, (*scope.path, field.name))

        def inside(struct: Struct, at: Position, item: State, field: Field = field) -> None:
            require_write_only(call, Scope(struct, item, item, None, scope, scope.path_to(field, at)))

        map_objects(field, wrote, inside)


def _missing(call: Call, field: Field, path: Path) -> None:
    source = f", or set {' or '.join(field.env)}" if field.env else ""
    call.error("Missing required argument", f"Give {format_path(path)} a value{source}.", path)


class _Validation:
    def __init__(self, call: Call, root: Struct, write_only_allowed: bool) -> None:
        self.call, self.root, self.write_only_allowed = call, root, write_only_allowed

    def object(self, scope: Scope) -> None:
        struct, config = scope.struct, scope.config
        assert config is not None
        before = len(self.call.diagnostics)
        for field in struct.fields:
            wrote = config[field.name]
            if wrote is not None or field.kind == "required":
                self._field(scope, field, wrote)
        for path, message in broken_rules(scope) if struct.validators or struct.having(_has_validators) else ():
            self.call.error("Invalid combination of arguments", message, path)
        if _has_hook(struct):
            self._hooks(scope, clean=len(self.call.diagnostics) == before)

    def _field(self, scope: Scope, field: Field, wrote: Value) -> None:
        call, path = self.call, (*scope.path, field.name)
        if bare(wrote) is None:
            if field.kind == "required" and not (field.write_only and hasattr(self.root.cls, "create")):
                _missing(call, field, path)
            return
        if field.kind == "computed":
            call.error("Read-only argument", f"The provider sets {format_path(path)}. Remove it.", path)
            return
        if field.write_only and not self.write_only_allowed:
            detail = f"This CLI would store {format_path(path)} in state. Use Terraform or OpenTofu 1.11 or later."
            call.error("Write-only argument not supported", detail, path)
            return
        if wrote is UNKNOWN or (field.kind == "block" and wrote == []):
            return
        if field.deprecated:
            advice = field.deprecated if isinstance(field.deprecated, str) else ""
            call.warn(f"{format_path(path)} is deprecated", advice, path)
        self._value(scope, field.node, wrote, scope.value[field.name], path, field.validators)

    def _value(
        self, scope: Scope, node: Node, wrote: Value, value: Value, path: Path, validators: Sequence[Any]
    ) -> None:
        before = len(self.call.diagnostics)
        self._shape(scope, node, wrote, value, path)
        if validators and not (isinstance(node, Scalar) and len(self.call.diagnostics) > before):
            self._validators(scope, node, value, path, validators)

    def _shape(self, scope: Scope, node: Node, wrote: Value, value: Value, path: Path) -> None:
        if isinstance(node, Scalar):
            if not node.literal:
                self._scalar(node, wrote, path)
            return
        if isinstance(node, Struct) and node.cls is not None:
            self.object(Scope(node, value, wrote, None, scope, path))
            return
        if isinstance(node, Collection):
            items = wrote.values() if node.kind == "map" else wrote
            if node.literal and not node.validators and (node.nullable or None not in items):
                return
            self._duplicates(node, wrote, path)
        for step, inner, item, nullable in parts(node, wrote):
            if item is None and not nullable:
                self._invalid(path, Problem("must not be null", None, (step,)))
            elif item is not None and not isinstance(item, Unknown):
                self._value(scope, inner, item, value[step], (*path, step), _part_validators(node, step))

    def _scalar(self, node: Scalar, wrote: Value, path: Path) -> None:
        try:
            node.check(wrote)
        except ValueError as error:
            secret = describe_at(self.root, path)[1]
            # A parser's own words may quote a part of the text.
            reason = f"expected {node.expected or 'another form'}" if secret else str(error)
            self._invalid(path, Problem(reason, wrote))

    def _duplicates(self, node: Collection, value: Value, path: Path) -> None:
        element = node.element
        keys = element.keys if isinstance(element, Struct) and node.kind != "map" else ()
        if node.literal or not (keys or node.kind == "set"):
            return
        seen: dict[Any, int] = {}
        for at, item in enumerate(value):
            if isinstance(element, Struct) and isinstance(item, dict):
                item = with_defaults(element, item)
            keyed = keys and isinstance(item, dict)
            subject = [item[key.name] for key in keys] if keyed else item
            if holds_unknown(subject):
                continue
            key = tuple(map(SAME.field_key, keys, subject)) if keyed else SAME.key(element, item)
            if seen.setdefault(key, at) != at:
                where, secret = describe_at(self.root, path)
                shown = show({key.name: item[key.name] for key in keys} if keyed else item, secret)
                twice = f"two elements with the key {shown}" if keyed else f"two elements equivalent to {shown}"
                self.call.error("Duplicate element", f"{where} has {twice}. Remove one.", (*path, node.step(at)))

    def _validators(self, scope: Scope, node: Node, value: Value, path: Path, validators: Sequence[Any]) -> None:
        try:
            subject = load(node, value)
        except (UnknownError, ValueError):
            return  # Not known yet, or already reported.
        for validator in validators:
            if not isinstance(validator, Rule):
                with self.call.guard(f"A validator in {scope.struct.label}", scope, path):
                    self._check(validator, subject, node, path)

    def _check(self, validator: ValueValidator, subject: Any, node: Node, path: Path) -> None:
        try:
            for problem in problems_of(validator, subject, node):
                self._invalid(path, problem)
        except UnknownError:
            pass

    def _hooks(self, scope: Scope, clean: bool) -> None:
        struct = scope.struct
        instance = bind(struct, scope.value)
        with self.call.guard(f"{struct.label}.validate", scope, scope.path):
            for validator in struct.validators:
                if not isinstance(validator, Rule):
                    self._check(validator, instance, struct, scope.path)
            try:
                if hasattr(instance, "validate"):
                    self.call.invoke(instance.validate, Context(self.call, scope))
            except UnknownError:
                pass
            except (BadValue, TypeError, AttributeError):
                if clean:  # Otherwise the hook tripped over a value that has its own error.
                    raise

    def _invalid(self, path: Path, problem: Problem) -> None:
        path += problem.path
        where, secret = describe_at(self.root, path)
        quotable = isinstance(problem.value, str | int | float | Decimal) and not secret
        got = f", got {show(problem.value)}" if quotable else ""
        separator = " " if problem.reason.startswith(("must ", "key ")) else ": "
        self.call.error(
            "Invalid value", f"{where or self.root.label}{separator}{problem.reason.rstrip('.')}{got}.", path
        )


def _part_validators(node: Node, step: Step) -> Sequence[Any]:
    if isinstance(node, Struct):
        return node.by_name[str(step)].validators
    if isinstance(node, Tuple):
        return node.item_validators[int(step)]
    return node.validators if isinstance(node, Collection) else ()


def _has_validators(field: Field) -> bool:
    return bool(field.validators)


def broken_rules(scope: Scope) -> Iterator[tuple[Path, str]]:
    """The cross-field rules that `scope.config` breaks, and where to point."""
    assert scope.config is not None
    owned = [(field, rule) for field in scope.struct.having(_has_validators) for rule in field.validators]
    for field, rule in [*owned, *((None, rule) for rule in scope.struct.validators)]:
        if not isinstance(rule, Rule):
            continue
        found = {} if field is None else {(*scope.path, field.name): _as_written(field, scope.config[field.name])}
        for expression in rule.expressions:
            target, _ = expression.target(scope.lineage())
            start = expression.start(scope)
            for path, value in expression.find(start, start.config):
                found.setdefault(path, _as_written(target, value))
        message = found and rule.judge([Entry(format_path(path), value) for path, value in found.items()])
        if message:
            yield next((path for path, value in found.items() if value is not None), scope.path), message


def _as_written(field: Field, value: Value) -> Any:
    return None if field.kind == "block" and value == [] else bare(value)
