"""Finds the secrets that a call can see, and blanks them in text."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote, quote_plus

from provisor.api.objects import assigned_secrets
from provisor.schema.objects import BINDING, dump_object
from provisor.schema.tree import Collection, Node, Scalar, Struct, Tuple
from provisor.values.types import bare
from provisor.values.unknown import Unknown, UnknownError, unmarked

MASK = "(sensitive)"
_WORD = 4
"""A secret shorter than this is masked only as a whole word, or no message could be read."""


def secrets_in(sources: Iterable[Any]) -> set[str]:
    found: set[str] = set()
    for source in sources:
        if isinstance(source, tuple):
            struct, values = source
            found.update(text for value in values for text in _within(struct, value, False))
        elif hasattr(source, "_pv_options"):
            struct, wire, _ = vars(source)[BINDING]
            if any(field.secret for field in struct.fields):
                found.update(_within(struct, wire, False), _within(struct, dump_object(struct, source, []), False))
                with suppress(RecursionError):
                    found.update(_leaves(list(assigned_secrets(source))))
        else:
            found.update(_leaves(source))
    return found


def _within(node: Node, value: Any, secret: bool) -> Iterator[str]:
    """Tolerates any shape, since stored state may have been written under another schema."""
    value = bare(unmarked(value))
    if isinstance(node, Struct) and isinstance(value, dict):
        for field in node.fields:
            if secret or field.secret:
                yield from _within(field.node, value.get(field.name), secret or field.sensitive or field.write_only)
    elif isinstance(node, Struct) and isinstance(value, list):  # The old SDK's list of one.
        for item in value:
            yield from _within(node, item, secret)
    elif isinstance(node, Collection) and isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _within(node.element, item, secret)
    elif isinstance(node, Tuple) and isinstance(value, list):
        for item_node, item in zip(node.items, value, strict=False):
            yield from _within(item_node, item, secret)
    elif secret:
        yield from _leaves(value)
        if isinstance(node, Scalar) and not node.literal and isinstance(value, str):
            try:
                yield from _leaves(node.load(value))
            except (ValueError, TypeError, ArithmeticError, UnknownError):
                return


def _leaves(value: Any) -> Iterator[str]:
    value = bare(unmarked(value))
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif isinstance(value, bytes):
        yield from (value.decode(errors="replace"), repr(value)[2:-1], value.hex())
    elif not (value is None or isinstance(value, bool | Unknown)):
        yield str(value)


def _escaped(text: str) -> set[str]:
    """As Python, JSON and SQL quote it."""
    python = {repr(text)[1:-1], ascii(text)[1:-1], repr(text.encode(errors="replace"))[2:-1], repr(text + '"')[1:-2]}
    return {text, *python, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1], text.replace("'", "''")}


def _spellings(secret: str) -> set[str]:
    """How a secret looks once it is quoted, twice over as in a request's body, or split into lines."""
    if not secret.strip():
        return set()
    raw = secret.encode(errors="replace")
    lines = {line.strip() for line in secret.splitlines() if len(line.strip()) >= _WORD}
    return {quote(raw), quote(raw, ""), quote_plus(raw), *lines}.union(*map(_escaped, _escaped(secret)))


class Mask:
    def __init__(self, secrets: Iterable[str]) -> None:
        self.spellings = {spelling for secret in secrets for spelling in _spellings(secret)}

    def __call__(self, text: str) -> str:
        return blank(text.encode(errors="replace").decode(), [self])


def blank(text: str, masks: Iterable[Mask]) -> str:
    present = {spelling for mask in masks for spelling in mask.spellings if spelling in text}
    if not present:
        return text
    patterns = [
        re.escape(spelling) if len(spelling) >= _WORD else rf"(?<!\w){re.escape(spelling)}(?!\w)"
        for spelling in sorted(present, key=len, reverse=True)
    ]
    return re.sub("|".join(patterns), MASK, text)
