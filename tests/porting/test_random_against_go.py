"""examples/random, judged by hashicorp/random."""

import json
import re

import bcrypt
import pytest
from porting.twins import TERRAFORM, Edit, Twins, addresses, imported, resources

from provisor.tools.executables import go_provider

pytestmark = pytest.mark.provisor(cli=TERRAFORM)
on_both_clis = pytest.mark.provisor(cli=[*TERRAFORM, "tofu@1.11.5"])

LEAST = {
    "random_bytes": "length = 4",
    "random_id": "byte_length = 4",
    "random_integer": "min = 1; max = 9",
    "random_password": "length = 8",
    "random_pet": "",
    "random_shuffle": 'input = ["a", "b"]',
    "random_string": "length = 8",
    "random_uuid": "",
    "random_uuid4": "",
    "random_uuid7": "",
}
OPTIONS = [
    ("random_id", 'byte_length = 40; prefix = "web-"; keepers = { a = "1" }'),
    ("random_integer", 'min = -5; max = 5; seed = "s"'),
    ("random_password", 'length = 100; number = false; min_special = 3; override_special = "_"'),
    ("random_pet", 'length = 4; prefix = "x"; separator = "."'),
    ("random_shuffle", 'input = ["a", "b", "c"]; result_count = 7'),
    ("random_string", "length = 9; upper = false; special = false; min_numeric = 2"),
    ("random_string", 'length = 9; override_special = ""'),
]
NEWER = [
    ("random_id", "byte_length = 0"),
    ("random_pet", "length = 0"),
    ("random_integer", "min = -5; max = -5"),
    ("random_id", "byte_length = 1; keepers = { a = null }"),
    ("random_pet", 'separator = ""; keepers = {}'),
    ("random_shuffle", "input = []; result_count = 3"),
    ("random_shuffle", 'input = ["a", null]; result_count = 0'),
    ("random_string", "length = 9; numeric = false"),
]
QUIETER = ("replace", "update")


@pytest.fixture
def twins(workspace):
    twins = Twins(workspace, "random", "3.9.0")
    yield twins
    twins.forget()


@on_both_clis
def test_either_takes_over_the_others_state(twins):
    cases = [*LEAST.items(), *OPTIONS, *NEWER]
    theirs, ours = twins.apply(resources(cases))
    assert ours.planned == theirs.planned
    assert ours.unknown == theirs.unknown
    for address in addresses(cases):
        for name in {"hex", "b64_std", "b64_url", "base64", "bcrypt_hash"} & theirs[address].keys():
            assert len(ours[address][name]) == len(theirs[address][name]), (address, name)


def test_edits_plan_alike(twins):
    def edit(type, before, after, quieter=None):
        return Edit(type, f"{LEAST[type]}; {before}", f"{LEAST[type]}; {after}", quieter)

    edits = [edit(type, 'keepers = { a = "1" }', 'keepers = { a = "2" }') for type in LEAST]
    for type in LEAST:
        strict = QUIETER if type == "random_bytes" else None
        edits += [
            edit(type, "", "keepers = {}", strict),
            edit(type, "", "keepers = { a = null }", strict),
            edit(type, 'keepers = { a = "1", b = null }', 'keepers = { a = "1" }', ("replace", None)),
        ]
    edits += [edit("random_string", "", f"{name} = false") for name in ("upper", "lower", "special", "numeric")]
    for type in ("random_string", "random_password"):
        edits += [
            edit(type, "", "number = false"),
            edit(type, "number = false", "numeric = false"),
            edit(type, "number = false", ""),
            edit(type, "numeric = false", "number = true"),
            edit(type, "", "special = true; numeric = true; min_lower = 0"),
            edit(type, "", "min_upper = 1"),
            edit(type, 'override_special = "_"', ""),
            edit(type, 'override_special = ""', ""),
            edit(type, "", 'override_special = ""', QUIETER),
            Edit(type, "length = 8", "length = 9"),
        ]
    edits += [
        edit("random_id", "keepers = { a = null }", 'keepers = { a = "" }'),
        edit("random_id", 'keepers = { a = "1" }', "keepers = { a = null }"),
        edit("random_id", 'keepers = { a = "1" }', ""),
        edit("random_id", "keepers = {}", ""),
        edit("random_id", "", 'prefix = "x"'),
        edit("random_id", "", 'prefix = ""', QUIETER),
        edit("random_id", 'prefix = ""', "", QUIETER),
        edit("random_integer", "", 'seed = "x"'),
        edit("random_pet", "", "length = 2"),
        edit("random_pet", "", "length = 3"),
        edit("random_pet", "", 'separator = ""'),
        edit("random_shuffle", "", "result_count = 2"),
        edit("random_shuffle", "", 'seed = ""', QUIETER),
        Edit("random_bytes", "length = 1", "length = 2"),
        Edit("random_id", "byte_length = 1", "byte_length = 2"),
        Edit("random_integer", "min = 1; max = 2", "min = 1; max = 3"),
        Edit("random_shuffle", 'input = ["a", "b"]', 'input = ["b", "a"]'),
    ]
    twins.edit(edits)


