"""Takes a handler's result, and tells the author what is wrong with it."""

from contextlib import ExitStack

from provisor.engine.compare.settling import Omission, Settling, storable_state
from provisor.engine.components.definitions import Definition
from provisor.engine.running.calls import Call
from provisor.engine.running.display import describe_at, show
from provisor.schema.defaults import is_written
from provisor.schema.objects import dump_object
from provisor.schema.tree import Field, Struct
from provisor.values.paths import BadValue
from provisor.values.types import State, Value
from provisor.values.unknown import UNSET, Held, Unknown


def collect(call: Call, struct: Struct, instance: object, handler: str) -> State:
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


def _salvaged(field: Field, value: object) -> Value:
    """An id of the wrong type is still the only way to find the object again."""
    if field.node.type.kind not in ("string", "number") or (not field.identity and field.name != "id"):
        return UNSET
    text = (
        (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).encode(errors="replace").decode()
    )
    if field.node.type.kind == "string":
        return text
    return int(text) if text.isdecimal() else UNSET


def supplied_identity(resource: Definition, instance: object, config: State) -> list[Field]:
    """The identity fields that the handler has supplied, which show that the remote object exists."""
    supplied = (field for field in resource.identity if field.computed and not is_written(field, config))
    return [field for field in supplied if vars(instance).get(field.attr) not in (None, "")]


def collect_supplied(call: Call, struct: Struct, instance: object, handler: str) -> State:
    """Like `collect`, after a handler that supplies values."""
    with ExitStack() as undo:
        if any(field.hidden_within for field in struct.fields):
            from provisor.engine.resources.shown_once import RealValues

            with call.guard(f"Checking the result of {struct.label}.{handler}"):
                for field in RealValues(struct, instance, undo).dropped:
                    call.warn(
                        f"A hidden value in {field.name} is not saved",
                        f"{struct.label}.{handler} assigned the elements again, and nothing shows which is which. "
                        "Give them a key=True field.",
                    )
        return collect(call, struct, instance, handler)


def result(call: Call, struct: Struct, instance: object, handler: str, expected: State) -> State:
    """The state after a handler that supplies values for the first time."""
    return settle(call, Settling(), struct, handler, collect_supplied(call, struct, instance, handler), expected)


def settle(call: Call, walk: Settling, struct: Struct, handler: str, value: State, expected: State) -> State:
    """The state for `value`. Unless the call has failed already, what is wrong with it is reported."""
    sound = not call.failed
    with call.guard(f"Checking the result of {struct.label}.{handler}"):
        state = walk.object(struct, value, expected)
        if sound:
            _report(call, struct, handler, walk)
        return state
    return storable_state(struct, value)


def _is_a_mistake(omission: Omission, walk: Settling) -> bool:
    """A value that was already owed before this update is no fault of this one."""
    path, field, expected, _ = omission
    owed_before = type(expected) is Held and (expected.source is None or walk.keeps(path))
    return field.needs_value and not owed_before


def _report(call: Call, struct: Struct, handler: str, walk: Settling) -> None:
    for omission in walk.omissions:
        if _is_a_mistake(omission, walk):
            where, _ = describe_at(struct, omission.path)
            detail = f"Assign {where} in {handler}, or add | None to its annotation if it may stay null."
            call.error(f"{struct.label}.{handler} did not set {where}", detail, omission.path)
    if handler == "read":  # Core holds a data source to no plan.
        return
    for path, field, old, new in walk.differences:
        where, secret = describe_at(struct, path)
        detail = f"{where} was planned as {show(old, secret)}, but {handler} left {show(new, secret)}."
        call.error(f"{struct.label}.{handler} changed a planned value", f"{detail}\n\n{_fix(field, handler)}", path)


def _fix(field: Field, handler: str) -> str:
    if field.unstable:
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
