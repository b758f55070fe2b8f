"""Takes a handler's result, and tells the author what is wrong with it."""

from typing import Any

from provisor.engine.calls import Call
from provisor.engine.display import describe_at, show
from provisor.engine.settling import Settling, State, storable_state
from provisor.schema.objects import dump_object
from provisor.schema.tree import Field, Struct
from provisor.values.paths import BadValue
from provisor.values.unknown import UNSET, Unknown


def collect(call: Call, struct: Struct, instance: Any, handler: str) -> State:
    """The wire value of a handler's object. A field of the wrong type is reported and left as it was."""
    problems: list[BadValue] = []
    value = dump_object(struct, instance, problems)
    for problem in problems:
        where, _ = describe_at(struct, problem.path)
        fix = "Assign a value of the annotated type, or change the annotation."
        call.error(
            f"{struct.label}.{handler} set a wrong value",
            f"{where}: {problem.reason}.\n\n{fix}",
            problem.path,
        )
        field = struct.by_name[str(problem.path[0])]
        if field.computed and isinstance(value[field.name], Unknown):
            value[field.name] = _salvaged(field, vars(instance)[field.attr])
    return value


def _salvaged(field: Field, value: Any) -> Any:
    """An id of the wrong type is still the only way to find the object again."""
    if field.node.type.kind not in ("string", "number") or (not field.identity and field.name != "id"):
        return UNSET
    text = (
        (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).encode(errors="replace").decode()
    )
    if field.node.type.kind == "string":
        return text
    return int(text) if text.isdecimal() else UNSET


def result(
    call: Call, struct: Struct, instance: Any, handler: str, expected: State, binding: bool, complete: bool = True
) -> State:
    """The state after a handler that supplies values.

    If `expected` is `binding`, a difference is an error. If it must be `complete`, so is a value left unset.
    """
    value = collect(call, struct, instance, handler)
    report = not call.failed
    settling = Settling()
    with call.guard(f"Checking the result of {struct.label}.{handler}"):
        state = settling.object(struct, value, expected)
        if not complete:
            settling.unset.clear()
        if report:
            _report(call, struct, handler, settling, binding)
        return state
    return storable_state(struct, value)


def _report(call: Call, struct: Struct, handler: str, settling: Settling, binding: bool) -> None:
    for path in settling.unset:
        where, _ = describe_at(struct, path)
        detail = f"Assign {where} in {handler}, or add | None to its annotation if it may stay null."
        call.error(f"{struct.label}.{handler} did not set {where}", detail, path)
    for path, field, old, new in settling.changed if binding else ():
        where, secret = describe_at(struct, path)
        detail = f"{where} was planned as {show(old, secret)}, but {handler} left {show(new, secret)}."
        call.error(f"{struct.label}.{handler} changed a planned value", f"{detail}\n\n{_fix(field, handler)}", path)


def _fix(field: Field, handler: str) -> str:
    if field.volatile or field.derived_from:
        return (
            f"{field.label} was planned as known: it is configured or ignored, or its inputs did not change. Keep it."
        )
    if field.computed and handler == "update":
        return f"If an update can change it, give {field.label} volatile=True or derived_from=[...]."
    fix = (
        f"If the API only respells it, give {field.label} ignore_case=True, unordered=True or equal=. "
        "If the API hides it, give it read_back=False."
    )
    if field.kind == "optional" and field.default is None:
        fix += " If the API fills it in, declare it pv.optional_computed()."
    return fix
