"""An API that holds one object, and the resource that manages it.

The API respells and reorders all that it may, reports null for empty and the reverse, omits false, masks what is
hidden, and shows a secret only in the answer that makes its element.
"""

import itertools
import re
from random import Random
from zlib import crc32

import provisor as pv
from model import hooks
from model.meanings import LOOSE, contain, each, elements, empty_form, supplied_by_hook, value_gist, with_default
from model.schemas import named
from model.spellings import ANNOTATIONS, as_python, from_python

MASK = "********"
_PATH = re.compile(r"(?:\.\./)*(\w+)(?:(\[0\])|\[\*\])?(?:\.(\w+))?")


def _options(part, parts):
    options = {"modifiers": hooks.modifiers(part, parts)} if part.hook else {}
    wanted = {
        "key": (part.key, True),
        "read_back": (part.hidden, False),
        "unordered": (part.shape == "unordered", True),
        "replace": (
            part.replace and part.hook != "replacer",
            part.replace == "always" or (lambda old, new: None not in (old, new) and new < old),
        ),
        "ignore_case": (part.scalar == "caseless", True),
        "equal": (part.scalar == "padded", lambda one, other: one.strip() == other.strip()),
        "volatile": (part.role == "etag", True),
        "derived_from": (part.role == "digest", [part.source]),
    }
    if part.mode == "default":
        options["default"] = contain(part, [as_python(part.scalar, part.default, Random(0))])
    return options | {keyword: value for keyword, (applies, value) in wanted.items() if applies}


def declare(parts, base=pv.Object, **namespace):
    annotations = {}
    for part in parts:
        if part.parts:
            part.cls = declare(part.parts)
        element = part.cls or ANNOTATIONS[part.scalar]
        annotation = {"one": element, "set": pv.Set[element], "map": dict[str, element]}.get(part.shape, list[element])
        nullable = part.mode in ("optional", "optional_computed", "write_only") or part.role == "secret"
        annotations[part.name] = (
            annotation | None if nullable or (part.mode, part.shape) == ("block", "one") else annotation
        )
        options = _options(part, parts)
        if base is pv.Resource and part.role == "id":
            options["identity"] = True
        namespace[part.name] = getattr(pv, "optional" if part.mode == "default" else part.mode)(**options)
    return type("Thing", (base,), {**namespace, "__annotations__": annotations, "__module__": __name__})


class Failure(Exception):
    pass


