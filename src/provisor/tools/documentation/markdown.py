"""Puts text into a Markdown page so that it cannot reach beyond its own place."""

import json
import re
from textwrap import dedent

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_CODE_BLOCK = re.compile(
    r"^ {0,3}(?P<fence>`{3,}|~{3,}) *(?P<language>[\w+-]*) *\n(?P<fenced>(?:.*\n)*?) {0,3}(?P=fence) *$"
    r"|(?<=\n\n)(?P<indented> {4,}\S.*(?:\n+ {4,}\S.*)*)",
    re.MULTILINE,
)
_KEPT_OR_UNSAFE = re.compile(
    r"""
    (?P<kept>
        \\[!-/:-@\[-`{-~]                                # an escape
      | (?P<ticks>`++).*?[^`](?P=ticks)(?!`)            # a code span
      | <https?://[^\s<>`]+>                            # an autolink
      | \]\((?:[^\s`<()\\]|\(\w*\))*(?:\ "[^"`<]*")?\)  # a link's target
    )
    | `+ | < | \](?=[:(]) | \\$
    """,
    re.VERBOSE,
)
_PAGE_STRUCTURE = re.compile(r"^((?:[\s>]|[-+*]\s|\d+[.)]\s)*?)(#|~~~|[-=_*][-=_*\s]*$)")
_PUNCTUATION = re.compile(r"[\\`*\[\]<&~|#]|(?<![^\W_])_|_(?![^\W_])")


def _clean(text: str) -> str:
    return _CONTROLS.sub(" ", text.replace("\r\n", "\n").replace("\r", "\n"))


def _one_line(text: str) -> str:
    return " ".join(_clean(text).split())


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def plain(text: str) -> str:
    """Text that is not Markdown, such as a regular expression, shown as it is."""
    return _PUNCTUATION.sub(r"\\\g<0>", _one_line(text))


def code(text: str) -> str:
    text = _clean(text).replace("\n", " ")
    ticks, padding = "`" * (_longest_ticks(text) + 1), " " * ("`" in text)
    return f"{ticks}{padding}{text}{padding}{ticks}"


def code_block(text: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_ticks(text) + 1)
    body = text.rstrip().lstrip("\n")
    return f"{fence}{language}\n{body}\n{fence}"


def inline(markdown: str) -> str:
    """An author's Markdown as part of a line. Code, links and emphasis work; HTML is shown as text."""
    return _without_html(_one_line(markdown))


def prose(markdown: str) -> str:
    """Like `inline`, with paragraphs, lists and code blocks. Headings and rules are shown as text."""
    markdown = _clean(markdown).expandtabs(4).strip()
    pieces, position = [], 0
    for found in _CODE_BLOCK.finditer(markdown):
        block = code_block(dedent(found["fenced"] or found["indented"] or ""), found["language"] or "")
        pieces += [_paragraphs(markdown[position : found.start()]), block]
        position = found.end()
    return "\n\n".join(filter(None, [*pieces, _paragraphs(markdown[position:])]))


def _paragraphs(markdown: str) -> str:
    lines = (_without_html(line.rstrip()) for line in markdown.strip().split("\n"))
    return "\n".join(_PAGE_STRUCTURE.sub(r"\1\\\2", line) for line in lines)


def _without_html(line: str) -> str:
    """Also disarms what would affect other text: an open code span, and a link's definition."""
    return _KEPT_OR_UNSAFE.sub(lambda found: found["kept"] or "".join(f"\\{mark}" for mark in found[0]), line)


def yaml_string(text: str) -> str:
    # Some readers end the front matter at the first three dashes, wherever they are.
    return json.dumps(_one_line(text), ensure_ascii=False).replace("---", "--\\u002d")
