"""Ten times the elements may cost at most twelve times the work, counted in lines of Python run."""

import sys
from ipaddress import IPv6Network

import pytest
from support.driver import Driver, Stub

import provisor as pv
from provisor import UNKNOWN


class Leaf(pv.Object):
    name: str
    cidr: IPv6Network | None = pv.optional()
    port: int = pv.optional(default=443, replace=lambda old, new: new < old)
    zone: str | None = pv.optional_computed()
    secret: str | None = pv.optional(read_back=False)
    rack: str | None = pv.optional_computed()
    id: str | None = pv.computed()
    summary: str | None = pv.computed(derived_from=["/title"])


class Keyed(Leaf):
    name: str = pv.required(key=True, modifiers=[lambda plan: plan.prior], validators=[pv.requires("/title")])


class Branch(pv.Object):
    leaves: pv.Set[Leaf]


class Trunk(pv.Object):
    branches: pv.Set[Branch]


class Thing(Stub):
    title: str = "t"
    keyed: list[Keyed] | None = pv.optional()
    unkeyed: pv.Set[Leaf] | None = pv.optional()
    identical: list[Leaf] | None = pv.optional()
    mapped: dict[str, Leaf] | None = pv.optional()
    deep: pv.Set[Trunk] | None = pv.optional()
    plain: set[IPv6Network] | None = pv.optional()

    def read(self, ctx, old=None):
        for name, value in pv.as_dict(self).items():
            if isinstance(value, pv.Set):
                setattr(self, name, value[::-1])

    create = update = read

    def delete(self, ctx): ...


def leaves(numbers):
    return [
        {"name": f"n{n}", "cidr": f"2001:DB8:{n:X}::/48", "zone": ["z", None][n % 2], "rack": ["r", None][n % 3 > 0]}
        for n in numbers
    ]


SHAPES = {
    "keyed": leaves,
    "unkeyed": leaves,
    "identical": lambda numbers: [{"name": "same" if n > 0 else str(n)} for n in numbers],
    "mapped": lambda numbers: {leaf["name"]: leaf for leaf in leaves(numbers)},
    "deep": lambda numbers: [{"branches": [{"leaves": leaves([n, n + 5000])}, {"leaves": []}]} for n in numbers],
    "plain": lambda numbers: [leaf["cidr"] for leaf in leaves(numbers)],
}


def lines_run(work):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(previous)
    return count


def costs(shape, size):
    driver, make = Driver(Thing), SHAPES[shape]
    config, edited = {shape: make(range(size))}, {shape: make(range(size + 1, 1, -1))}
    steps = {
        "validate": lambda: driver.validate(**config),
        "create": lambda: driver.apply(**config),
        "read": driver.read,
        "no-op plan": lambda: driver.plan(**config),
        "plan with an unknown": lambda: driver.plan(title=UNKNOWN, **edited),
        "update": lambda: driver.apply(**edited),
    }
    return {step: lines_run(work) for step, work in steps.items()}


@pytest.mark.parametrize("shape", SHAPES)
def test_work_grows_in_step_with_the_elements(shape):
    costs(shape, 1)  # Fills the caches.
    small, large = costs(shape, 30), costs(shape, 300)
    assert {step: large[step] / small[step] for step in small if large[step] > 12 * small[step]} == {}
