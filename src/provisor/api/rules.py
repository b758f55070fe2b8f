"""Validators that relate several fields.

In a field's `validators`, a rule is about that field and the `paths`. In a class's `validators=`
keyword, it is about the paths alone. A field counts as set when the user wrote it.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from provisor.schema.expressions import Expression
from provisor.values.unknown import UNKNOWN


class Entry(NamedTuple):
    name: str
    value: Any
    """None when unset, `UNKNOWN` when it might turn out either way."""

    @property
    def is_set(self) -> bool:
        return self.value is not None and self.value is not UNKNOWN


class Rule:
    built_in = True
    numeric = False

    def __init__(self, phrase: str, paths: Sequence[str], judge: Callable[[list[Entry]], str | None]) -> None:
        self.paths, self.judge = tuple(paths), judge
        self.description = f"{phrase} {', '.join(map(str, paths))}"
        self._expressions: list[Expression] | None = None

    @property
    def expressions(self) -> list[Expression]:
        # Parsed late, so that a bad path is a schema error that names its field.
        if self._expressions is None:
            self._expressions = list(map(Expression, self.paths))
        return self._expressions


def _names(entries: Sequence[Entry]) -> str:
    return ", ".join(entry.name for entry in entries)


def _set(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.is_set]


def _unset(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.value is None]


def conflicts_with(*paths: str) -> Rule:
    """If this field is set, none of `paths` may be."""

    def judge(entries: list[Entry]) -> str | None:
        first, others = entries[0], _set(entries[1:])
        return f"{first.name} cannot be set together with {_names(others)}." if first.is_set and others else None

    return Rule("conflicts with", paths, judge)


def requires(*paths: str) -> Rule:
    """If this field is set, all of `paths` must be."""

    def judge(entries: list[Entry]) -> str | None:
        first, missing = entries[0], _unset(entries[1:])
        return f"{first.name} also needs {_names(missing)}." if first.is_set and missing else None

    return Rule("requires", paths, judge)


def _counting(amount: str, paths: Sequence[str], at_least_one: bool, at_most_one: bool) -> Rule:
    def judge(entries: list[Entry]) -> str | None:
        too_few = at_least_one and len(_unset(entries)) == len(entries)
        too_many = at_most_one and len(_set(entries)) > 1
        return f"Set {amount} of {_names(entries)}." if too_few or too_many else None

    return Rule(f"{amount} must be set, with", paths, judge)


def exactly_one_of(*paths: str) -> Rule:
    """Exactly one of the fields is set."""
    return _counting("exactly one", paths, True, True)


def at_least_one_of(*paths: str) -> Rule:
    """One or more of the fields are set."""
    return _counting("at least one", paths, True, False)


def at_most_one_of(*paths: str) -> Rule:
    """No two of the fields are set."""
    return _counting("at most one", paths, False, True)


def together(*paths: str) -> Rule:
    """All of the fields are set, or none."""

    def judge(entries: list[Entry]) -> str | None:
        return f"Set all of {_names(entries)}, or none." if _set(entries) and _unset(entries) else None

    return Rule("must be set together with", paths, judge)


def _sum(relation: str, holds: Callable[[Any, Any], bool], paths: Sequence[str]) -> Rule:
    def judge(entries: list[Entry]) -> str | None:
        first, terms = entries[0], entries[1:]
        if not first.is_set or any(term.value is UNKNOWN for term in terms):
            return None
        if holds(first.value, sum(term.value for term in _set(terms))):
            return None
        return f"{first.name} must be {relation} the sum of {_names(terms)}."

    rule = Rule(f"must be {relation} the sum of", paths, judge)
    rule.numeric = True
    return rule


def at_least_sum_of(*paths: str) -> Rule:
    """This number is at least the sum of those at `paths`."""
    return _sum("at least", operator.ge, paths)


def at_most_sum_of(*paths: str) -> Rule:
    """This number is at most the sum of those at `paths`."""
    return _sum("at most", operator.le, paths)


def equal_to_sum_of(*paths: str) -> Rule:
    """This number is the sum of those at `paths`."""
    return _sum("equal to", operator.eq, paths)