class Api:
    def __init__(self, schema, seed):
        self.schema, self.parts, self.rng = schema, schema.whole.parts, Random(seed)
        self.object, self.serial = None, itertools.count(100)
        self.calls, self.received = [], None
        """The handlers that have changed something, and all that the last one was given."""
        self.fails = False
        """Whether the next create or update stops half-way."""
        self.fills_in = True
        """Whether it reports an object of nulls and defaults where it holds none."""
        self.made_by_handlers = set()
        self.unshown = set()
        """The ids whose secret has yet to be shown."""
        api = self

        def read(self, ctx):
            api.read(self)

        handlers = {
            "create": lambda self, ctx: api.create(self),
            "read": read,
            "delete": lambda self, ctx: api.delete(),
            "update": (lambda self, ctx, old: api.update(self, ctx)) if schema.updatable else None,
            "modify_plan": hooks.modify_plan(schema),
        }
        self.resource = declare(self.parts, pv.Resource, **{name: f for name, f in handlers.items() if f})

    def create(self, resource):
        self.calls.append("create")
        self.object = self.received = self._taken(self.parts, resource)
        resource.id = f"word{self.object['id']}"
        self._finish(resource)

    def update(self, resource, ctx):
        self.calls.append("update")
        self.received = self._taken(self.parts, resource)
        changed = [part.name for part in self.parts if part.stored and ctx.changed(part.name)]
        if self.fails:
            changed = changed[: self.rng.randint(0, len(changed))]
            self.object = self.object | {name: self.received[name] for name in changed}
            ctx.applied(*changed)
            if changed and (self.schema.whole.anywhere(lambda part: part.role == "secret") or self.rng.random() < 0.5):
                self._answer(resource, [p for p in self.parts if p.name in changed or p.role == "digest"])
            if not changed:
                self.calls.pop()
        else:
            self.object = self.object | {name: self.received[name] for name in changed}
        self._finish(resource)

    def _finish(self, resource):
        if self.fails:
            self.fails = False
            raise Failure
        self._answer(resource, self.parts)
        resource.read(None)

    def _answer(self, resource, parts):
        shown, self.unshown = self.unshown, set()
        self.made_by_handlers |= shown
        pv.assign(resource, self._reported(parts, [self.object], [self.parts], shown))

    def read(self, resource):
        if self.object is None:
            raise pv.Gone
        pv.assign(resource, self._reported(self.parts, [self.object], [self.parts], None))

    def delete(self):
        self.calls.append("delete")
        self.object = None

    def _taken(self, parts, sent):
        """What was sent, as meanings. An element that has an id is taken to exist."""
        stored = {}
        for part in parts:
            known = pv.known(sent, part.name)
            if part.role == "id":
                stored["id"] = from_python("text", sent.id) if known and sent.id else self.new_id()
            elif part.mode != "computed":
                stored[part.name] = self._meaning(part, getattr(sent, part.name)) if known else self.invented(part)
        return stored

    def _meaning(self, part, value):
        return each(part, value, lambda v: self._taken(part.parts, v) if part.parts else from_python(part.scalar, v))

    def new_id(self):
        self.unshown.add(id := next(self.serial))
        return id

    def invented(self, part):
        """What the server chooses. It cannot have been given anything that it hides."""
        if part.hidden or part.mode == "write_only":
            return with_default(part, None)
        if part.parts:
            return contain(part, [self.invented_object(part.parts)])
        return contain(part, [1 if part.scalar == "bool" else next(self.serial)])

    def invented_object(self, parts):
        ids = {"id": self.new_id()} if any(part.role == "id" for part in parts) else {}
        return {part.name: self.invented(part) for part in parts if part.mode != "computed"} | ids

    def computed(self, part, lineage, schemas):
        """`lineage` is the stored objects from the outermost to the one that holds `part`."""
        if part.role == "id":
            return lineage[-1]["id"]
        if part.role == "etag":
            return len(self.calls) + 1
        if part.role == "label":
            return supplied_by_hook(lineage[-1][part.source])
        ups, (name, step, inner) = part.source.count("../"), _PATH.fullmatch(part.source).groups()
        source, value = named(schemas[-1 - ups], name), lineage[-1 - ups][name]
        if inner is None:
            return crc32(repr(value_gist(source, value, LOOSE)).encode()) + 1
        items = elements(source, value)[: 1 if step else None]
        found = [value_gist(named(source.parts, inner), item[inner], LOOSE) for item in items]
        return crc32(repr(sorted(repr(one) for one in found if one is not None)).encode()) + 1

    def _reported(self, parts, lineage, schemas, shown):
        """`shown` is the ids whose secrets an answer to a write shows, and None for a read."""
        values = {}
        for part in parts:
            if part.role == "secret":
                values[part.name] = f"secret{lineage[-1]['id']}" if lineage[-1]["id"] in (shown or ()) else MASK
            elif part.mode == "computed":
                values[part.name] = as_python(part.scalar, self.computed(part, lineage, schemas), self.rng)
            elif part.stored:
                values[part.name] = self._respelt(part, lineage, schemas, shown)
        return values

    def _respelt(self, part, lineage, schemas, shown):
        value, rng = lineage[-1][part.name], self.rng
        if part.hidden and not part.parts:
            # A mask in a handler's own answer could not be told from a password that the server has chosen.
            return MASK if value and shown is None and (part.scalar, part.shape) == ("text", "one") else None
        if value is None and part.parts and part.shape == "one" and len(lineage) == 1 and self.fills_in:
            omittable = all(inner.mode in ("optional", "default") for inner in part.parts)
            return part.cls() if omittable and part.mode != "optional_computed" and rng.random() < 0.5 else None
        # After an import, a None that the type does not admit says that the value could not be read.
        if (
            not value
            and empty_form(part) is not None
            and not (part.mode in ("required", "default") and part.shape == "one")
        ):
            value = rng.choice([None, empty_form(part)])
        if (part.scalar, part.mode, value) == ("bool", "default", 0):
            value = rng.choice([None, 0])

        def element(item):
            if not part.parts:
                return as_python(part.scalar, item, rng)
            return part.cls(**self._reported(part.parts, [*lineage, item], [*schemas, part.parts], shown))

        value = each(part, value, element)
        return rng.sample(value, len(value)) if part.unordered and value else value

    def objects(self, stored=None, part=None):
        """Each stored object, with the field that holds it."""
        stored, part = (self.object, self.schema.whole) if part is None else (stored, part)
        yield part, stored
        for inner in part.parts:
            for item in elements(inner, stored[inner.name]) if inner.parts else ():
                yield from self.objects(item, inner)
