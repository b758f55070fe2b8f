"""Plan hooks as authors write them: some supply a value, and some only look."""

from contextlib import suppress

import provisor as pv
from model.meanings import each, elements, supplied_by_hook
from model.spellings import from_python


def _supplied(part, parts, holder):
    source = next((other for other in parts if other.name == part.source), None)
    if source is None:
        return supplied_by_hook(None)
    if not pv.known(holder, source.name):
        return pv.UNKNOWN
    return supplied_by_hook(from_python(source.scalar, getattr(holder, source.name)))


def modifiers(part, parts):
    def supply(plan):
        if not plan.configured:
            plan.value = _supplied(part, parts, plan.parent)

    def observe(plan):
        if plan.known:
            repr(plan.value)
        repr(plan.prior)

    def replace(plan):
        if plan.creating or (plan.known and plan.value == plan.prior):
            return
        if part.replace == "always" or not plan.known or plan.value < plan.prior:
            plan.replace()

    hooks = {
        "modifier": supply,
        "observer": observe,
        "early observer": pv.before_children(observe),
        "replacer": replace,
    }
    return [hooks[part.hook]] if part.hook in hooks else []


def _supply_in_place(parts, planned, config):
    for part in parts:
        if part.hook == "modify_plan" and pv.known(config, part.name) and getattr(config, part.name) is None:
            setattr(planned, part.name, _supplied(part, parts, planned))
        elif part.parts and part.mode != "optional_computed" and pv.known(config, part.name):
            wrote = elements(part, getattr(config, part.name))
            for item, written in zip(elements(part, getattr(planned, part.name)), wrote, strict=True):
                _supply_in_place(part.parts, item, written)


def _built(part, written):
    """A new object with what was written. Raises if any of that is unknown."""
    values = {}
    for inner in (inner for inner in part.parts if inner.stored):
        value = getattr(written, inner.name)
        if value is not None:
            values[inner.name] = each(inner, value, lambda item, p=inner: _built(p, item)) if inner.parts else value
    return part.cls(**values)


def modify_plan(schema):
    """None if the schema has no use for one."""
    parts = schema.whole.parts

    def hook(self, ctx, old):
        if ctx.destroying:
            assert self == old
            return
        for part in parts if schema.rebuilds else ():
            with suppress(pv.UnknownError):
                if part.parts and (wrote := getattr(ctx.config, part.name)):
                    setattr(self, part.name, each(part, wrote, lambda item, p=part: _built(p, item)))
        repr(self)
        _supply_in_place(parts, self, ctx.config)

    return hook if schema.rebuilds or schema.whole.anywhere(lambda part: part.hook == "modify_plan") else None
