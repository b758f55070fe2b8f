"""What a class body declares, before any annotation is evaluated."""

import sys
import threading
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from provisor.schema.objects import BINDING, read_field

_declaring = threading.RLock()


class Spec:
    """What a field specifier returns. Mistakes wait for the schema check, which can name the field."""

    __slots__ = ("allowed", "kind", "options")

    def __init__(self, kind: str, options: Mapping[str, Any], allowed: Collection[str] = ("default",)) -> None:
        self.kind, self.options, self.allowed = kind, options, allowed


class Accessor:
    """Stands in the class for a field. Python asks it only while the instance holds no value."""

    __slots__ = ("attr", "own", "spec")

    def __init__(self, attr: str, spec: Spec, own: bool = False) -> None:
        self.attr, self.spec = attr, spec
        self.own = own
        """Whether the class's own body gave the spec."""

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        if self.spec.kind == "internal":
            raise AttributeError(f"{type(instance).__name__}.{self.attr} has not been set")
        if BINDING in instance.__dict__:
            return read_field(instance, self.attr)
        from copy import deepcopy

        default = self.spec.options.get("default")
        if default is None:
            return None
        return instance.__dict__.setdefault(self.attr, default() if callable(default) else deepcopy(default))


class Declaration(NamedTuple):
    spec: Spec
    annotation: Any
    """None when the author wrote none."""
    owner: type
    """The class in whose module the annotation is evaluated."""


def own_annotations(cls: type) -> Mapping[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(cls, format=annotationlib.Format.FORWARDREF)
    annotations: Mapping[str, Any] = vars(cls).get("__annotations__", {})
    return annotations


def declarations(cls: Any) -> dict[str, Declaration]:
    """The fields of `cls` and its bases, internal ones included. The first call installs the accessors."""
    found: dict[str, Declaration] | None = cls.__dict__.get("_pv_declared")
    if found is None:
        with _declaring:
            found = cls._pv_declared = cls.__dict__.get("_pv_declared") or _declare(cls)
    return found


def _declare(cls: type) -> dict[str, Declaration]:
    annotated: dict[str, tuple[Any, type]] = {}
    for base in reversed(cls.__mro__):
        annotated |= {attr: (annotation, base) for attr, annotation in own_annotations(base).items()}
        annotated |= {a: (None, base) for a, v in vars(base).items() if isinstance(v, Spec) and a not in annotated}
    found = {
        attr: Declaration(_spec(cls, attr), annotation, owner)
        for attr, (annotation, owner) in annotated.items()
        if _is_field(cls, attr, annotation)
    }
    for attr, declaration in found.items():
        setattr(cls, attr, Accessor(attr, declaration.spec, attr in vars(cls)))
    return found


def _is_field(cls: type, attr: str, annotation: Any) -> bool:
    if isinstance(getattr(cls, attr, None), Spec | Accessor):
        return True
    return not attr.startswith("_") and "ClassVar" not in str(annotation).partition("[")[0]


def _spec(cls: type, attr: str) -> Spec:
    for value in (vars(base)[attr] for base in cls.__mro__ if attr in vars(base)):
        if not isinstance(value, Accessor):
            return value if isinstance(value, Spec) else Spec("optional", {"default": value})
        if value.own:
            return value.spec
    return Spec("required", {})
