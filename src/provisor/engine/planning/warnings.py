"""Tells the user where a plan rests on something that state cannot show."""

from provisor.engine.planning.replacement import Edit
from provisor.engine.planning.verdict import Verdict
from provisor.engine.running.calls import Call
from provisor.values.paths import field_path


def explain(call: Call, verdict: Verdict) -> None:
    for edit in verdict.unread:
        call.warn(
            f"{_name(edit)} replaces an imported object",
            f"The import could not read {_name(edit)}, so state cannot show whether the object has the configured "
            f"value. If it has, keep the object with: lifecycle {{ ignore_changes = [{_outermost(edit)}] }}. Or "
            "remove it from state and import it with an import block, whose plan takes the value on trust.",
        )
    if verdict.forcing:
        return
    for edit in verdict.adopted:
        call.warn(
            f"{_name(edit)} is taken on trust",
            f"The import could not read {_name(edit)}, so the configured value is saved without a check "
            "and without replacing the object. After this apply, changing it replaces the object.",
        )
    for edit in verdict.tolerated:
        call.warn(
            f"{_name(edit)} does not replace the object",
            f"The stored value of {_name(edit)} may not come from this configuration, and it differs only as an "
            "API might report it: as null for empty, or with fewer digits. To replace the object, use -replace.",
        )


def _name(edit: Edit) -> str:
    return field_path((*edit.node.path, edit.field.name))


def _outermost(edit: Edit) -> str:
    return _name(edit).partition(".")[0]
