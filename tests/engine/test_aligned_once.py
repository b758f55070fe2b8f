"""One request pairs each collection once, however many passes ask about it."""

from collections import Counter

import pytest
from support.driver import Driver, Stub

import provisor as pv
from provisor.engine.compare.pairing import Pairer


def watch(plan):
    repr(plan.prior)


class Leaf(pv.Object):
    name: str = pv.required(modifiers=[watch])
    zone: str | None = pv.optional_computed()
    kind: str = pv.optional(default="a", replace=True)
    secret: str | None = pv.optional(read_back=False)
    id: str | None = pv.computed()
    etag: str | None = pv.computed(volatile=True)
    url: str | None = pv.computed(derived_from=["/title"])


class Branch(pv.Object):
    name: str
    leaves: pv.Set[Leaf]


class Keyed(Branch):
    name: str = pv.required(key=True)


class Tree(Stub):
    title: str
    branches: pv.Set[Branch]
    keyed: list[Keyed]

    def modify_plan(self, ctx, old):
        ctx.changed("branches", "keyed[*].leaves[*].zone")
        repr(self)

    def read(self, ctx):
        def leaves(branch):
            return [Leaf(name=leaf.name, zone=leaf.zone or "z", id=leaf.name, etag="e") for leaf in branch.leaves]

        self.branches = [Branch(name=branch.name, leaves=leaves(branch)) for branch in self.branches][::-1]
        self.keyed = [Keyed(name=branch.name, leaves=leaves(branch)) for branch in self.keyed]

    create = read

    def delete(self, ctx): ...


def branch(name):
    return {"name": name, "leaves": [{"name": f"{name}1", "zone": "y"}, {"name": f"{name}2", "secret": "s"}]}


CONFIG = {"branches": [branch("a"), branch("b")], "keyed": [branch("c"), branch("d")]}
EVERY_COLLECTION_ONCE = Counter(["a b", "c d", "a1 a2", "b1 b2", "c1 c2", "d1 d2"])


@pytest.fixture
def pairings(monkeypatch):
    """How often each stored collection, by its elements' names, has been paired."""
    counts, whole, part = Counter(), Pairer._pair, Pairer.match
    inside = set()

    def count(available):
        if names := " ".join(sorted(item["name"] for item in available)):
            counts[names] += 1

    def pair(self, node, wanted, available):
        count(available)
        inside.update(map(id, available))
        try:
            return whole(self, node, wanted, available)
        finally:
            inside.difference_update(map(id, available))

    def match(self, element, wanted, available, stages):
        count(item for item in available.values() if id(item) not in inside)
        return part(self, element, wanted, available, stages)

    monkeypatch.setattr(Pairer, "_pair", pair)
    monkeypatch.setattr(Pairer, "match", match)
    return counts


@pytest.mark.parametrize("title", ["same", "changed", pv.UNKNOWN])
def test_a_plan(pairings, title):
    driver = Driver(Tree)
    driver.apply(title="same", **CONFIG)
    pairings.clear()
    planned = driver.plan(title=title, **CONFIG | {"keyed": CONFIG["keyed"][:: 1 if title == "same" else -1]})
    assert not driver.error and not planned.replace
    assert pairings == EVERY_COLLECTION_ONCE


def test_a_read(pairings):
    driver = Driver(Tree)
    state = driver.apply(title="same", **CONFIG)
    pairings.clear()
    assert driver.read() == state
    assert pairings == EVERY_COLLECTION_ONCE


def test_only_what_a_hook_rewrites_is_aligned_again(pairings):
    class Rewriting(Tree):
        def modify_plan(self, ctx, old):
            for leaf in self.keyed[0].leaves:
                leaf.url = "planned"

    driver = Driver(Rewriting)
    driver.apply(title="same", **CONFIG)
    pairings.clear()
    driver.plan(title="same", **CONFIG)
    assert [pairings[names] for names in ("a b", "a1 a2", "b1 b2")] == [1, 1, 1] and pairings["c1 c2"] > 1
