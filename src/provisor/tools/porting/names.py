"""Python names for Terraform's."""

import keyword
import re
from collections.abc import Container, Iterable
from itertools import count

from provisor.engine.components.catalog import snake_case

_UNAVAILABLE = {*keyword.kwlist, "bool", "dict", "list", "set", "str", "tuple", "staticmethod", "pv", "self", "l"}
"""Keywords, what a generated class or module itself uses, and the name that linters take for a 1."""


class Names:
    """The names that one scope has given out."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def claim(self, *choices: str) -> str:
        """The first of `choices` that is free, or else the first with a number."""
        free = (name for name in choices if name not in self._taken)
        numbered = (name for number in count(2) if (name := f"{choices[0]}{number}") not in self._taken)
        name = next(free, None) or next(numbered)
        self._taken.add(name)
        return name


def terraform_name(text: str) -> str:
    """The nearest name of a-z, 0-9 and _ that starts with no digit."""
    name = re.sub(r"[^a-z0-9_]", "_", snake_case(text))
    return name if name.isidentifier() else f"_{name}"


def python_name(text: str, reserved: Container[str] = ()) -> str:
    """A public name for a field, function or module."""
    name = terraform_name(text)
    if name.startswith("_"):
        return f"x{name}"
    return f"{name}_" if name in _UNAVAILABLE or name in reserved else name


def class_name(text: str) -> str:
    name = "".join(word.capitalize() for word in terraform_name(text).split("_"))
    return name if name.isidentifier() and name not in (*keyword.kwlist, "I", "O") else f"Type{name}"
