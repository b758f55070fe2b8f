"""Calls a provider function."""

from time import perf_counter

from provisor.api.errors import Error
from provisor.engine.compare.settling import storable_value
from provisor.engine.components.functions import Function
from provisor.engine.configuration.validate import validate_config
from provisor.engine.running.calls import Call
from provisor.schema.defaults import filled
from provisor.schema.documents import DynamicValue, GivenTypes
from provisor.schema.expressions import Scope
from provisor.schema.objects import dump, load
from provisor.schema.tree import Field
from provisor.values.types import Value

_QUICK_SECONDS = 0.0005


def call_function(call: Call, function: Function, arguments: list[Value]) -> Value:
    struct, count = function.struct, len(function.parameters)
    values = arguments if function.variadic is None else [*arguments[:count], arguments[count:]]
    config = dict(zip(struct.by_name, values, strict=True))
    validate_config(call, struct, config)
    if call.failed:
        return None
    scope = Scope(struct, filled(struct, config, lambda field: field.default))
    with call.guard(struct.label, scope):
        loaded = [load(field.node, scope.value[field.name]) for field in struct.fields]
        dynamic = isinstance(function.returns.node, DynamicValue)
        given = GivenTypes(struct.type, config, dict(zip(struct.by_name, loaded, strict=True))) if dynamic else None
        if function.variadic is not None:
            loaded += loaded.pop()
        function.quick, started = False, perf_counter()
        value = call.invoke(function.target, *loaded)
        function.quick = perf_counter() - started < _QUICK_SECONDS and not call.asynchronous
        return _returned(function.returns, value if given is None else given.restore(value))
    return None


def _returned(returns: Field, value: object) -> Value:
    try:
        wire = dump(returns.node, value, returns.nullable or getattr(returns.node, "admits_none", False))
    except ValueError as error:
        raise Error(f"{returns.label.partition('.')[0]} returned a wrong value", f"{error}.") from None
    return storable_value(returns, wire)
