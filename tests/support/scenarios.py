"""Random resources, configurations and a fickle API, for the planner's property tests.

The model here shares no code with the engine. A *meaning* is what a value stands for, a small number for
a scalar; configs and the API each spell meanings in their own random ways.
"""

import itertools
import json
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from ipaddress import IPv6Address
from zlib import crc32

import provisor as pv

SCALARS = {"text": str, "caseless": str, "time": datetime, "json": pv.Json, "int": int, "ip": IPv6Address}
DEFAULT = 1


@dataclass
class Part:
    name: str
    mode: str
    shape: str = "one"
    scalar: str = "text"
    parts: list = field(default_factory=list)
    options: dict = field(default_factory=dict)
    cls: type = None

    @property
    def unordered(self):
        return self.shape in ("set", "unordered")


def random_parts(rng, depth, protocol, blocks=True, keyed=False):
    parts = [Part("key", "required", scalar=rng.choice(["text", "caseless"]), options={"key": True})] * keyed
    parts += [random_part(rng, f"f{n}", depth, protocol, blocks) for n in range(rng.randint(1, 3))]
    if rng.random() < 0.6:
        parts.append(Part("id", "computed"))
    if rng.random() < 0.3:
        parts.append(Part("etag", "computed", options={"volatile": True}))
    source = parts[0]
    if rng.random() < 0.3 and not source.parts and source.options.get("read_back", True):
        parts.append(Part("digest", "computed", options={"derived_from": [source.name]}))
    return parts


def random_part(rng, name, depth, protocol, blocks):
    shape = rng.choice(["one", "one", "list", "unordered", "set", "map"])
    options = {"replace": True} if rng.random() < 0.08 else {}
    if shape == "unordered":
        options["unordered"] = True
    if depth and rng.random() < 0.5 and (protocol == 6 or shape != "map"):
        block = protocol == 5 or (blocks and shape != "map" and rng.random() < 0.4)
        keyed = shape not in ("one", "map") and rng.random() < 0.4
        mode = "block" if block else rng.choice(["optional", "optional", "required", "optional_computed"])
        return Part(name, mode, shape, parts=random_parts(rng, depth - 1, protocol, block, keyed), options=options)
    scalar = rng.choice(list(SCALARS))
    mode = rng.choice(["required", "optional", "optional", "optional_computed", "default"])
    if scalar == "caseless":
        options["ignore_case"] = True
    if (shape, scalar, mode) == ("one", "text", "optional") and rng.random() < 0.4:
        options["read_back"] = False
    return Part(name, mode, shape, scalar, options=options)


def declare(parts, base=pv.Object, **namespace):
    annotations = {}
    for part in parts:
        if part.parts:
            part.cls = declare(part.parts)
        element = part.cls or SCALARS[part.scalar]
        shapes = {"one": element, "set": pv.Set[element], "map": dict[str, element]}
        annotation = shapes.get(part.shape, list[element])
        absent_is_null = part.mode in ("optional", "optional_computed") or (part.mode, part.shape) == ("block", "one")
        annotations[part.name] = annotation | None if absent_is_null else annotation
        options = dict(part.options)
        if part.scalar == "caseless":
            options["ignore_case"] = True
        if part.mode == "default":
            options["default"] = _contain(part, [_python(part.scalar, DEFAULT, None)])
        namespace[part.name] = getattr(pv, "optional" if part.mode == "default" else part.mode)(**options)
    return type("Thing", (base,), {**namespace, "__annotations__": annotations, "__module__": __name__})


def _contain(part, items):
    if part.shape == "map":
        return dict(zip("abc", items, strict=False))
    return items[0] if part.shape == "one" else items


def each(part, value, change):
    """`value` with `change` applied to it, or to each of its elements."""
    if value is None or part.shape == "one":
        return value if value is None else change(value)
    return {k: change(v) for k, v in value.items()} if part.shape == "map" else [change(v) for v in value]


# Meanings.


def random_object(rng, parts):
    return {part.name: random_value(rng, part) for part in parts if part.mode != "computed"}


