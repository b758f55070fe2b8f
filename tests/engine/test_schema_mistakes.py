import asyncio
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import pytest
from support.driver import Demo, Stub, mistakes

import provisor as pv


class Plain(pv.Object):
    a: str


class Loose(pv.Object):
    a: str | None = pv.optional()


class Output(pv.Object):
    a: str = pv.computed()


class Secret(pv.Object):
    a: str = pv.write_only()


class Varying(pv.Object):
    a: pv.Dynamic


class Tree(pv.Object):
    children: "list[Tree]"


class HasBlock(pv.Object):
    a: list[Plain] = pv.block()


class Upward(pv.Object):
    a: str = pv.required(validators=[pv.requires("../nmae")])


def resource(annotation, spec, attr="value", base=Stub, **options):
    return type("Thing", (base,), {"__annotations__": {"name": str, attr: annotation}, attr: spec}, **options)


@pytest.mark.parametrize(
    ("annotation", "spec", "fix"),
    [
        (Path, pv.required(), "pv.StringType"),
        (Any, pv.required(), "pv.Dynamic"),
        (list, pv.required(), "as in list[str]"),
        (int | str, pv.required(), "no unions"),
        (dict[int, str], pv.required(), "dict[str, T]"),
        (Literal[1, "a"], pv.required(), "all strings"),
        ("Missing", pv.required(), "TYPE_CHECKING"),
        (set[pv.Dynamic], pv.required(), "pv.Dynamic cannot be inside a set"),
        (pv.Set[Varying], pv.required(), "pv.Dynamic cannot be inside a set"),
        (set[Plain], pv.required(), "pv.Set"),
        (list[list[Plain]], pv.required(), "TypedDict"),
        (str, pv.optional(), "Add | None"),
        (int, pv.optional(default="5"), "expected int, got str"),
        (int, pv.optional(default=lambda: "5"), "expected int, got str"),
        (Literal["a"], pv.optional(default="b"), 'one of "a"'),
        (list[Literal["a"]], pv.optional(default=["b"]), 'one of "a"'),
        (str, pv.computed, "call the specifier: pv.computed()"),
        (str, pv.write_only(trigger="value"), "never sees Thing.value change"),
        (int, pv.optional(5), "write default="),
        (str, pv.required(default="x"), "pv.optional(default=...)"),
        (str, pv.required(sensitiv=True), 'Did you mean "sensitive"'),
        (str, pv.computed(replace=True), "does not take replace="),
        (str, pv.required(name="Camel"), "not a Terraform name"),
        (str, pv.required(name="count"), 'reserves "count"'),
        (str, pv.required(name="name"), "is taken by Thing.name"),
        (str, pv.required(env="X"), "provider's configuration"),
        (str, pv.required(unordered=True), "for lists"),
        (int, pv.required(ignore_case=True), "for strings"),
        (str, pv.required(validators=[pv.between(1, 2)]), "does not fit"),
        (list[int], pv.required(validators=[pv.each(pv.length(1))]), "does not fit"),
        (pv.Json, pv.required(validators=[pv.length(1)]), "does not fit"),
        (timedelta, pv.required(validators=[pv.at_most("1h")]), "values of the annotated type"),
        (timedelta, pv.required(validators=[pv.none_of("0s")]), "values of the annotated type"),
        (list[Annotated[str, pv.between(1, 2)]], pv.required(), "does not fit"),
        (str, pv.required(validators=[pv.matches("[")]), "not a regular expression"),
        (str, pv.required(validators=[asyncio.sleep]), "cannot be async"),
        (int, pv.required(validators=[pv.at_least_sum_of("name")]), "a sum is of numbers"),
        (str, pv.required(validators=["x"]), "not a validator"),
        (str, pv.required(validators=[pv.conflicts_with("nmae")]), 'Did you mean "name"'),
        (str, pv.computed(derived_from=["name.x"]), "names no field"),
        (str, pv.computed(derived_from=["../name"]), "above the outermost"),
        (str, pv.computed(derived_from=["name[["]), "not a path"),
        (str, pv.write_only(trigger="version"), "names no field"),
        (str, pv.computed(identity=True, sensitive=True), "cannot be sensitive"),
        (dict[str, str], pv.computed(identity=True), "lists of them"),
        (pv.Set[Secret], pv.required(), "set cannot hold write-only"),
        (list[Plain], pv.block(computed=True), "list[T] = pv.computed()"),
        (list[Output], pv.block(), "list[T] = pv.computed()"),
        (list[str], pv.block(), "a block is a pv.Object"),
        (Plain, pv.block(max_items=1), "item limits are for lists"),
        (list[Plain], pv.block(min_items=3, max_items=2), "min_items <= max_items"),
        (HasBlock, pv.required(), "Make this a pv.block() too"),
    ],
)
def test_a_mistake_names_the_class_the_field_and_the_fix(annotation, spec, fix):
    [message] = mistakes(resource(annotation, spec))
    assert message.startswith("Thing.value: ")
    assert fix in message


