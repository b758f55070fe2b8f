"""What must hold for one resource after each step of its history, whoever plays core."""

import re
from collections import Counter
from random import Random

from model import histories
from model.api import Api
from model.meanings import EXACT, LOOSE, VISIBLE, View, assignments, effective, elements, gist, matches, value_gist
from model.replacements import Bound, replaces
from model.schemas import altered, named
from model.spellings import is_late, spelt, with_unknowns
from provisor import UNKNOWN


def _is_open(part):
    return part.mode == "optional_computed" or part.supplied_by_hook


def _is_hollow(part, stored):
    def says_nothing(inner):
        value = stored[inner.name]
        if inner.parts and inner.shape == "one" and value is not None:
            return _is_hollow(inner, value)
        return value_gist(inner, value, LOOSE) == value_gist(inner, None, LOOSE)

    shown = [inner for inner in part.parts if inner.mode != "write_only" and not inner.hidden]
    return part.shape == "one" and all(inner.stored and says_nothing(inner) for inner in shown)


class Judge:
    """Call `begin`, let core do its work, then call `applied`."""

    def __init__(self, history):
        self.schema, self.whole, self.parts = history.schema, history.schema.whole, history.schema.whole.parts
        self.api, self.rng = Api(history.schema, history.seed), Random(history.seed)
        self.meaning = self.last_applied = None
        self._start_afresh()

    def _start_afresh(self):
        self.recorded = True
        """Whether the provider can know that state holds what the user wrote."""
        self.partly_recorded = False
        """Whether it may know that of the fields that a failed update has applied."""
        self.view = EXACT
        """How much of the remote object the provider can answer for."""
        self.secrets_kept = True

    def begin(self, step):
        """Lets the step's event happen. Gives the configuration, and the same with what is unknown at first."""
        if step.event == "import" and any(_is_hollow(*found) for found in self.api.objects()):
            step.event = ""  # After an import, an object of nulls and no object cannot be told apart.
        self.step, self.previous, self.meaning = step, self.meaning, step.meaning
        self.edited = self.previous is None or any(map(self._is_edited, self.parts))
        if step.event == "drift":
            histories.drift(self.rng, self.api)
            self.api.unshown.clear()
            self._lose_sight()
        elif step.event == "import":
            self.secrets_kept = False
            if self.edited:
                self._lose_sight()
        if step.event in ("drift", "import", "upgrade"):
            self.recorded = self.partly_recorded = False
        self.partly_recorded |= step.event == "failure"
        self.api.fails = step.event == "failure"
        self.before, self.calls_before = self.api.object, len(self.api.calls)
        self.ids_before = self._by_id() if self.before else {}
        config = spelt(self.rng, self.parts, step.meaning)
        self.early = with_unknowns(self.rng, self.parts, config) if step.unknowns else config
        return config, self.early

    def _is_edited(self, part):
        before, after = (gist([part], effective(self.parts, meaning)) for meaning in (self.previous, self.meaning))
        return before != after or gist([part], self.previous) != gist([part], self.meaning)

    def _lose_sight(self):
        self.view, self.api.fills_in = VISIBLE, False
        if self.whole.anywhere(lambda part: part.parts and "id" not in [inner.name for inner in part.parts]):
            self.secrets_kept = False

    def _by_id(self):
        return {stored["id"]: (part, stored) for part, stored in self.api.objects() if "id" in stored}

    @property
    def calls(self):
        return self.api.calls[self.calls_before :]

    def applied(self, state, planned_anything):
        """`state` is the stored attributes, and `planned_anything` whether the plan was not empty."""
        wanted, replaced = effective(self.parts, self.meaning), "create" in self.calls
        if self.before is not None:
            self._check_replacement(wanted, replaced)
        if replaced:
            self._start_afresh()
        elif not self.recorded and not self.schema.updatable:
            self.view = self.view._replace(strict=False)  # The warning has said that null for empty is only saved.
        lenient = self.whole.anywhere(lambda part: part.parts and part.mode == "optional_computed")
        view = self.view._replace(strict=False) if lenient else self.view
        assert matches(self.parts, self.api.object, wanted, view), "the remote object is not what was asked for"
        if self.calls:
            assert _got(self.parts, self.api.received, wanted), "a handler did not get what was written"
        if not self.edited and self.recorded and not replaced:
            assert not self.calls, "a respelling reached a handler"
        if not replaced:
            self._check_ownership()
            if self.recorded and self.view == EXACT and not self.step.event and self.last_applied == self.previous:
                _check_survivors(self.parts, self.previous, self.before, self.meaning, self.api.object)
        self._check_computed(self.parts, state)
        if planned_anything or replaced:
            self.recorded, self.last_applied = True, self.meaning

    def _check_replacement(self, wanted, replaced):
        if self.step.event == "import" and not self.edited and not is_late(self.early) and self.view == EXACT:
            assert not replaced, "importing the same configuration replaced the object"
        least = self.view if self.recorded else self.view._replace(strict=False)
        if replaces(self.schema, self.before, wanted, Bound(least, doubt=False)):
            assert replaced, "a replacement was missed"
        elif replaced:
            most = View(strict=self.view != EXACT or self.recorded or self.partly_recorded, hidden=self.view.hidden)
            assert replaces(self.schema, self.before, wanted, Bound(most, doubt=True)) or self._is_in_doubt(), (
                "a replacement was not justified"
            )

    def _is_in_doubt(self):
        """Whether a field that can replace holds an unknown, or may be stored otherwise than the API has it."""
        late = {name for name, value in self.early.items() if is_late(value)}
        for part in self.parts:
            if part.stored and (not self.schema.updatable or part.anywhere(lambda inner: inner.replace)):
                edited = self._is_edited(part)
                unseen = self.view != EXACT and (edited or self._wraps_hidden(part))
                if {part.name, part.source} & late or unseen:
                    return True
        return False

    def _wraps_hidden(self, part):
        """Drift can cost an element its hidden values. Only one that is written again to the letter is recognised."""

        def around(outer):
            return outer.replace and any(inner.anywhere(lambda one: one.hidden) for inner in outer.parts)

        def respelt(one):
            return one.replace and (one.parts or one.mode == "optional_computed" or one.scalar not in ("text", "int"))

        if not self.schema.updatable:
            return part.anywhere(lambda inner: inner.hidden and inner is not part)
        return part.anywhere(lambda inner: around(inner) or (inner.hidden and inner.anywhere(respelt)))

    def _check_ownership(self):
        ids = Counter(stored["id"] for _, stored in self.api.objects() if "id" in stored)
        assert max(ids.values()) == 1, "two elements have one id"
        view = (
            self.view if self.recorded else View(strict=False, hidden=self.step.event == "upgrade" and self.view.hidden)
        )
        for id, (part, stored) in self._by_id().items():
            if id in self.ids_before:
                holder, old = self.ids_before[id]
                telling = part.keys or (part.parts if part.by_content else [])
                if part.anywhere(lambda inner: inner.parts and inner.mode == "optional_computed"):
                    view = view._replace(strict=False)
                assert holder is part and gist(telling, old, view) == gist(telling, stored, view), (
                    "an element has another's id"
                )

    def _check_computed(self, parts, state):
        if "secret" in state and state["id"] is not None:
            id = int(state["id"][4:])
            may_be_lost = not self.secrets_kept or id not in self.api.made_by_handlers
            assert state["secret"] == f"secret{id}" or (may_be_lost and state["secret"] is None), "a secret is wrong"
        for part in parts:
            for item in elements(part, state[part.name]) if part.parts else ():
                self._check_computed(part.parts, item)

    def check_unknowns(self, planned):
        """In the final plan of an update, an object that keeps its id has unknown only what may change."""
        if self.recorded and self.view == EXACT and not self.step.event:
            wanted = effective(self.parts, self.meaning)
            assert planned["id"] is not UNKNOWN
            _check_unknowns(self.parts, planned)
            for part in (part for part in self.parts if part.role == "digest" and planned["digest"] is UNKNOWN):
                source = named(self.parts, re.match(r"\w+", part.source)[0])
                may_move = source.anywhere(
                    lambda inner: inner.role in ("etag", "digest") or (inner.parts and _is_open(inner))
                )
                assert may_move or not matches([source], self.before, wanted), "a derived value is needlessly unknown"

    def check_first_plan(self, planned):
        """An element whose key is known keeps its id, whatever is unknown beside it."""
        for part in (part for part in self.parts if part.keys and part.shape == "list" and not part.hidden):
            if self.view != EXACT or self.step.event or not isinstance(self.early[part.name], list):
                continue
            old = {gist(part.keys, item) for item in elements(part, self.before[part.name])}
            for written, meant, item in zip(
                self.early[part.name], self.meaning[part.name], planned[part.name], strict=True
            ):
                known = isinstance(written, dict) and not any(is_late(written[key.name]) for key in part.keys)
                if known and gist(part.keys, meant) in old:
                    assert item.get("id") is not UNKNOWN, "a known key did not keep its id"


