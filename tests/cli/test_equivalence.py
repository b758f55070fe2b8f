"""Values that mean the same never show as changes, and real changes always do."""

from datetime import UTC, datetime
from decimal import Decimal

from support.cloud import LATE, THING, thing

import provisor as pv

UPDATE = {THING: "update"}


def test_null_and_empty_list_keep_the_users_form(serve, cloud):
    class Thing(cloud.Resource):
        tags: list[str] | None = pv.optional()

    cloud.reply = lambda stored: stored | {"tags": [] if stored["tags"] is None else None}
    terraform = serve(Thing)
    assert terraform.apply(thing("tags = []"))[THING]["tags"] == []
    cloud.only["tags"] = None
    assert terraform.apply(thing())[THING]["tags"] is None
    assert 'tags was planned as ["x"], but update left null' in terraform.apply(thing('tags = ["x"]'), fails=True).error


def test_an_empty_string_stays_null_but_text_is_drift(serve, cloud):
    class Thing(cloud.Resource):
        note: str | None = pv.optional()

    cloud.reply = lambda stored: stored | {"note": stored["note"] or ""}
    terraform = serve(Thing)
    assert terraform.apply(thing())[THING]["note"] is None
    cloud.only["note"] = "scribble"
    assert terraform.plan().actions == UPDATE


def test_ignore_case(serve, cloud):
    class Thing(cloud.Resource):
        tier: str = pv.required(ignore_case=True)

    cloud.reply = lambda stored: stored | {"tier": stored["tier"].lower()}
    terraform = serve(Thing)
    assert terraform.apply(thing('tier = "Gold"'))[THING]["tier"] == "Gold"
    cloud.only["tier"] = "tin"
    assert terraform.plan().actions == UPDATE


def test_an_unordered_list_of_objects_keeps_the_planned_order(serve, cloud):
    class Peer(pv.Object):
        host: str

    class Thing(cloud.Resource):
        peers: list[Peer] = pv.required(unordered=True)

    def rotated(stored):
        turn = int(cloud.new_id()) % len(stored["peers"])
        return stored | {"peers": (stored["peers"][turn:] + stored["peers"][:turn])[::-1]}

    cloud.reply = rotated
    terraform, peers = serve(Thing), 'peers = [{ host = "c" }, { host = "a" }, { host = "b" }]'
    terraform.apply(thing(peers))
    assert [peer["host"] for peer in terraform.apply(thing(peers, "b"))[THING]["peers"]] == ["c", "a", "b"]
    cloud.only["peers"] = [Peer(host=host) for host in "bdc"]
    assert [peer["host"] for peer in terraform.refresh()[THING]["peers"]] == ["c", "b", "d"]
    assert terraform.plan().actions == UPDATE


def test_a_mask_is_never_stored_or_sent(serve, cloud):
    class Thing(cloud.Resource):
        password: str = pv.required(sensitive=True, read_back=False)

    cloud.reply = lambda stored: stored | {"password": "****"}
    terraform = serve(Thing)
    for name, password in [("a", "one"), ("a", "two"), ("b", "two")]:
        state = terraform.apply(thing(f'password = "{password}"', name))[THING]
        assert state["password"] == cloud.only["password"] == password


def test_imported_json_matches_an_indented_config(serve, cloud):
    class Thing(cloud.Resource):
        policy: pv.Json

    cloud.objects["7"] = {"name": "a", "policy": {"b": [1, 2], "a": True}}
    terraform = serve(Thing)
    terraform.write(thing('policy = <<-EOT\n{\n  "a": true,\n  "b": [1, 2]\n}\nEOT'))
    assert terraform.import_(THING, "7")[THING]["policy"] == '{"b":[1,2],"a":true}'
    assert terraform.plan().empty