def test_mistakes_inside_nested_classes_name_those():
    assert "Tree.children: Tree contains itself" in mistakes(resource(Tree, pv.required()))[0]
    assert 'Upward.a: the path "../nmae"' in mistakes(resource(Upward, pv.required()))[0]
    assert "Secret.a: write-only and computed" in mistakes(resource(Secret, pv.computed()))[0]


def test_a_field_named_like_a_handler_is_told_how_to_keep_its_name():
    assert 'name="read"' in mistakes(resource(bool, pv.required(), "read"))[0]
    assert mistakes(resource(bool, pv.required(name="read"), "read_")) == []


def test_every_mistake_comes_at_once():
    class One(Stub, verison=2):
        a: Path
        b = pv.required()

    class Two(pv.Resource[Demo]):
        def read(self, ctx): ...

    @pv.function
    def three(a, b: int = 1): ...

    found = "\n".join(mistakes(One, Two, three))
    for expected in ['"version"', "One.a", "One.b: the field has no type", "needs a create", "without a delete"]:
        assert expected in found
    assert all(f"three.{part}" in found for part in ("a", "b", "return"))


def test_components_must_be_components_with_distinct_names():
    assert "is not a component" in mistakes(Plain)[0]
    assert "both the resource demo_thing" in mistakes(resource(str, pv.required()), resource(int, pv.required()))[0]
    assert "not a subclass of pv.Provider" in mistakes(provider=Plain)[0]


def test_a_provider_has_no_computed_fields_and_no_alias():
    class Cloud(pv.Provider):
        alias: str
        region: str = pv.computed()

    assert [message.partition(":")[0] for message in mistakes(provider=Cloud)] == ["Cloud.alias", "Cloud.region"]


def test_timeouts_and_upgraders_are_checked():
    class Slow(Stub, timeouts={"craete": "1m"}): ...

    class Old(Stub):
        @staticmethod
        @pv.upgrade(from_version=0)
        def first(state): ...

    assert 'Did you mean "create"' in mistakes(Slow)[0]
    assert "version=1" in mistakes(Old)[0]


def test_protocol_5_refuses_only_what_it_cannot_express():
    assert mistakes(resource(list[Plain], pv.required()), protocol=5) == []
    assert mistakes(resource(list[Loose], pv.computed()), protocol=5) == []
    [message] = mistakes(resource(list[Loose], pv.required()), protocol=5)
    assert "Thing.value" in message and "Loose.a" in message and "pv.block()" in message


def test_ordinary_python_in_a_class_body_is_no_mistake():
    class Local(pv.Object):
        wait: "timedelta" = timedelta(seconds=1)

    class Tagged:
        tags: dict[str, str] | None = pv.optional()

    class Thing(Tagged, Stub):
        LIMIT: ClassVar[int] = 5
        _cache: dict
        client: "NotImportedAtRunTime" = pv.internal()  # noqa: F821
        inner: "list[Local] | None" = None

    fields = pv.Plugin(Demo, [Thing]).catalog().get("resource", "demo_thing").struct.by_name
    assert {name: field.kind for name, field in fields.items()} == {"tags": "optional", "inner": "optional"}
    assert fields["inner"].nested.by_name["wait"].default == "1s"


def test_handlers_have_the_right_shape():
    class Thing(Stub):
        def create(self, ctx):
            yield

        def update(self, ctx): ...

    assert mistakes(Thing) == [
        "Thing.create: write it as def create(self, ctx), without yield.",
        "Thing.update: write it as def update(self, ctx, old), without yield.",
    ]


def test_a_schema_does_not_depend_on_what_was_built_before():
    class Base(Stub, timeouts=True):
        password: str | None = pv.optional()

    class Left(Base): ...

    class Secure(Base):
        password: str | None = pv.optional(sensitive=True)

    class Both(Left, Secure): ...

    class All(pv.DataSource[Demo]):
        found: list[Left] = pv.computed()

        def read(self, ctx): ...

    catalog = pv.Plugin(Demo, [Left, Both, All]).catalog()
    assert "timeouts" in catalog.get("resource", "demo_left").struct.by_name
    assert catalog.get("resource", "demo_both").struct.by_name["password"].sensitive
    assert list(catalog.get("data source", "demo_all").struct.fields[0].nested.by_name) == ["password"]
