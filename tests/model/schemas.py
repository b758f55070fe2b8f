"""Random resource schemas."""

from dataclasses import dataclass, field, replace

SCALARS = ["text", "int", "caseless", "bool", "float", "time", "json", "ip", "point", "padded", "dynamic"]
DEFAULT = 1
SHAPES = ["one", "list", "set", "unordered", "map"]


@dataclass
class Part:
    """One field. `role` says what a computed one is: an id, an etag, a secret, a digest or a label."""

    name: str
    mode: str
    shape: str = "one"
    scalar: str = "text"
    parts: list = field(default_factory=list)
    key: bool = False
    hidden: bool = False
    replace: str = ""
    """"always", or "shrink" for a condition."""
    role: str = ""
    source: str = ""
    """The path that a digest is derived from, or the sibling that a hook goes by."""
    hook: str = ""
    """"modifier" or "modify_plan" supplies the value if it is left out. "replacer" does the work of `replace`."""
    cls: type = field(default=None, repr=False)

    @property
    def unordered(self):
        return self.shape in ("set", "unordered")

    @property
    def keys(self):
        return [part for part in self.parts if part.key]

    @property
    def by_content(self):
        return bool(self.parts) and self.shape not in ("one", "map") and not self.keys

    @property
    def stored(self):
        return self.mode not in ("computed", "write_only")

    @property
    def default(self):
        return 0 if self.scalar == "bool" else DEFAULT

    @property
    def supplied_by_hook(self):
        return self.hook in ("modifier", "modify_plan")

    def anywhere(self, test):
        return bool(test(self)) or any(part.anywhere(test) for part in self.parts)

    def __repr__(self):
        plain = vars(Part("", ""))
        return f"Part({', '.join(f'{k}={v!r}' for k, v in vars(self).items() if v != plain[k] and k != 'cls')})"


def named(parts, name):
    return next(part for part in parts if part.name == name)


def altered(parts, **changes):
    """Copies, at any depth, in which each named attribute has been passed through its function."""
    return [
        replace(part, parts=altered(part.parts, **changes), **{k: f(getattr(part, k)) for k, f in changes.items()})
        for part in parts
    ]


@dataclass
class Schema:
    whole: Part
    protocol: int
    updatable: bool
    rebuilds: bool
    """Whether `modify_plan` constructs every object anew."""


@dataclass(frozen=True)
class Place:
    """What the fields around a new one allow."""

    depth: int
    protocol: int
    outer: tuple = ()
    """A path to a field of each enclosing object, for a digest to be derived from."""
    outer_objects: int = 0
    in_attribute: bool = False
    in_collection: bool = False
    in_set: bool = False
    supplied: bool = False


def chance(rng, percent):
    """False is the simpler outcome, to which Hypothesis shrinks."""
    return rng.randint(0, 19) >= 20 - percent / 5


def random_schema(rng, protocol=None):
    protocol = protocol or (5 if chance(rng, 20) else 6)
    parts = _random_parts(rng, Place(rng.randint(1, 3), protocol), keys=0)
    whole = Part(
        "", "required", parts=[part for part in parts if part.role != "id"] + [Part("id", "computed", role="id")]
    )
    return Schema(whole, protocol, updatable=not chance(rng, 10), rebuilds=chance(rng, 15))


def _random_parts(rng, place, keys):
    parts = [
        Part(f"key{n}", "required", scalar=rng.choice(SCALARS[:3]), key=True, replace="always" * chance(rng, 10))
        for n in range(keys)
    ]
    for number in range(rng.randint(1, 3)):
        parts.append(_random_part(rng, f"f{number}", place, parts))
    return parts + _computed_parts(rng, place, parts)


