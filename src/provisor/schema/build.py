"""From a class to its `Struct`, gathering every mistake on the way."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias

from provisor.schema import checks
from provisor.schema.annotations import Resolver
from provisor.schema.declarations import Declaration, Spec, declarations
from provisor.schema.expressions import suggestion
from provisor.schema.objects import dump
from provisor.schema.tree import Field, Kind, Node, Scalar, Struct, parts
from provisor.values.unknown import Unknown

Setting: TypeAlias = Literal["configured", "computed", "write_only"]
"""Where a class is used. Everything inside a computed or a write-only field is so too."""

_COPIED = (
    *("description", "deprecated", "sensitive", "key", "identity", "replace", "volatile"),
    *("equal", "empty_is_null", "read_back", "inert", "min_items", "max_items"),
)


class SchemaError(Exception):
    """Mistakes in a provider's classes. Each names the class, the field and the fix."""

    def __init__(self, problems: Iterable[str]) -> None:
        self.problems = list(dict.fromkeys(problems))
        super().__init__("\n".join(self.problems))


def build_struct(
    cls: Any,
    setting: Setting = "configured",
    enclosing: tuple[type, ...] = (),
    concealed: bool = False,
    added: Mapping[str, Declaration] | None = None,
) -> Struct:
    """Raises SchemaError. A sound result is kept on the class. `added` are fields for this use of it alone."""
    cache_name = f"_pv_struct_{setting}_{concealed}_{bool(added)}"
    struct: Struct | None = cls.__dict__.get(cache_name)
    if struct is not None:
        return struct
    if cls in enclosing:
        raise ValueError(f"{cls.__name__} contains itself, which Terraform cannot express. Use pv.Json.")
    fields, problems = [], list(checks.class_problems(cls))
    for attr, declaration in {**declarations(cls), **(added or {})}.items():
        if declaration.spec.kind == "internal":
            continue
        try:
            field = _field(cls, attr, declaration, setting, (*enclosing, cls), concealed)
        except SchemaError as error:
            problems += error.problems
        except ValueError as error:
            problems.append(f"{cls.__name__}.{attr}: {error}")
        else:
            fields.append(field)
            problems += [f"{field.label}: {problem}" for problem in checks.field_problems(field)]
    problems += checks.duplicate_names(fields)
    if problems:
        raise SchemaError(problems)
    validators = _several(cls._pv_options.get("validators"))
    struct = Struct(cls.__name__, cls, fields, validators, clean_doc(cls.__dict__.get("__doc__")))
    struct.concealed = concealed
    setattr(cls, cache_name, struct)
    return struct


def clean_doc(doc: str | None) -> str:
    if not doc or "\n" not in doc:
        return (doc or "").strip()
    from inspect import cleandoc

    return cleandoc(doc)


def _several(value: Any) -> tuple[Any, ...]:
    """One item may stand for a list of one."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, list | tuple | set) else (value,)


def _field(
    cls: Any, attr: str, declared: Declaration, setting: Setting, enclosing: tuple[type, ...], concealed: bool
) -> Field:
    spec, options = declared.spec, declared.spec.options
    _check_keywords(spec)
    if attr in cls._pv_reserved:
        raise ValueError(f'provisor uses this name. Call the field {attr}_ and pass name="{attr}".')
    if declared.annotation is None:
        raise ValueError(f"the field has no type. Write {attr}: str = pv.{spec.kind}(...).")
    if {setting, spec.kind} in ({"write_only", "computed"}, {"write_only", "optional_computed"}):
        raise ValueError("write-only and computed fields cannot be inside one another. Move it out.")
    inner: Setting = setting
    if spec.kind in ("computed", "write_only"):
        inner = "computed" if spec.kind == "computed" else "write_only"
    concealed = concealed or inner == "write_only" or bool(options.get("sensitive"))
    resolver = Resolver(
        declared.owner,
        lambda nested: build_struct(nested, inner, enclosing, concealed),
        bool(options.get("ignore_case")),
    )
    node, nullable, extras = resolver.resolve(declared.annotation, not options.get("unordered"))
    kind = _kind(spec.kind, setting, nullable)
    nullable = nullable or (isinstance(node, Scalar) and node.admits_none)
    field = Field(cls.__name__, attr, options.get("name", attr), kind, node, nullable)
    field.declared = _kind(spec.kind, "configured", nullable)
    vars(field).update({name: options[name] for name in _COPIED if name in options})
    if inner == "write_only":
        field.write_only = True
        field.sensitive = options.get("sensitive", spec.kind == "write_only")
    if setting == "computed":
        field.replace, field.min_items, field.max_items = False, 0, 0
    else:
        field.validators = _several(options.get("validators")) + tuple(filter(checks.is_validator, extras))
    if field.node is field.nested and not field.nested.fields:
        field.empty_is_null = False  # Its presence is all that it says.
    if setting != "computed" or spec.kind == "computed":
        field.modifiers = _several(options.get("modifiers"))
    field.env = _several(options.get("env"))
    field.derived_from = _several(options.get("derived_from"))
    field.trigger = options.get("trigger") or None
    _set_default(field, options)
    checks.check_equivalence_keywords(field, options)
    return field


def _kind(declared: Any, setting: Setting, nullable: bool) -> Kind:
    if setting == "computed":
        return "computed"
    if declared == "write_only" or (declared == "block" and setting == "write_only"):
        return "optional" if nullable else "required"
    kind: Kind = declared
    return kind


def _check_keywords(spec: Spec) -> None:
    if not isinstance(spec.options.get("description", ""), str):
        raise ValueError("the first argument is the description. For a default, write default=....")
    for keyword in spec.options:
        if keyword == "description" or keyword in spec.allowed:
            continue
        if spec.kind == "block" and keyword in ("computed", "volatile", "derived_from", "default"):
            raise ValueError(checks.COMPUTED_BLOCK)
        hint = " Use pv.optional(default=...)." if keyword == "default" else suggestion(keyword, spec.allowed)
        raise ValueError(f"pv.{spec.kind}() does not take {keyword}=.{hint}")


def _set_default(field: Field, options: Mapping[str, Any]) -> None:
    default = options.get("default")
    if getattr(default, "__module__", None) == "provisor.api.fields":
        raise ValueError(f"call the specifier: pv.{default.__name__}().")  # type: ignore[union-attr]
    field.default_is_function = callable(default)
    try:
        value = default() if callable(default) else default
        field.default = dump(field.node, value)
        _check_scalars(field.node, field.default)
    except Exception as error:
        raise ValueError(f"the default does not fit the annotation: {error}.") from None


def _check_scalars(node: Node, value: Any) -> None:
    if value is not None and not isinstance(value, Unknown):
        if isinstance(node, Scalar):
            node.check(value)
        for _, inner, item, _ in parts(node, value):
            _check_scalars(inner, item)