def random_value(rng, part):
    if part.mode != "required" and rng.random() < 0.35:
        return None
    count = 1 if part.shape == "one" else rng.choice([0, 1, 2, 2, 3, 3])
    items = [random_object(rng, part.parts) if part.parts else rng.randint(1, 3) for _ in range(count)]
    return _distinct(part, _contain(part, items))


def _distinct(part, value):
    keyed = part.parts and part.parts[0].name == "key"
    if isinstance(value, list) and (keyed or part.shape == "set"):
        return list({item["key"] if keyed else _element_gist(part, item): item for item in value}.values())
    return value


def edited(rng, parts, meaning):
    part = rng.choice([part for part in parts if part.mode != "computed"])
    value, roll = meaning[part.name], rng.random()
    if value and part.parts and roll < 0.6:
        value = each(part, value, lambda item: edited(rng, part.parts, item) if rng.random() < 0.6 else item)
    elif value and isinstance(value, list) and roll < 0.8:
        value = rng.sample(value + (random_value(rng, part) or [])[:1], len(value) - rng.randint(0, 1))
    else:
        value = random_value(rng, part)
    return {**meaning, part.name: _distinct(part, value)}


def drift_shows(parts):
    """It cannot in a value that the API hides, nor between an object of nulls and none."""
    return all(
        part.options.get("read_back", True)
        and not (part.shape == "one" and part.parts and all(inner.mode != "computed" for inner in part.parts))
        and drift_shows(part.parts)
        for part in parts
    )


def gist(parts, meaning):
    """Equal for two configurations that ask for the same thing."""
    return tuple(_value_gist(part, meaning[part.name]) for part in parts if part.mode != "computed")


def _element_gist(part, item):
    return gist(part.parts, item) if part.parts else item


def _value_gist(part, value):
    if value is None and part.mode == "default":
        value = _contain(part, [DEFAULT])
    if value is None and part.mode == "optional_computed":
        return "anything"
    return _stored_gist(part, value)


def _stored_gist(part, value):
    value = each(part, value, lambda item: _element_gist(part, item))
    if part.shape == "one" or not value:
        return value or None
    items = list(value.items()) if part.shape == "map" else value
    return tuple(items if part.shape == "list" else sorted(items, key=repr))


def satisfies(parts, remote, meaning):
    return all(_satisfies(part, remote[part.name], meaning[part.name]) for part in parts if part.mode != "computed")


def _satisfies(part, remote, wanted):
    if wanted is None and part.mode == "optional_computed":
        return True
    if not part.parts:
        return _stored_gist(part, remote) == _value_gist(part, wanted)
    if part.shape == "one" or not wanted or not remote:
        return satisfies(part.parts, remote, wanted) if wanted and remote else not wanted and not remote
    if part.shape == "map":
        return remote.keys() == wanted.keys() and all(satisfies(part.parts, remote[k], wanted[k]) for k in wanted)
    orders = itertools.permutations(remote) if part.unordered else [remote]
    return len(remote) == len(wanted) and any(
        all(satisfies(part.parts, have, want) for have, want in zip(order, wanted, strict=True)) for order in orders
    )


# Spellings.


def _python(scalar, meaning, rng):
    if scalar == "time":
        zone = timezone(timedelta(hours=rng.randint(-3, 3))) if rng else UTC
        return (datetime(2030, 1, 1, tzinfo=UTC) + timedelta(days=meaning)).astimezone(zone)
    if scalar == "caseless":
        return f"{rng.choice(['word', 'WORD', 'Word']) if rng else 'word'}{meaning}"
    forms = {"text": f"word{meaning}", "json": {"n": meaning, "b": [True]}, "int": meaning, "ip": IPv6Address(meaning)}
    return forms[scalar]


def _meaning(scalar, value):
    if scalar == "time":
        return (value - datetime(2030, 1, 1, tzinfo=UTC)).days
    return value["n"] if scalar == "json" else int(value[4:]) if isinstance(value, str) else int(value)


