"""The ways in which a port's schema can differ from the original."""

import json
import re
from enum import Enum
from typing import NamedTuple

Place = tuple[str, ...]
"""A kind, a name and the fields on the way down, such as `("resource", "acme_server", "disk", "size")`."""


class Reason(Enum):
    COMPUTED_BLOCK = (
        "Blocks with nothing to write in them became computed attributes. State and references stay the same; "
        "a configuration must no longer write the empty block."
    )
    MAP_BLOCK = "Blocks with labels, and the blocks inside them, became nested attributes. Write them with `=`."
    GROUP_BLOCK = "Group blocks became single blocks, which are null when they are left out."
    RENAMED = "These names are reserved or are not valid in provisor. Configurations and state need the new ones."
    DYNAMIC = (
        "A collection cannot hold dynamic values. An attribute became dynamic as a whole or, inside repeated "
        "objects, a JSON string. State needs an upgrade."
    )
    OPTIONAL_KEYS = "Object types lost their optional attributes. A configuration must write each, if only as null."
    FLAGS = (
        "Attributes take after what holds them: all is computed in a computed attribute and write-only in a "
        "write-only one, and only some kinds of component can have either."
    )
    METADATA = "Only resources have a schema version, and a provider cannot be deprecated."
    IDENTITY = (
        "An identity is made of the resource's own attributes, so these lost the others, or became `id`. Stored "
        "identities are upgraded; an `import` block with `identity` must name the attributes that are left."
    )
    IMPORT_FLAG = "An identity attribute is optional for import exactly when the attribute itself is optional."
    LEFT_OUT = "These cannot be served and were left out. A list resource needs a resource with an identity."


class Change(NamedTuple):
    reason: Reason
    place: Place
    renamed: str | None = None
    """What the last part of `place` is now called."""

    @property
    def places(self) -> list[str]:
        """Where the served schema differs because of it, as `schema_differences` says it."""
        moved = [] if self.renamed is None else [(*self.place[:-1], self.renamed)]
        return [show_place(place) for place in (self.place, *moved)]


def show_place(place: Place) -> str:
    """Such as `resource acme_server.disk.size`. An odd name is quoted, so that it cannot pass for anything else."""
    kind, *names = (name if re.fullmatch(r"[\w -]*", name, re.ASCII) else json.dumps(name) for name in place)
    return f"{kind} {'.'.join(filter(None, names))}".strip()
