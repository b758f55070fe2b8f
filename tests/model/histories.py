"""What happens to one resource: edits, and the things that go on around them."""

from copy import deepcopy
from dataclasses import dataclass

from hypothesis import strategies as st

from model.meanings import distinct, edited, elements, random_object, random_scalar
from model.schemas import Schema, chance, random_schema

EVENTS = ["drift", "import", "failure", "upgrade"]


@dataclass
class Step:
    meaning: dict
    event: str = ""
    """What comes first: a change behind Terraform's back, an import, an apply that fails, or older state."""
    unknowns: bool = False
    refresh: bool = True


@dataclass
class History:
    schema: Schema
    steps: list
    seed: int
    """For what need not shrink: spellings, the places of unknowns, and the API's whims."""


def random_history(rng, protocol=None, length=None):
    schema = random_schema(rng, protocol)
    parts = schema.whole.parts
    steps = [Step(random_object(rng, parts), "failure" * chance(rng, 5), unknowns=chance(rng, 20))]
    for _ in range((length or rng.randint(2, 6)) - 1):
        meaning, event = steps[-1].meaning, rng.choice(EVENTS) if chance(rng, 45) else ""
        for _ in range(rng.choice([1, 1, 2, 3, 0]) if event not in ("drift", "import") or chance(rng, 35) else 0):
            meaning = edited(rng, parts, meaning)
        # Only a read ends adoption.
        refresh = event == "drift" or "import" in (event, steps[-1].event) or not chance(rng, 25)
        steps.append(Step(meaning, event, unknowns=chance(rng, 30), refresh=refresh))
    return History(schema, steps, rng.randint(0, 999))


histories = st.randoms(use_true_random=False).map(random_history)


def drift(rng, api):
    """Changes one thing that the API shows. An element that it adds has an id of its own."""
    api.object = deepcopy(api.object)
    hidden = {id(item) for part, o in api.objects() if part.hidden for _, item in api.objects(o, part)}
    places = [
        (stored, part)
        for holder, stored in api.objects()
        for part in holder.parts
        if part.stored and not part.key and not part.hidden and id(stored) not in hidden
    ]
    if not places:
        return
    stored, part = rng.choice(places)
    value = stored[part.name]
    if not part.parts:
        changed = [random_scalar(rng, part) for _ in range(1 if part.shape == "one" else rng.randint(0, 2))]
        stored[part.name] = changed[0] if part.shape == "one" else distinct(part, _like(part, changed))
    elif part.shape == "one":
        shows = any(inner.stored and not inner.hidden for inner in part.parts)
        stored[part.name] = None if shows and part.mode != "required" else value
    elif value and rng.random() < 0.6:
        items = elements(part, value)
        kept = rng.sample(items, len(items) - rng.randint(0, 1))
        stored[part.name] = dict(list(value.items())[:-1]) if part.shape == "map" else kept
    else:
        items = elements(part, value)
        added = (
            _look_alike(api, part, rng.choice(items)) if items and part.by_content else api.invented_object(part.parts)
        )
        stored[part.name] = _like(part, [added, *items] if part.shape != "map" else [*items, added])


def _like(part, items):
    return dict(zip("abcdefghij", items, strict=False)) if part.shape == "map" else items


def _look_alike(api, part, original):
    fresh = api.invented_object(part.parts)
    if part.shape == "set" and "id" not in fresh:
        return fresh
    copied = [inner for inner in part.parts if inner.stored and not inner.parts and not inner.hidden]
    return fresh | {inner.name: original[inner.name] for inner in copied if inner.mode != "optional_computed"}