def _text(scalar, meaning, rng):
    value = _python(scalar, meaning, rng)
    if scalar == "json":
        return json.dumps(value, sort_keys=rng.random() < 0.5, indent=rng.choice([None, 1]))
    if scalar == "ip":
        return rng.choice([str(value), value.exploded.upper()])
    return value.isoformat() if scalar == "time" else value


def spelt(rng, parts, meaning):
    """A configuration for `meaning`."""
    config = {}
    for part in parts:
        value = meaning.get(part.name)
        if not value and part.mode in ("optional", "block") and part.shape != "one":
            value = _contain(part, []) if part.mode == "block" or rng.random() < 0.5 else None
        value = each(part, value, lambda v, p=part: spelt(rng, p.parts, v) if p.parts else _text(p.scalar, v, rng))
        config[part.name] = rng.sample(value, len(value)) if part.unordered and value else value
    return config


def with_unknowns(rng, parts, config, whole_blocks=True):
    def hide(part, value):
        if part.mode == "computed":
            return None
        if rng.random() < 0.12 and (whole_blocks or part.mode != "block"):
            return Hidden(value)
        if part.parts:
            return each(part, value, lambda item: with_unknowns(rng, part.parts, item, whole_blocks))
        return each(part, value, lambda item: Hidden(item) if rng.random() < 0.08 else item)

    return {part.name: hide(part, config[part.name]) for part in parts}


@dataclass
class Hidden:
    """A value that is unknown in the first plan."""

    value: object


class Api:
    """Holds one object. It respells and reorders all that it may, and swaps null for empty."""

    def __init__(self, rng, parts):
        self.rng, self.parts, self.object, self.writes = rng, parts, None, 0
        self.serial = itertools.count(100)
        api = self

        def save(self, ctx, old=None):
            api.writes += 1
            api.object = api.received(parts, self)
            read(self, ctx)

        def read(self, ctx):
            for name, value in api.reported(parts, api.object).items():
                setattr(self, name, value)

        def delete(self, ctx):
            api.object = None

        self.resource = declare(parts, pv.Resource, create=save, update=save, read=read, delete=delete)

    def received(self, parts, sent):
        stored = {}
        for part in parts:
            if "volatile" in part.options or not pv.known(sent, part.name):
                stored[part.name] = self.invented(part)
            else:
                stored[part.name] = each(
                    part,
                    getattr(sent, part.name),
                    lambda item, p=part: self.received(p.parts, item) if p.parts else _meaning(p.scalar, item),
                )
        return stored | self.digest(parts, stored)

    def overwrite(self, meaning):
        """As a change behind Terraform's back."""
        self.object = self.stored(self.parts, meaning)

    def stored(self, parts, meaning):
        result = {}
        for part in parts:
            value = meaning.get(part.name)
            if value is None and part.mode in ("computed", "optional_computed"):
                value = self.invented(part)
            elif value is None and part.mode == "default":
                value = _contain(part, [DEFAULT])
            elif part.parts:
                value = each(part, value, lambda item, p=part: self.stored(p.parts, item))
            result[part.name] = value
        return result | self.digest(parts, result)

    def invented(self, part):
        if not part.parts:
            return _contain(part, [next(self.serial)])
        item = {inner.name: self.invented(inner) for inner in part.parts}
        return _contain(part, [item | self.digest(part.parts, item)])

    def digest(self, parts, stored):
        if parts[-1].name != "digest":
            return {}
        return {"digest": crc32(repr(_stored_gist(parts[0], stored[parts[0].name])).encode())}

    def reported(self, parts, stored):
        return {part.name: self.respelt(part, stored[part.name]) for part in parts}

    def respelt(self, part, value):
        rng = self.rng
        if not part.options.get("read_back", True):
            return value and "********"
        if not value and part.shape != "one":
            return rng.choice([None, _contain(part, [])])
        if value is None:
            return rng.choice([None, ""]) if part.scalar in ("text", "caseless") and not part.parts else None
        value = each(
            part,
            value,
            lambda v: part.cls(**self.reported(part.parts, v)) if part.parts else _python(part.scalar, v, rng),
        )
        return rng.sample(value, len(value)) if part.unordered else value