def test_a_respelt_timestamp_is_no_change(serve, cloud):
    class Thing(cloud.Resource):
        at: datetime

    cloud.reply = lambda stored: stored | {"at": stored["at"].astimezone(UTC)}
    terraform = serve(Thing)
    assert terraform.apply(thing('at = "2100-01-02T03:04:05+00:00"'))[THING]["at"].endswith("+00:00")
    assert terraform.plan(thing('at = "2100-01-02T03:04:05Z"')).empty
    assert terraform.plan(thing('at = "2100-01-02T04:04:05+01:00"')).empty
    assert terraform.apply(thing('at = "2100-01-02T04:04:05Z"')).actions == UPDATE
    [error] = terraform.plan(thing('at = "tomorrow"'), fails=True).errors
    assert error.line == 3 and "2030-01-02T15:04:05Z" in error


def test_numbers_are_kept_as_configured(serve, cloud):
    class Thing(cloud.Resource):
        floats: list[float]
        ints: list[int]
        decimals: list[Decimal]
        lossy: dict[str, Decimal]

    cloud.reply = lambda stored: stored | {"lossy": {key: float(value) for key, value in stored["lossy"].items()}}
    whole = "9007199254740993, 1180591620717411303424"
    terraform, every = serve(Thing), f"[1 - 0.99, 1 / 3, 0.1, {whole}]"
    config = thing(f"floats = {every}\nints = [{whole}]\ndecimals = {every}\nlossy = zipmap(range(5), {every})")
    state = terraform.apply(config)[THING]
    assert state["floats"][3:] == state["ints"] == state["decimals"][3:] == cloud.only["ints"] == [2**53 + 1, 2**70]
    assert terraform.state_file.read_text().count("0." + "3" * 100) == 3
    terraform.destroy()


def test_json_fed_by_a_refined_unknown(serve, cloud):
    class Thing(cloud.Resource):
        policy: pv.Json

    serve(Thing).apply(LATE % "x" + thing("policy = jsonencode({ a = terraform_data.late.id })"))
    assert list(cloud.only["policy"]) == ["a"]


def test_a_dynamic_value_may_change_its_type(serve, cloud):
    class Thing(cloud.Resource):
        given: pv.Dynamic | None = pv.optional()
        status: pv.Dynamic = pv.computed(volatile=True)

    cloud.reply = lambda stored: stored | {"status": "new" if stored["name"] == "a" else {"codes": [1, None, 0.5]}}
    terraform = serve(Thing)
    terraform.apply(thing('given = { a = toset(["x"]), b = [1, "2", null] }'))
    assert cloud.only["given"] == {"a": ["x"], "b": [1, "2", None]}
    assert terraform.apply(thing("given = tostring(null)", "b"))[THING]["status"] == {"codes": [1, None, 0.5]}


def test_an_unknown_that_turns_out_to_be_a_reordering_calls_no_handler(serve, cloud):
    class Thing(cloud.Resource):
        zones: list[str] = pv.required(unordered=True)

    terraform = serve(Thing)
    terraform.apply(thing('zones = ["a", "b"]'))
    assert terraform.apply(LATE % "a" + thing('zones = ["b", terraform_data.late.output]'))[THING]["zones"] == [
        "b",
        "a",
    ]
    assert cloud.calls == ["create"]


def test_without_update_harmless_differences_are_saved_in_place(serve, cloud):
    class Thing(cloud.Fixed, timeouts=True):
        tags: list[str] | None = pv.optional(empty_is_null=True)

    terraform = serve(Thing)
    terraform.apply(thing())
    assert terraform.apply(thing("tags = []")).actions == UPDATE
    assert terraform.apply(thing('tags = []\ntimeouts { create = "1h" }')).actions == UPDATE
    assert cloud.calls == ["create"]
    assert terraform.plan(thing('tags = ["x"]')).actions == {THING: "replace"}


def test_a_string_of_ten_megabytes(serve, cloud):
    class Thing(cloud.Resource):
        body: str = pv.required(sensitive=True)

    terraform = serve(Thing)
    (terraform.folder / "body").write_text("x" * 10_000_000)
    terraform.apply(thing('body = file("body")'))
    assert len(cloud.only["body"]) == 10_000_000
    terraform.destroy()
    assert not cloud.objects
