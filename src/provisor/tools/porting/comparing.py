"""Where two providers' schemas differ. It reads the JSON itself, so that it can catch a mistake in `reading`."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from provisor.tools.porting.changes import Place, show_place
from provisor.tools.porting.model import FUNCTIONS, IDENTITIES, SECTIONS

_KINDS = {**SECTIONS, IDENTITIES: "identity", FUNCTIONS: "function"}
_WRAPPERS = ("block", "nested_type")
_MEMBERS = ("attributes", "block_types")


class _Node(NamedTuple):
    traits: dict[str, Any]
    members: dict[str, Any]


def schema_differences(one: Mapping[str, Any], other: Mapping[str, Any], descriptions: bool = True) -> list[str]:
    """The places where two documents from `providers schema -json`, of one provider each, differ.

    The spacing and markup of text never count. Without `descriptions`, no text does.
    """
    ours, theirs = _components(one), _components(other)
    return [
        show_place(found)
        for place in sorted(ours.keys() | theirs.keys())
        for found in _differences(place, ours.get(place), theirs.get(place), descriptions and place[0] != "identity")
    ]


def function_text(summary: str, description: str) -> str:
    """A function's two texts as one docstring, whose first line provisor serves as the summary."""
    repeated = " ".join(description.split()).startswith(" ".join(summary.split()))
    return description if repeated else f"{summary}\n\n{description}"


def _components(document: Mapping[str, Any]) -> dict[Place, Any]:
    (schema,) = document["provider_schemas"].values()
    found: dict[Place, Any] = {("provider", ""): schema.get("provider", {})}
    for section, content in schema.items():
        if section in _KINDS:
            found |= {(_KINDS[section], name): component for name, component in content.items()}
        elif section != "provider" and content:
            found[(section,)] = content
    return found


def _differences(place: Place, one: Any, other: Any, descriptions: bool) -> Iterator[Place]:
    if one is None or other is None:
        yield place
        return
    ours, theirs = _node(one, descriptions), _node(other, descriptions)
    if ours.traits != theirs.traits:
        yield place
        if place[0] == "identity" or "type" in ours.traits or "type" in theirs.traits:
            return  # All that is inside follows from this difference.
    for name in sorted(ours.members.keys() | theirs.members.keys()):
        yield from _differences((*place, name), ours.members.get(name), theirs.members.get(name), descriptions)


def _node(entry: Mapping[str, Any], descriptions: bool) -> _Node:
    traits = dict(entry)
    for wrapper in _WRAPPERS:
        traits |= traits.pop(wrapper, {})
    members = {name: member for key in _MEMBERS for name, member in traits.pop(key, {}).items()}
    parameters = [*traits.pop("parameters", ()), traits.pop("variadic_parameter", None)]
    members |= {p["name"]: {**p, "position": (at, p is parameters[-1])} for at, p in enumerate(parameters) if p}
    traits.pop("description_kind", None)
    text = function_text(traits.pop("summary", ""), traits.pop("description", ""))
    advice = traits.pop("deprecation_message", "")
    traits["deprecated"] = bool(advice or traits.get("deprecated"))
    traits["text"] = descriptions and f"{text} {advice}".split()
    return _Node({key: value for key, value in traits.items() if value}, members)
