"""Text from a schema as Python source, in which it can be nothing but text."""

import re
import textwrap

from provisor.tools.templating import LINE_LENGTH

_PIECE = 96
"""The room for a piece of a string in the deepest place where one goes."""


def string(text: str) -> str:
    """Adjacent literals, which the formatter puts on a line each if they do not fit on one."""
    pieces = [""]
    for word in re.findall(r"\S+ ?|\s", text):
        # No character is wider on screen than it is long in UTF-8.
        if pieces[-1] and len(repr(pieces[-1] + word).encode()) > _PIECE:
            pieces.append("")
        pieces[-1] += word
    return " ".join(map(repr, pieces))


def docstring(text: str, indent: str = "    ") -> list[str]:
    """Its lines, with `indent`; none for no text."""
    escaped = "".join(c if c == "\n" or (c.isprintable() and c != "\\") else _escape(c) for c in text.strip())
    escaped = re.sub(r'"(?=""|"?\Z)', r"\"", escaped)
    room = LINE_LENGTH - len(indent) - len('"""' * 2) - 1
    lines = [line for paragraph in escaped.splitlines() for line in _wrapped(paragraph, room)]
    if len(lines) <= 1:
        return [f'{indent}"""{line}"""' for line in lines]
    return [f"{indent}{line}".rstrip() for line in (f'"""{lines[0]}', *lines[1:], '"""')]


def _escape(character: str) -> str:
    return " " if character.isspace() else character.encode("unicode_escape").decode()


def _wrapped(paragraph: str, room: int) -> list[str]:
    width = room // 2 if max(paragraph, default="") >= "\u2e80" else room  # From there on, characters are wide.
    return textwrap.wrap(paragraph, width, break_long_words=False, break_on_hyphens=False) or [""]