def test_a_seed_gives_the_same_results(twins):
    letters = json.dumps(list("abcdefghijk"))
    ranges = [(1, 100), (0, 63), (-7, 2**30 + 5), (1, 2**31 - 1), (1, 2**31), (-(2**61), 2**62 + 9)]
    cases = []
    for seed in ("a", "12345", "zone é", "another seed"):
        cases += [("random_integer", f'min = {low}; max = {high}; seed = "{seed}"') for low, high in ranges]
        cases += [("random_shuffle", f'input = {letters}; result_count = {n}; seed = "{seed}"') for n in (3, 700)]
    theirs, ours = (side.apply(resources(cases), settles=False) for side in (twins.go, twins.ours))
    assert ours.state == theirs.state


def test_imports_give_the_same_state(twins):
    cases = [
        ("random_bytes", "length = 4", "p+9hUg=="),
        ("random_id", "byte_length = 4", "p-9hUg"),
        ("random_id", 'byte_length = 4; prefix = "a,b-"', "a,b-,p-9hUg"),
        ("random_id", 'byte_length = 4; prefix = "other"', "p-9hUg"),
        ("random_integer", "min = 1; max = 9", "5,1,9"),
        ("random_integer", 'min = -9; max = 9; seed = "s"', "-5,-9,9,s"),
        ("random_password", "length = 5", "abcé"),
        ("random_string", "length = 4", "test"),
        ("random_string", "length = 5", "test"),
        ("random_uuid", "", "AABBCCDD-eeff-0011-2233-445566778899"),
        ("random_uuid4", "", "aabbccdd-eeff-4011-a233-445566778899"),
        ("random_uuid7", "", "aabbccddeeff7011a233445566778899"),
    ]
    adopted = [
        ("random_string", "length = 4; special = false", "test"),
        ("random_id", 'byte_length = 1; keepers = { a = "1" }', "AA"),
    ]
    theirs, ours = twins.import_(cases + adopted)
    states = imported(theirs), imported(ours)
    for state in states:
        assert bcrypt.checkpw("abcé".encode(), state["random_password.r6"].pop("bcrypt_hash").encode())
    assert states[1] == states[0]
    quieter = addresses(cases + adopted)[len(cases) :]
    assert ours.actions == theirs.actions | dict.fromkeys(quieter, "update")
    assert {theirs.actions[address] for address in quieter} == {"replace"}


def test_the_same_mistakes_are_refused(twins):
    mistakes = [
        ("random_bytes", "length = 0"),
        ("random_integer", "min = 1.5; max = 3"),
        ("random_integer", "min = 1; max = 9223372036854775808"),
        ("random_string", "length = 0"),
        ("random_string", "length = 2; min_upper = 2; min_lower = 1"),
        ("random_string", "length = 2; upper = false; lower = false; special = false; numeric = false"),
        ("random_password", "length = 2; upper = false; lower = false; special = false; number = false"),
    ]
    assert twins.rejected([*mistakes, *LEAST.items(), *OPTIONS, *NEWER]) == [set(mistakes)] * 2


@on_both_clis
def test_sdk_state_upgrades(twins):
    cases = [(type, body) for type, body in LEAST.items() if not re.search("bytes|uuid[47]", type)] + OPTIONS
    old, theirs, ours = twins.upgrade("3.1.0", resources(cases))
    assert ours.actions == theirs.actions == {}
    for address, upgraded in twins.ours.apply().state.items():
        assert upgraded.items() >= old[address].items()
        assert upgraded | {"bcrypt_hash": None} == theirs.planned[address] | {"bcrypt_hash": None}
        if "bcrypt_hash" in upgraded:
            assert bcrypt.checkpw(upgraded["result"].encode()[:72], upgraded["bcrypt_hash"].encode())


def test_what_the_sdk_release_imported_upgrades(twins):
    twins.ours.use(go_provider("random", "3.1.0"))
    twins.ours.write(resources([("random_string", "length = 4"), ("random_password", "length = 6")]))
    twins.ours.import_("random_string.r0", "test")
    assert twins.ours.import_("random_password.r1", "secret")["random_password.r1"]["length"] is None
    twins.ours.use(twins.port)
    assert twins.ours.plan().empty
