"""Builds schema documents as `providers schema -json` prints them."""


def attribute(type="string", flags="optional", **more):
    shape = {"nested_type": type} if isinstance(type, dict) else {"type": type}
    return {**shape, **dict.fromkeys(flags.split(), True), **more}


def nested(mode, **attributes):
    return {"nesting_mode": mode, "attributes": attributes}


def body(fields, **more):
    blocks = {name: field for name, field in fields.items() if "block" in field}
    return {"attributes": {n: f for n, f in fields.items() if n not in blocks}, "block_types": blocks, **more}


def block(mode, fields, min_items=0, max_items=0, **more):
    return {"nesting_mode": mode, "block": body(fields, **more), "min_items": min_items, "max_items": max_items}


def component(fields, version=0, **more):
    return {"version": version, "block": body(fields, **more)}


def identity(version=0, **attributes):
    parts = {name: {"type": "string", f"{need}_for_import": True} for name, need in attributes.items()}
    return {"version": version, "attributes": parts}


def document(address="example.com/acme/acme", **sections):
    return {"format_version": "1.0", "provider_schemas": {address: {"provider": component({}), **sections}}}
