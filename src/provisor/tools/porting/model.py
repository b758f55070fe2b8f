"""A provider's schema in Terraform's terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from provisor.values.types import Type, object_type

Kind: TypeAlias = Literal["required", "optional", "optional_computed", "computed", "block"]

SECTIONS = {
    "resource_schemas": "resource",
    "data_source_schemas": "data source",
    "ephemeral_resource_schemas": "ephemeral resource",
    "list_resource_schemas": "list resource",
    "action_schemas": "action",
}
"""The parts of a schema document that hold components, with the kind of each."""

IDENTITIES, FUNCTIONS = "resource_identity_schemas", "functions"


@dataclass(frozen=True)
class Nested:
    """The objects of a block or of a nested attribute."""

    mode: str
    """single, group, list, set or map."""
    fields: tuple[Field, ...]
    min_items: int = 0
    max_items: int = 0

    @property
    def repeats(self) -> bool:
        return self.mode in ("list", "set", "map")


@dataclass(frozen=True)
class Field:
    """An attribute or a block."""

    name: str
    kind: Kind
    shape: Type | Nested
    description: str = ""
    deprecated: str | bool = False
    sensitive: bool = False
    write_only: bool = False
    has_optional_keys: bool = False
    """Whether an object in its type has attributes that may be left out."""

    @property
    def children(self) -> tuple[Field, ...]:
        return self.shape.fields if isinstance(self.shape, Nested) else ()

    @property
    def type(self) -> Type:
        if isinstance(self.shape, Type):
            return self.shape
        element = object_type({child.name: child.type for child in self.children})
        return Type(self.shape.mode, (element,)) if self.shape.repeats else element


@dataclass(frozen=True)
class Identity:
    version: int
    attributes: Mapping[str, Field]
    """Each is required or optional, for an import."""
    narrowed: bool = False
    """Whether identities of earlier versions hold other attributes."""


@dataclass(frozen=True)
class Component:
    kind: str
    name: str
    fields: tuple[Field, ...]
    description: str = ""
    deprecated: str | bool = False
    version: int = 0
    identity: Identity | None = None


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[Field, ...]
    """Those that admit null are optional."""
    variadic: bool
    """Whether the last parameter repeats."""
    returns: Type
    description: str = ""
    deprecated: str = ""


@dataclass(frozen=True)
class Provider:
    source: str
    configuration: Component
    components: tuple[Component, ...]
    functions: tuple[Function, ...]
    unsupported: tuple[str, ...] = ()
    """The parts of the document that hold anything else."""

    @property
    def name(self) -> str:
        return self.source.rpartition("/")[2]

    @property
    def counts(self) -> Counter[str]:
        """How many there are of each kind."""
        return Counter(component.kind for component in self.components) + Counter(function=len(self.functions))
