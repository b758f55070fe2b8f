"""From a type annotation to a schema node."""

import sys
import typing
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, ForwardRef, Literal, NamedTuple, get_args, get_origin

from provisor.schema.declarations import own_annotations
from provisor.schema.scalars import PRIMITIVES, TEXT, CaselessText, Choice, Parsed, StringType
from provisor.schema.tree import Collection, Field, Node, Scalar, Struct, Tuple
from provisor.values.types import STRING, holds_dynamic

_SUPPORTED = (
    "Use str, bool, int, float, Decimal, list[T], set[T], dict[str, T], tuple[A, B], Literal, an Enum, "
    "a pv.Object, a TypedDict, pv.Json or pv.Dynamic; wrap your own type as "
    "Annotated[T, pv.StringType(parse=...)]; or keep it out of the schema with pv.internal()."
)
_SEQUENCES: dict[Any, str] = {list: "list", Sequence: "list", set: "set", frozenset: "set"}


class Resolved(NamedTuple):
    node: Node
    nullable: bool
    extras: tuple[Any, ...] = ()
    """What else the outermost `Annotated` holds."""


class Resolver:
    """Resolves the annotations that `owner`, a class or a function, wrote. Raises ValueError."""

    def __init__(self, owner: Any, struct_of: Callable[[type], Struct], ignore_case: bool = False) -> None:
        self.owner, self.struct_of = owner, struct_of
        self.text = CaselessText(STRING) if ignore_case else TEXT
        self.open_dicts: tuple[type, ...] = ()

    def resolve(self, annotation: Any, ordered: bool = True) -> Resolved:
        annotation = self._evaluate(annotation)
        origin, args = get_origin(annotation), get_args(annotation)
        if origin in (UnionType, typing.Union):
            return self._union([self._evaluate(arg) for arg in args], ordered)
        if origin in (typing.Required, typing.NotRequired):
            return self.resolve(args[0], ordered)
        if origin is Annotated:
            return self._annotated(args[0], args[1:], ordered)
        if origin is Literal:
            return Resolved(self._choice({arg: arg for arg in args if arg is not None}, None), None in args)
        return Resolved(self._generic(origin, args, ordered) if origin else self._class(annotation), False)

    def _evaluate(self, annotation: Any) -> Any:
        if isinstance(annotation, ForwardRef):
            annotation = annotation.__forward_arg__
        if hasattr(annotation, "__supertype__"):  # NewType
            return self._evaluate(annotation.__supertype__)
        if type(annotation).__name__ == "TypeAliasType":
            return self._evaluate(annotation.__value__)
        if not isinstance(annotation, str):
            return annotation
        nearby = getattr(self.owner, "_pv_nearby", None) or {}
        inner_classes = {name: value for name, value in vars(self.owner).items() if isinstance(value, type)}
        try:
            scope = vars(sys.modules[self.owner.__module__])
            return self._evaluate(eval(_compiled(annotation), scope, {**nearby, **inner_classes}))
        except Exception as error:
            raise ValueError(
                f"the annotation {annotation!r} cannot be evaluated ({error}). "
                "Import its names at run time, not only under TYPE_CHECKING."
            ) from None

    def _union(self, members: list[Any], ordered: bool) -> Resolved:
        options = [member for member in members if member not in (None, NoneType)]
        if len(options) == 1:
            return self.resolve(options[0], ordered)._replace(nullable=True)
        if all(getattr(option, "__module__", "") == "ipaddress" for option in options):
            from provisor.schema.formats import ip_scalar

            return Resolved(ip_scalar(*options), len(options) < len(members))
        raise ValueError("Terraform has no unions. Use one type (with | None if it may be null) or pv.Dynamic.")

    def _annotated(self, base: Any, extras: tuple[Any, ...], ordered: bool) -> Resolved:
        rest = tuple(extra for extra in extras if not isinstance(extra, Scalar | StringType))
        for extra in extras:
            if isinstance(extra, Scalar):
                return Resolved(extra, False, rest)
            if isinstance(extra, StringType):
                members = get_args(base) if get_origin(base) in (UnionType, typing.Union) else (base,)
                origins = (get_origin(member) or member for member in members)
                scalar = Parsed(extra, *(m for m in origins if isinstance(m, type) and m not in (NoneType, Any)))
                scalar.mutable = scalar.classes != (str,)
                return Resolved(scalar, NoneType in members, rest)
        inner = self.resolve(base, ordered)
        return inner._replace(extras=inner.extras + rest)

    def _choice(self, members: Mapping[Any, Any], enum: type[Enum] | None) -> Scalar:
        types = {type(value) for value in members}
        if len(types) != 1 or not types <= PRIMITIVES.keys():
            raise ValueError("the choices must be all strings, all whole numbers or all bools.")
        return Choice(self._primitive(types.pop()), members, enum)

    def _primitive(self, cls: type) -> Scalar:
        return self.text if cls is str else PRIMITIVES[cls]

    def _generic(self, origin: Any, args: tuple[Any, ...], ordered: bool) -> Node:
        if origin is tuple and args[-1:] != (...,):
            return Tuple([self.resolve(arg) for arg in args])
        if origin in (dict, Mapping) and len(args) == 2:
            if self._evaluate(args[0]) is not str:
                raise ValueError("a map's keys are strings. Write dict[str, T].")
            return self._collection("map", args[1], dict, True)
        if args and (origin is tuple or origin in _SEQUENCES or hasattr(origin, "_pv_set")):
            kind = "list" if origin is tuple else _SEQUENCES.get(origin, "set")
            factory = list if origin is Sequence else origin
            return self._collection(kind, args[0], factory, ordered and kind == "list")
        raise ValueError(f"{getattr(origin, '__name__', origin)}[...] is not a supported type. {_SUPPORTED}")

    def _collection(self, kind: str, annotation: Any, factory: Any, ordered: bool) -> Collection:
        element, nullable, extras = self.resolve(annotation)
        if holds_dynamic(element.type):
            raise ValueError(
                f"pv.Dynamic cannot be inside a {kind}, whose elements must all have one type. "
                "Make the whole field pv.Dynamic, or use pv.Json for the part that varies."
            )
        if factory in (set, frozenset) and not _hashable(element):
            raise ValueError("a Python set cannot hold these elements. Write pv.Set[...] instead of set[...].")
        return Collection(kind, element, nullable, factory, ordered, tuple(filter(callable, extras)))

    def _class(self, cls: Any) -> Node:
        if not isinstance(cls, type) or cls is Any:
            raise ValueError(f"{cls} is not a supported type. {_SUPPORTED}")
        if cls in PRIMITIVES:
            return self._primitive(cls)
        if hasattr(cls, "_pv_options"):
            return self.struct_of(cls)
        if issubclass(cls, Enum):
            return self._choice({member.value: member for member in cls}, cls)
        if issubclass(cls, dict) and hasattr(cls, "__required_keys__"):
            return self._typed_dict(cls)
        if cls in (list, set, frozenset, dict, tuple) or hasattr(cls, "_pv_set"):
            example = "dict[str, str]" if cls is dict else f"{cls.__name__}[str]"
            raise ValueError(f"{cls.__name__} needs its element type, as in {example}.")
        from provisor.schema.formats import standard_scalar

        scalar = standard_scalar(cls)
        if scalar is None:
            raise ValueError(f"{cls.__name__} is not a supported type. {_SUPPORTED}")
        return scalar

    def _typed_dict(self, cls: Any) -> Struct:
        if cls in self.open_dicts:
            raise ValueError(f"{cls.__name__} contains itself, which Terraform cannot express. Use pv.Json.")
        inner = Resolver(cls, self.struct_of)
        inner.text, inner.open_dicts = self.text, (*self.open_dicts, cls)
        fields = []
        for key, annotation in (own_annotations(cls) or cls.__annotations__).items():
            node, nullable, extras = inner.resolve(annotation)
            optional = key in cls.__optional_keys__ or get_origin(inner._evaluate(annotation)) is typing.NotRequired
            field = Field(cls.__name__, key, key, "optional" if optional else "required", node, nullable or optional)
            field.empty_is_null, field.validators = False, tuple(filter(callable, extras))
            fields.append(field)
        return Struct(cls.__name__, None, fields)


@cache
def _compiled(annotation: str) -> Any:
    return compile(annotation, "<annotation>", "eval")


def _hashable(node: Node) -> bool:
    if isinstance(node, Collection):
        return node.factory in (tuple, frozenset) and _hashable(node.element)
    if isinstance(node, Tuple):
        return all(map(_hashable, node.items))
    return isinstance(node, Scalar) and node.hashable
