"""Validators of one value. Any function will do: it fails by raising or by returning False."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

from provisor.api.errors import Error
from provisor.api.rules import Rule
from provisor.schema.equality import python_key, raising_on_unknowns
from provisor.schema.scalars import PRIMITIVES, TEXT, Choice, Integer, Parsed, Text, show_literal
from provisor.schema.tree import Collection, Node, Scalar
from provisor.values.numbers import exact
from provisor.values.paths import Key, Member, Path

ValueValidator: TypeAlias = Callable[[Any], object]
Validator: TypeAlias = ValueValidator | Rule


class Problem(NamedTuple):
    reason: str
    value: Any
    path: Path = ()


class Check:
    """A built-in validator. Unlike a bare function, it can describe itself and knows the types it fits."""

    def __init__(
        self,
        description: str,
        fits: Callable[[Node], bool],
        problems: Callable[[Any, Node | None], Iterable[Problem]],
        inner: Iterable[ValueValidator] = (),
    ) -> None:
        self.description, self.fits, self.problems = description, fits, problems
        self.built_in: bool = all(getattr(validator, "built_in", False) for validator in inner)

    def __call__(self, value: Any) -> None:
        for problem in self.problems(value, None):
            raise ValueError(problem.reason)


def problems_of(validator: ValueValidator, value: Any, node: Node | None) -> Iterator[Problem]:
    """`node` is the type of `value`, unless an author's own code asks."""
    if isinstance(validator, Check):
        yield from validator.problems(value, node)
        return
    try:
        if validator(value) is False:
            yield Problem(describe(validator), value)
    except Error as error:
        yield Problem(f"{error.summary}\n\n{error.detail}".strip(), None)
    except ValueError as error:
        yield Problem(str(error) or describe(validator), None)


def describe(validator: Any) -> str:
    """A validator's rule in words. A function gives the first line of its docstring."""
    if hasattr(validator, "description"):
        return str(validator.description)
    name = getattr(validator, "__name__", "")
    doc = (validator.__doc__ or "").strip().partition("\n")[0].rstrip(".")
    return doc or (f"must pass {name}" if name.isidentifier() else "must pass the provider's check")


def _test(description: str, fits: Callable[[Node], bool], passes: Callable[[Any], object]) -> Check:
    return Check(description, fits, lambda value, _: () if passes(value) else [Problem(description, value)])


def _is_a(*kinds: str) -> Callable[[Node], bool]:
    return lambda node: node.type.kind in (*kinds, "dynamic")


def _fit(validators: Iterable[Any], node: Node) -> bool:
    return all(callable(one) and (not isinstance(one, Check) or one.fits(node)) for one in validators)


def _takes(*values: Any) -> Callable[[Node], bool]:
    """Whether these are values of the field's type, so that comparing with them means something."""

    def fits(node: Node) -> bool:
        if not isinstance(node, Scalar):
            return False
        like = PRIMITIVES[float] if type(node) is Integer else node  # A whole number can be above 0.5.
        try:
            return all(value is None or like.dump(value) is not None for value in values)
        except ValueError:
            return False

    return fits


def _is_text(node: Node) -> bool:
    if isinstance(node, Parsed):
        return not {str, bytes}.isdisjoint(node.classes)
    return _is_a()(node) or isinstance(node.base if isinstance(node, Choice) and not node.enum else node, Text)


def _like(value: Any, written: Any) -> Any:
    """An author's `0.1` means one tenth when the value is a Decimal."""
    return exact(written) if isinstance(written, float) and isinstance(value, Decimal) else written


def _range(low: Any, high: Any) -> str:
    if low is None or high is None:
        return f"at most {_bound(high)}" if low is None else f"at least {_bound(low)}"
    return f"exactly {_bound(low)}" if low == high else f"between {_bound(low)} and {_bound(high)}"


def _bound(value: Any) -> str:
    if isinstance(value, int | float):
        return str(value)
    from provisor.schema.formats import standard_scalar

    scalar = standard_scalar(type(value))
    return str(value if scalar is None else scalar.dump(value))


def _within(value: Any, low: Any, high: Any) -> bool:
    return (low is None or value >= _like(value, low)) and (high is None or value <= _like(value, high))


def _elements(value: Any) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, Mapping):
        return (((Key(key),), item) for key, item in value.items())
    step = Member if isinstance(value, set | frozenset) or hasattr(value, "_pv_set") else int
    return (((step(at),), item) for at, item in enumerate(value))


def _element_of(node: Node | None) -> Node | None:
    return node.element if isinstance(node, Collection) else None


def between(low: Any, high: Any) -> Check:
    """A number, or any value with an order such as a `timedelta`, within inclusive bounds."""

    def fits(node: Node) -> bool:
        return (_is_a("number")(node) or isinstance(node, Parsed)) and _takes(low, high)(node)

    return _test(f"must be {_range(low, high)}", fits, lambda value: _within(value, low, high))


