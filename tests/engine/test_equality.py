"""Authors' `==`, `pv.Set` and `pv.unique` go by the planner's relation."""

from copy import deepcopy

import pytest
from support.driver import Driver, Stub

import provisor as pv


class Rule(pv.Object):
    name: str = pv.optional(default="a", ignore_case=True)
    zones: list[str] | None = pv.optional(unordered=True)
    document: pv.Json | None = pv.optional()
    note: str | None = pv.optional(equal=lambda one, other: one.strip() == other.strip())


@pytest.mark.parametrize(
    ("one", "other", "equal"),
    [
        ({"name": "a"}, {"name": "A"}, True),
        ({"zones": ["a", "b"]}, {"zones": ["b", "a"]}, True),
        ({"note": "n "}, {"note": "n"}, True),
        ({"document": {"x": 1}}, {"document": {"x": 1.0}}, True),
        ({"document": {"x": 1}}, {"document": {"x": True}}, False),
        ({"zones": []}, {}, False),
    ],
)
def test_objects(one, other, equal):
    one, other = Rule(**one), Rule(**other)
    assert (one == other, one in pv.Set([other]), not pv.Set([one]) - [other]) == (equal,) * 3
    assert pv.Set([one, Rule(name="z")]) == [Rule(name="z"), deepcopy(one)]


def test_a_fields_set_knows_its_elements_type():
    class Thing(Stub):
        names: pv.Set[str] = pv.required(ignore_case=True)
        rules: pv.Set[Rule]

        def update(self, ctx, old):
            seen.extend([self.names - old.names, "B" in self.names, len(self.rules - old.rules)])

    seen, driver = [], Driver(Thing)
    driver.apply(names=["a"], rules=[{"document": "1"}])
    driver.apply(names=["A", "b"], rules=[{"document": "true"}])
    assert seen == [["b"], True, 1]


def test_unique():
    class Thing(Stub):
        documents: list[pv.Json] | None = pv.optional(validators=[pv.unique()])
        names: list[str] | None = pv.optional(ignore_case=True, validators=[pv.unique()])
        rules: list[Rule] | None = pv.optional(validators=[pv.unique()])

    driver = Driver(Thing)
    assert driver.validate(documents=["1", "true"], rules=[{"name": pv.UNKNOWN}] * 2) == []
    for repeated in ({"documents": ["1", "1.0"]}, {"names": ["a", "A"]}, {"rules": [{}, {"name": "A"}]}):
        [message] = driver.validate(**repeated)
        assert "must not repeat an earlier element" in message
