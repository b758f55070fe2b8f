from decimal import Decimal
from random import Random

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from provisor.values.codec import from_json, msgpack_reader, parse_json, to_json, to_msgpack
from provisor.values.numbers import Rounded, exact
from provisor.values.types import BOOL, DYNAMIC, NUMBER, STRING, Type, Typed, object_type, type_from_json
from provisor.values.unknown import UNKNOWN

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
names = st.text(max_size=4)
numbers = st.integers(-(2**80), 2**80) | st.decimals(-(10**30), 10**30, places=40).map(exact)


def containers(inner):
    return st.one_of(
        st.builds(lambda kind, element: Type(kind, (element,)), st.sampled_from(["list", "set", "map"]), inner),
        st.lists(inner, max_size=3).map(lambda items: Type("tuple", tuple(items))),
        st.dictionaries(names, inner, max_size=3).map(object_type),
    )


concrete_types = st.recursive(st.sampled_from([STRING, NUMBER, BOOL]), containers, max_leaves=4)
types = st.recursive(st.sampled_from([STRING, NUMBER, BOOL, DYNAMIC]), containers, max_leaves=6)


def values(type_, missing):
    parts = [values(child, missing) for child in type_.children]
    present = {
        "string": lambda: st.text(),
        "number": lambda: numbers,
        "bool": st.booleans,
        "dynamic": lambda: concrete_types.flatmap(lambda t: values(t, missing).map(lambda v: Typed(t, v))),
        "list": lambda: st.lists(*parts, max_size=3),
        "set": lambda: st.lists(*parts, max_size=3),
        "map": lambda: st.dictionaries(names, *parts, max_size=3),
        "tuple": lambda: st.tuples(*parts).map(list),
        "object": lambda: st.fixed_dictionaries(dict(zip(type_.names, parts, strict=True))),
    }[type_.kind]()
    return st.one_of(present, present, st.sampled_from(missing))


@seeded
@given(types, st.data())
def test_msgpack_round_trip(type_, data):
    value = data.draw(values(type_, [None, UNKNOWN]))
    assert msgpack_reader(type_)(to_msgpack(value)) == value


@seeded
@given(types, st.data())
def test_json_round_trip(type_, data):
    value = data.draw(values(type_, [None]))
    assert from_json(type_, parse_json(to_json(value))) == value


@seeded
@given(types)
def test_type_round_trip(type_):
    assert type_from_json(parse_json(type_.encode())) == type_


@seeded
@given(types, st.data(), st.integers())
def test_damaged_input_is_a_value_error_or_a_value(type_, data, seed):
    rng, value = Random(seed), data.draw(values(type_, [None]))
    codecs = [(to_msgpack, msgpack_reader(type_)), (to_json, lambda text: from_json(type_, parse_json(text)))]
    for encode, decode in codecs:
        for _ in range(20):
            damaged = bytearray(encode(value))
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.randint(0, 2)] = rng.randbytes(rng.randint(0, 2))
            try:
                decoded = decode(bytes(damaged))
            except ValueError:
                continue
            assert msgpack_reader(type_)(to_msgpack(decoded)) == decoded


@pytest.mark.parametrize(
    ("sent", "expected"),
    [(1, 1), (0.5, Decimal("0.5")), ("0.1", Decimal("0.1")), (0.1, Rounded("0.1")), ("1e30", 10**30), (2.0, 2)],
)
def test_numbers_are_exact(sent, expected):
    decoded = msgpack_reader(NUMBER)(msgpack.packb(sent))
    assert (decoded, type(decoded)) == (expected, type(expected))


def test_a_huge_exponent_is_not_expanded():
    assert msgpack_reader(NUMBER)(msgpack.packb("1e999999999")) == Decimal("1e999999999")
    assert parse_json("1" + "0" * 5000) == Decimal("1e5000")


def test_a_refined_unknown_is_unknown_and_goes_back_plain():
    refined = msgpack.packb(msgpack.ExtType(12, bytes.fromhex("8201c202a2782d")))
    assert to_msgpack(msgpack_reader(STRING)(refined)) == b"\xd4\x00\x00"


def test_an_error_says_where():
    type_ = object_type({"a": Type("map", (Type("list", (NUMBER,)),))})
    with pytest.raises(ValueError, match=r'a\["k"\]\[1\]: expected a number'):
        msgpack_reader(type_)(msgpack.packb({"a": {"k": [1, True]}}))


def test_stored_state_converts_like_core():
    type_ = object_type({"s": STRING, "n": NUMBER, "b": BOOL, "new": STRING})
    stored = {"s": 5, "n": "7", "b": "true", "dropped": 1}
    assert from_json(type_, stored) == {"s": "5", "n": 7, "b": True, "new": None}


@pytest.mark.parametrize("depth", [101, 5000])
def test_too_deep_is_refused(depth):
    type_json = b'["list",' * depth + b'"string"' + b"]" * depth
    with pytest.raises(ValueError, match="more than 100 levels"):
        msgpack_reader(DYNAMIC)(msgpack.packb([type_json, None]))
    with pytest.raises(ValueError):
        msgpack_reader(STRING)(b"\x91" * depth + b"\xc0")
