"""Fits a resource's identity to provisor, where it is made of the resource's own fields."""

from collections.abc import Collection
from dataclasses import replace

from provisor.tools.porting.changes import Change, Reason
from provisor.tools.porting.model import Field, Identity
from provisor.values.types import BOOL, NUMBER, STRING, Type

_TYPES = {type_ for primitive in (STRING, NUMBER, BOOL) for type_ in (primitive, Type("list", (primitive,)))}


def adapt_identity(
    resource: str, identity: Identity | None, fields: Collection[Field]
) -> tuple[Identity | None, list[Change]]:
    if identity is None:
        return None, []
    usable = {f.name: f for f in fields if isinstance(f.shape, Type) and f.shape in _TYPES and _is_public(f)}
    kept = {
        name: part for name, part in identity.attributes.items() if name in usable and usable[name].type == part.type
    }
    narrowed = len(kept) < len(identity.attributes)
    lost = [part for name, part in identity.attributes.items() if name not in kept]
    if "id" in usable and "id" not in kept and (not kept or any(part.kind == "required" for part in lost)):
        kept = {"id": Field("id", "required", usable["id"].type)}  # What is left would not tell objects apart.
    attributes = {name: _for_import(part, usable[name]) for name, part in kept.items()}
    place = ("identity", resource)
    if narrowed or not attributes:
        # With the same version, core would read a stored identity as it is and fail on the lost attributes.
        adapted = Identity(identity.version + 1, attributes, narrowed=True)
        return adapted if attributes else None, [Change(Reason.IDENTITY, place)]
    changed = [name for name in attributes if attributes[name] != identity.attributes[name]]
    return replace(identity, attributes=attributes), [Change(Reason.IMPORT_FLAG, (*place, name)) for name in changed]


def _is_public(field: Field) -> bool:
    return not field.sensitive and not field.write_only


def _for_import(part: Field, field: Field) -> Field:
    if field.kind == "optional_computed":
        return part
    return replace(part, kind="optional" if field.kind == "optional" else "required")
