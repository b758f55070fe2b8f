"""Tells the author what a port changed, and what no schema can say."""

from collections.abc import Iterator, Sequence

from provisor.tools.porting.changes import Change, Reason
from provisor.tools.porting.model import Provider

_UNKNOWABLE = (
    "Handlers: each fails until you write it. Add `configure` to the provider class to make its API client.",
    "Replacement: no field has `replace=True`, so every change plans as an update.",
    "Defaults: an argument that is left out is None or keeps its last value. Add `default=` and `env=`.",
    "Computed values: each stays the same across updates unless you mark it `volatile` or `derived_from`.",
    "Validation: only types and counts of blocks are checked. Add `validators=`.",
    "Types: numbers are `Decimal`, and timestamps and JSON are `str`. Narrow them to `int`, `datetime` or `pv.Json`.",
    "Import: mark the id with `identity=True` or write `import_id`, in the format that users know.",
    "Old state: a class with `version=` reads earlier versions only once it has `@pv.upgrade` methods.",
    "Time limits: a `timeouts` block has no effect until you swap it for the class keyword `timeouts=`.",
    "Write-only fields: give each a `trigger=`.",
)


def report(provider: Provider, changes: Sequence[Change], limit: int | None = None) -> str:
    """Markdown that reads well in a terminal too. It names at most `limit` places for each kind of change."""
    sections = [
        f"# Port of {provider.source}",
        ", ".join(f"{count} {kind}{'s' * (count != 1)}" for kind, count in provider.counts.items()) or "No types",
        "## What was changed",
        *(_changes(changes, limit) if changes else ["Nothing."]),
        "## What a schema does not say",
        "\n".join(f"- {item}" for item in _UNKNOWABLE),
    ]
    return "\n\n".join(sections) + "\n"


def _changes(changes: Sequence[Change], limit: int | None) -> Iterator[str]:
    for reason in Reason:
        lines = [f"- `{'` is now `'.join(change.places)}`" for change in changes if change.reason is reason]
        if limit is not None and len(lines) > limit:
            lines[limit:] = [f"- and {len(lines) - limit} more, in PORTING.md"]
        if lines:
            yield reason.value
            yield "\n".join(lines)