def _computed_parts(rng, place, siblings):
    parts, first = [], siblings[0]
    if chance(rng, 70):
        parts.append(Part("id", "computed", role="id"))
        if chance(rng, 25):
            parts.append(Part("secret", "computed", role="secret", hidden=True))
    if chance(rng, 25):
        parts.append(Part("etag", "computed", role="etag"))
    if chance(rng, 35) and (sources := [*_paths(siblings), *place.outer]):
        parts.append(Part("digest", "computed", role="digest", source=rng.choice(sources)))
    if chance(rng, 10) and _can_guide_a_hook(first) and not place.supplied:
        parts.append(Part("label", "computed", scalar="int", role="label", source=first.name, hook="modifier"))
    return parts


def _paths(parts):
    for part in filter(_can_be_a_source, parts):
        yield part.name
        step = {"one": ".", "list": "[0]." if len(part.parts) % 2 else "[*]."}.get(part.shape, "[*].")
        yield from (f"{part.name}{step}{inner.name}" for inner in part.parts[:2] if inner.stored and not inner.parts)


def _can_be_a_source(part):
    """An import takes a hidden value on trust, and then nobody can tell what is derived from it."""
    return part.stored and not part.anywhere(lambda inner: inner.hidden)


def _can_guide_a_hook(part):
    return part.mode == "required" and part.shape == "one" and not part.parts and not part.hidden


def _random_part(rng, name, place, earlier):
    shape = "one" if not chance(rng, 55) else rng.choice(SHAPES[1:])
    if place.depth and chance(rng, 55 if shape == "one" else 80) and (shape != "one" or chance(rng, 50)):
        part = _random_nested(rng, name, "list" if (place.protocol, shape) == (5, "map") else shape, place, earlier)
    else:
        part = _random_plain(rng, name, shape, place, earlier)
    if part.stored and chance(rng, 15):
        part.replace = "shrink" if (part.scalar, part.shape) == ("int", "one") and chance(rng, 70) else "always"
    if part.replace and not place.outer_objects and _can_guide_a_hook(part) and part.scalar == "int":
        part.hook = "replacer"
    elif part.stored and not part.hook and chance(rng, 10):
        part.hook = rng.choice(["observer", "early observer"])
    return part


def _random_nested(rng, name, shape, place, earlier):
    block = place.protocol == 5 or (not place.in_attribute and shape != "map" and chance(rng, 40))
    mode = "block" if block else rng.choice(["optional", "required", "optional", "optional_computed"])
    near = [f"../{part.name}" for part in earlier if _can_be_a_source(part) and not part.parts][:1]
    inside = Place(
        place.depth - 1,
        place.protocol,
        (*near, *(f"../{path}" for path in place.outer)),
        outer_objects=place.outer_objects + 1,
        in_attribute=not block,
        in_collection=place.in_collection or shape != "one",
        in_set=place.in_set or shape == "set",
        supplied=place.supplied or mode == "optional_computed",
    )
    keys = rng.randint(1, 2) if shape != "map" and chance(rng, 10 if shape == "one" else 35) else 0
    hidden = mode in ("optional", "required") and chance(rng, 10)
    return Part(name, mode, shape, parts=_random_parts(rng, inside, keys), hidden=hidden)


def _random_plain(rng, name, shape, place, earlier):
    if shape == "one" and not place.in_set and not place.supplied and chance(rng, 10):
        return Part(name, "write_only")
    scalar = rng.choice(SCALARS if chance(rng, 50) else SCALARS[:2])
    if (scalar == "padded" and shape != "one") or (scalar == "dynamic" and (place.in_collection or shape != "one")):
        scalar = "text"
    mode = rng.choice(["required", "optional", "optional_computed", "default", "optional", "required"])
    part = Part(name, mode, shape, scalar)
    if mode in ("optional_computed", "default") and shape == "one" and not place.supplied and chance(rng, 30):
        part.scalar, part.hook = "int", rng.choice(["modifier", "modify_plan"])
        part.source = next((other.name for other in earlier if _can_guide_a_hook(other)), "")
    elif mode != "optional_computed":
        part.hidden = chance(rng, 15)
    return part