def _got(parts, received, wanted):
    """Like `matches`, and with the write-only values, each in its own element."""
    return matches(altered(parts, mode=lambda mode: mode.replace("write_only", "optional")), received, wanted, LOOSE)


def _check_unknowns(parts, planned):
    kept = planned.get("id", UNKNOWN) is not UNKNOWN
    for part in parts:
        value = planned[part.name]
        if value is UNKNOWN:
            assert not kept or part.role in ("etag", "digest"), f"{part.name} is unknown though it cannot change"
        elif part.parts:
            for item in elements(part, value):
                _check_unknowns(part.parts, item)


def _check_survivors(parts, was, before, now, after):
    """An element that is written as it was, or has the key that it had, is still the same remote element."""
    assert before.get("id") == after.get("id"), "an element lost its id"
    for part in (part for part in parts if part.parts and was[part.name] and now[part.name]):
        old, new = was[part.name], now[part.name]
        if part.by_content:
            _check_by_content(part, old, before[part.name], new, after[part.name])
            continue
        sides = [
            side if part.shape == "map" else {gist(part.keys, item): item for item in elements(part, side)}
            for side in (old, before[part.name], new, after[part.name])
        ]
        for key in sides[0].keys() & sides[2].keys():
            _check_survivors(part.parts, *(side[key] for side in sides))


def _check_by_content(part, old, before, new, after):
    if "id" not in before[0] or part.anywhere(
        lambda inner: inner is not part and inner.parts and inner.anywhere(_is_open)
    ):
        return
    closed = [inner for inner in part.parts if not _is_open(inner)]
    olds, news = (Counter(gist(part.parts, item) for item in side) for side in (old, new))
    rivals = {gist(closed, item) for item in new if gist(part.parts, item) in news - olds}
    orders = list(assignments(part, before, [effective(part.parts, item) for item in old]))
    for item in old:
        written = gist(part.parts, item)
        owners = {
            frozenset(have["id"] for have, want in zip(order, old, strict=True) if gist(part.parts, want) == written)
            for order in orders
        }
        if (
            len(owners) == 1
            and gist(closed, item) not in rivals
            and (closed == part.parts or news[written] >= olds[written])
        ):
            survivors = owners.pop() & {stored["id"] for stored in after}
            assert len(survivors) >= min(olds[written], news[written]), "an unedited element lost its id"