def at_least(low: Any) -> Check:
    """An inclusive lower bound."""
    return between(low, None)


def at_most(high: Any) -> Check:
    """An inclusive upper bound."""
    return between(None, high)


def length(min: int | None = None, max: int | None = None) -> Check:
    """The number of characters in a string, or of bytes in `bytes`."""
    return _test(f"must have a length of {_range(min, max)}", _is_text, lambda v: _within(len(v), min, max))


def size(min: int | None = None, max: int | None = None) -> Check:
    """The number of elements in a list, set or map."""
    description = f"must have {_range(min, max)} element{'' if (max or min) == 1 else 's'}"
    return _test(description, _is_a("list", "set", "map"), lambda value: _within(len(value), min, max))


def matches(pattern: str, description: str | None = None) -> Check:
    """The whole string matches a regular expression. `description` reads like "must be lower case"."""
    import re

    description = description or f"must match the pattern {pattern}"

    def fits(node: Node) -> bool:
        try:
            return bool(re.compile(pattern)) and _is_text(node)
        except re.error as error:
            raise ValueError(f"the pattern {pattern} is not a regular expression: {error}.") from None

    return _test(description, fits, lambda value: re.fullmatch(pattern, value))


def _membership(verb: str, wanted: bool, choices: tuple[Any, ...], ignore_case: bool) -> Check:
    def fold(value: Any) -> Any:
        return value.casefold() if ignore_case and isinstance(value, str) else value

    def passes(value: Any) -> bool:
        return any(fold(value) == fold(_like(value, choice)) for choice in choices) == wanted

    description = f"{verb} one of {', '.join(map(show_literal, choices))}"
    return _test(description, _takes(*choices), passes)


def one_of(*choices: Any, ignore_case: bool = False) -> Check:
    """The value is one of `choices`. A `Literal` annotation says the same to type checkers too."""
    return _membership("must be", True, choices, ignore_case)


def none_of(*choices: Any, ignore_case: bool = False) -> Check:
    """The value is none of `choices`."""
    return _membership("must not be", False, choices, ignore_case)


def unique() -> Check:
    """No element occurs twice."""

    def repeats(value: Any, node: Node | None) -> Iterator[Problem]:
        seen: dict[Any, Path] = {}
        for path, item in _elements(value):
            with raising_on_unknowns():
                key = python_key(item, _element_of(node))
            if seen.setdefault(key, path) is not path:
                yield Problem("must not repeat an earlier element", item, path)

    return Check("must have no duplicates", _is_a("list", "map"), repeats)


def no_nulls() -> Check:
    """No element is null. An element type without `| None` already demands this."""

    def nulls(value: Any, node: Node | None) -> Iterator[Problem]:
        return (Problem("must not be null", None, path) for path, item in _elements(value) if item is None)

    return Check("must have no null elements", _is_a("list", "set", "map"), nulls)


def _for_each(noun: str, validators: tuple[ValueValidator, ...], fits: Callable[[Node], bool], keys: bool) -> Check:
    def problems(value: Any, node: Node | None) -> Iterator[Problem]:
        for path, item in _elements(value):
            subject = str(path[0]) if keys else item
            for validator in validators if subject is not None else ():
                for found in problems_of(validator, subject, TEXT if keys else _element_of(node)):
                    yield Problem(f"key {found.reason}" if keys else found.reason, found.value, path + found.path)

    return Check(f"each {noun} {' and '.join(map(describe, validators))}", fits, problems, validators)


def each(*validators: ValueValidator) -> Check:
    """Validates every non-null element of a list, set or map."""

    def fits(node: Node) -> bool:
        return _fit(validators, node.element) if isinstance(node, Collection) else _is_a()(node)

    return _for_each("element", validators, fits, keys=False)


def each_key(*validators: ValueValidator) -> Check:
    """Validates every key of a map."""
    return _for_each("key", validators, lambda node: _is_a("map")(node) and _fit(validators, TEXT), keys=True)


def all_of(*validators: ValueValidator) -> Check:
    """Passes when all of `validators` do; for use inside `any_of`."""

    def problems(value: Any, node: Node | None) -> Iterator[Problem]:
        return (found for validator in validators for found in problems_of(validator, value, node))

    return Check(" and ".join(map(describe, validators)), lambda n: _fit(validators, n), problems, validators)


def any_of(*validators: ValueValidator) -> Check:
    """Passes when at least one of `validators` does."""
    description = ", or ".join(map(describe, validators))

    def problems(value: Any, node: Node | None) -> Iterator[Problem]:
        if all(list(problems_of(validator, value, node)) for validator in validators):
            yield Problem(description, value)

    return Check(description, lambda node: _fit(validators, node), problems, validators)
