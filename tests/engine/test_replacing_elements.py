"""Which edits in the elements of a list replace the object."""

import pytest
from support.driver import Driver, Stub

import provisor as pv


def replaces(element, before, after):
    class Thing(Stub):
        items: list[element]

    driver = Driver(Thing)
    driver.apply(items=before)
    return bool(driver.plan(items=after).replace)


class Server(pv.Object):
    name: str
    zone: str = pv.optional_computed(replace=True)


@pytest.mark.parametrize(
    ("zones", "expected"),
    [(["eu", "eu"], True), (["eu", "us", "us"], True), (["us", "eu"], False), (["eu", None], False), (["eu"], False)],
)
def test_a_written_computed_value_may_not_be_there_more_often(zones, expected):
    def servers(zones):
        return [{"name": f"s{n}", "zone": zone} for n, zone in enumerate(zones)]

    assert replaces(Server, servers(["eu", "us"]), servers(zones)) == expected


def test_a_computed_value_may_not_shrink_to_that_of_a_sibling():
    class Disk(pv.Object):
        name: str
        size: int = pv.optional_computed(replace=lambda old, new: new < old)

    first = {"name": "a", "size": 10}
    assert replaces(Disk, [first, {"name": "b", "size": 50}], [first, {"name": "c", "size": 10}])


def test_taking_an_element_from_a_written_computed_list_replaces():
    class Disk(pv.Object):
        size: int = pv.required(replace=True)

    class Machine(pv.Object):
        disks: list[Disk] = pv.optional_computed()

    assert replaces(Machine, [{"disks": [{"size": 1}, {"size": 2}]}], [{"disks": [{"size": 1}]}])


@pytest.mark.parametrize(("keys", "expected"), [(["web us", "db eu"], True), (["db us", "web eu"], False)])
def test_a_key_of_several_parts_is_compared_whole(keys, expected):
    class Slot(pv.Object):
        role: str = pv.required(key=True, replace=True)
        zone: str = pv.required(key=True, replace=True)

    def slots(keys):
        return [dict(zip(["role", "zone"], key.split(), strict=True)) for key in keys]

    assert replaces(Slot, slots(["web eu", "db us"]), slots(keys)) == expected


@pytest.mark.parametrize(("encrypted", "expected"), [("b", False), ("ab", True), ("a", True)])
@pytest.mark.parametrize("sightings", [["a"], ["a", "ab"]])
def test_drift_excuses_only_the_element_that_drifted(sightings, encrypted, expected):
    class Volume(pv.Object):
        name: str = pv.required(key=True)
        encrypted: bool = pv.optional(default=False, read_back=False, replace=True)

    class Thing(Stub):
        volumes: list[Volume]

        def read(self, ctx):
            self.volumes = [Volume(name=name) for name in seen]

        def delete(self, ctx): ...

    def volumes(encrypted):
        return [{"name": name, "encrypted": name in encrypted} for name in "ab"]

    driver = Driver(Thing)
    driver.apply(volumes=volumes("b"))
    for seen in sightings:  # noqa: B007
        driver.read()
    assert bool(driver.plan(volumes=volumes(encrypted)).replace) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"), [("k", None, True), (None, "k", True), ("k", "l", False), (None, None, False)]
)
def test_a_condition_sees_null_in_an_edited_element(old, new, expected):
    class Disk(pv.Object):
        note: str
        cipher: str | None = pv.optional(replace=lambda old, new: old is None or new is None)

    assert replaces(Disk, [{"note": "1", "cipher": old}], [{"note": "2", "cipher": new}]) == expected


@pytest.mark.parametrize(("rack", "zone", "expected"), [("1", "us", True), ("2", "eu", False)])
def test_a_field_inside_a_key_replaces(rack, zone, expected):
    class Place(pv.Object):
        rack: str
        zone: str = pv.required(replace=True)

    class Slot(pv.Object):
        place: Place = pv.required(key=True)

    before, after = {"rack": "1", "zone": "eu"}, {"rack": rack, "zone": zone}
    assert replaces(Slot, [{"place": before}], [{"place": after}]) == expected
