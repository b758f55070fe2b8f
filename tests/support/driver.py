"""Plays core's part against the engine, with no server in between."""

import provisor as pv
from provisor.engine.configuration import validate
from provisor.engine.planning import plan
from provisor.engine.resources import apply, read
from provisor.engine.resources.importing import import_state
from provisor.engine.running.calls import Call
from provisor.engine.running.session import Session
from provisor.schema.tree import map_objects
from provisor.serve import start_task
from provisor.values.codec import to_msgpack


class Demo(pv.Provider):
    pass


class Stub(pv.Resource[Demo], abstract=True):
    """A resource whose handlers do nothing."""

    def create(self, ctx):
        pass

    def update(self, ctx, old):
        pass


def filled(struct, values):
    """A config as core sends it: what was left out is null."""
    return {
        field.name: map_objects(field, values.get(field.name, field.absent()), lambda s, _, item: filled(s, item))
        for field in struct.fields
    }


def mistakes(*components, provider=Demo, protocol=6):
    try:
        pv.Plugin(provider, components).catalog(protocol).everything()
    except pv.SchemaError as error:
        return error.problems
    return []


class Driver:
    """One resource instance. Values cross a real encoding each way, as they would to and from core."""

    def __init__(self, cls, protocol=6):
        self.resource = pv.Plugin(Demo, [cls]).catalog(protocol).everything()[-1]
        self.struct = self.resource.struct
        self.session = Session(start_task, protocol == 6)
        self.state, self.private = None, b""

    def _call(self):
        self.call = Call(self.session, self.private)
        return self.call

    def _wire(self, value):
        return self.struct.decode(to_msgpack(value))

    @property
    def diagnostics(self):
        return [f"{found.summary}: {found.detail}" for found in self.call.report()]

    @property
    def error(self):
        return "\n".join(f"{d.summary}: {d.detail}" for d in self.call.report() if not d.warning)

    def validate(self, **config):
        validate.validate(self._call(), self.resource, filled(self.struct, config))
        return [found.detail for found in self.call.report()]

    def plan_from(self, prior, config):
        config = config if config is None else self._wire(filled(self.struct, config))
        planned = plan.plan(self._call(), self.resource, config, prior)
        return planned._replace(state=self._wire(planned.state))

    def plan(self, **config):
        return self.plan_from(self.state, config)

    def apply_plan(self, config, planned):
        config = config if config is None else self._wire(filled(self.struct, config))
        self.state = self._wire(apply.apply(self._call(), self.resource, config, planned, self.state))
        self.private = self.call.private_bytes()
        return self.state

    def attempt(self, **config):
        planned = self.plan(**config)
        assert not self.error
        if planned.replace:
            self.apply_plan(None, None)
            planned = self.plan(**config)
        return self.apply_plan(config, planned.state)

    def apply(self, **config):
        state = self.attempt(**config)
        assert not self.error, self.error
        return state

    def read(self):
        self.state = self._wire(read.read(self._call(), self.resource, self.state))
        self.private = self.call.private_bytes()
        return self.state

    def import_(self, id):
        self.state = import_state(self._call(), self.resource, id, None)
        self.private = self.call.private_bytes()
        return self.state and self.read()
