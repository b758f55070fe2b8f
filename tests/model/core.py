"""Plays Terraform's part for one resource, over the protocol's own messages."""

from base64 import b64encode

import provisor as pv
from model.core_rules import fits, same, valid
from model.meanings import each
from model.oracles import Judge
from model.spellings import first_view
from provisor.protocol.rpcs import messages_of, method_path
from provisor.values.codec import to_json, to_msgpack

_HALF_UPDATED_BY_0_1 = b'{"provisor": "%s"}' % b64encode(b'{"version": 1, "stale": true}')


class Demo(pv.Provider):
    pass


def _sorted(parts, value):
    """As core holds it: a set's order has nothing to do with the config's."""

    def one(part, item):
        if item is pv.UNKNOWN:
            return item
        if part.parts:
            item = each(part, item, lambda inner: inner if inner is pv.UNKNOWN else _sorted(part.parts, inner))
        return sorted(item, key=lambda inner: repr(inner)[::-1]) if part.shape == "set" and item else item

    return value and {part.name: one(part, value[part.name]) for part in parts}


def _without(parts, state, role):
    """State as a release stored it that did not have these fields yet."""
    return {
        part.name: each(part, state[part.name], lambda item, p=part: _without(p.parts, item, role) if p.parts else item)
        for part in parts
        if part.role != role
    }


class Core:
    def __init__(self, history):
        self.judge, self.protocol = Judge(history), history.schema.protocol
        self.whole, self.parts = history.schema.whole, history.schema.whole.parts
        plugin = pv.Plugin(Demo, [self.judge.api.resource])
        self.decode = plugin.catalog(self.protocol).get("resource", "demo_thing").struct.decode
        self.start_process = plugin._services(self.protocol)
        self.state, self.private, self.tainted = None, b"", False

    def call(self, rpc, may_fail=False, **fields):
        request, response = messages_of(rpc)
        for name in fields.keys() & {"config", "prior_state", "planned_state", "current_state"}:
            fields[name] = {"msgpack": to_msgpack(_sorted(self.parts, fields[name]))}
        sent = request(type_name="demo_thing", **fields).SerializeToString()
        answer = self.process.handle(method_path(rpc, self.protocol).encode(), sent)
        answer = response.FromString(answer(bool) if callable(answer) else answer)
        self.errors = [f"{found.summary}: {found.detail}" for found in answer.diagnostics if found.severity == 1]
        assert not self.errors or (may_fail and len(self.errors) == 1 and "Failure" in self.errors[0]), self.errors
        return answer

    def keep(self, answer):
        self.state, self.private = self.decode(answer.state.msgpack), answer.private

    def load(self, stored):
        self.state = self.decode(
            self.call("UpgradeResourceState", raw={"json": to_json(stored)}).upgraded_state.msgpack
        )

    def refresh(self):
        self.keep(self.call("ReadResource", current_state=self.state, private=self.private))

    def plan(self, config, prior):
        answer = self.call("PlanResourceChange", config=config, prior_state=prior, private=self.private * bool(prior))
        planned = self.decode(answer.state.msgpack)
        assert valid(self.parts, config, planned, prior), "the plan is invalid"
        names = [path.steps[0].attribute_name for path in answer.requires_replace]
        parts = [part for part in self.parts if part.name in names]
        # Core drops a path whose value is known and has not changed.
        replace = any(not fits(part, prior[part.name], planned[part.name]) for part in parts)
        return planned, answer.private, replace

    def prepare(self, step):
        self.process = self.start_process()
        if step.event == "import":
            self.keep(self.call("ImportResourceState", id=self.state["id"]).imported_resources[0])
        elif step.event == "upgrade":
            self.private = self.judge.rng.choice([b"", b'{"schema_version":"0"}', _HALF_UPDATED_BY_0_1])
            self.load(_without(self.parts, self.state, self.judge.rng.choice(["etag", "digest", "nothing"])))

    def apply(self, config, early, refresh):
        """One plan and its apply. Says whether the plan held any change."""
        if refresh and self.state is not None:
            self.refresh()
        for written in (early, config):
            self.call(
                "ValidateResourceConfig", config=written, client_capabilities={"write_only_attributes_allowed": True}
            )
        prior = None if self.tainted else self.state
        first, _, replace = self.plan(early, prior)
        if prior is not None and same(self.whole, first, prior):
            return False
        if replace:
            first, prior = self.plan(early, None)[0], None
        elif prior is not None:
            self.judge.check_first_plan(first)
        self.process = self.start_process()
        if prior is None and self.state is not None:
            self.keep(self.call("ApplyResourceChange", prior_state=self.state, private=self.private))
        final, private, replace = self.plan(config, prior)
        assert fits(self.whole, first, final) and not replace, "the second plan does not fit the first"
        if prior is not None:
            self.judge.check_unknowns(final)
            if same(self.whole, final, prior):
                return False
        change = {"config": config, "planned_state": final, "prior_state": prior, "private": private}
        self.keep(self.call("ApplyResourceChange", may_fail=self.judge.api.fails, **change))
        self.tainted = bool(self.errors) and prior is None
        assert self.errors or fits(self.whole, final, self.state), "the result does not fit the plan"
        return True

    def step(self, step):
        config, early = self.judge.begin(step)
        self.prepare(step)
        planned_anything = self.apply(config, first_view(early), step.refresh)
        if self.errors:
            self.process = self.start_process()
            planned_anything = self.apply(config, config, step.refresh)
        self.judge.api.fails = False
        self.judge.applied(self.state, planned_anything)
        self.check_settled(config, step)

    def check_settled(self, config, step):
        """Nothing of this is stored, as after a `terraform plan`."""
        state, private, just_applied = self.state, self.private, self.judge.calls and step.event != "failure"
        # Look-alikes in a set may trade spellings, which only a process that has refreshed can plan away.
        exact = not self.whole.anywhere(
            lambda part: (
                part.shape == "set" and any(p.anywhere(lambda q: q.mode == "optional_computed") for p in part.parts)
            )
        )
        for refresh in (False, True) if just_applied and exact else (True,):
            self.process = self.start_process()
            if refresh:
                self.refresh()
                assert not just_applied or same(self.whole, self.state, state), "a refresh found drift"
            planned, _, replace = self.plan(config, self.state)
            assert not replace and same(self.whole, planned, self.state), "the next plan is not empty"
        self.state, self.private = state, private

    def destroy(self):
        answer = self.call("PlanResourceChange", prior_state=self.state, private=self.private)
        self.keep(self.call("ApplyResourceChange", prior_state=self.state, private=answer.private))
        assert self.state is None and self.judge.api.object is None, "the object was not destroyed"


def run(history):
    core = Core(history)
    for step in history.steps:
        core.step(step)
    core.destroy()
