"""Write Terraform and OpenTofu providers in Python."""

from provisor.api.components import (
    Action,
    DataSource,
    Ephemeral,
    Found,
    ListResource,
    Provider,
    Resource,
    data_source,
)
from provisor.api.context import Context
from provisor.api.errors import Cancelled, Defer, Error, Gone, Timeout
from provisor.api.fields import block, computed, internal, optional, optional_computed, required, write_only
from provisor.api.functions import function
from provisor.api.migrations import Moved, move_from, upgrade, upgrade_identity
from provisor.api.modifiers import FieldPlan, before_children
from provisor.api.objects import Object, Set, as_dict, assign, known, text, typed
from provisor.api.rules import (
    at_least_one_of,
    at_least_sum_of,
    at_most_one_of,
    at_most_sum_of,
    conflicts_with,
    equal_to_sum_of,
    exactly_one_of,
    requires,
    together,
)
from provisor.api.strings import MacAddress
from provisor.api.validators import (
    Validator,
    all_of,
    any_of,
    at_least,
    at_most,
    between,
    each,
    each_key,
    length,
    matches,
    no_nulls,
    none_of,
    one_of,
    size,
    unique,
)
from provisor.schema.build import SchemaError
from provisor.schema.documents import Dynamic, Json
from provisor.schema.scalars import StringType
from provisor.serve import Plugin
from provisor.values.unknown import UNKNOWN, UnknownError

__all__ = [
    "UNKNOWN",
    "Action",
    "Cancelled",
    "Context",
    "DataSource",
    "Defer",
    "Dynamic",
    "Ephemeral",
    "Error",
    "FieldPlan",
    "Found",
    "Gone",
    "Json",
    "ListResource",
    "MacAddress",
    "Moved",
    "Object",
    "Plugin",
    "Provider",
    "Resource",
    "SchemaError",
    "Set",
    "StringType",
    "Timeout",
    "UnknownError",
    "Validator",
    "all_of",
    "any_of",
    "as_dict",
    "assign",
    "at_least",
    "at_least_one_of",
    "at_least_sum_of",
    "at_most",
    "at_most_one_of",
    "at_most_sum_of",
    "before_children",
    "between",
    "block",
    "computed",
    "conflicts_with",
    "data_source",
    "each",
    "each_key",
    "equal_to_sum_of",
    "exactly_one_of",
    "function",
    "internal",
    "known",
    "length",
    "matches",
    "move_from",
    "no_nulls",
    "none_of",
    "one_of",
    "optional",
    "optional_computed",
    "required",
    "requires",
    "size",
    "text",
    "together",
    "typed",
    "unique",
    "upgrade",
    "upgrade_identity",
    "write_only",
]
