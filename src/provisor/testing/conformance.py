"""One call that takes a resource through everything that Terraform expects of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from provisor.testing.workspace import Config, Workspace

Arguments = str | Mapping[str, Any]
"""The inside of a resource block: HCL text, or a dict."""


def check_resource(
    workspace: Workspace,
    resource_type: str,
    examples: Sequence[Arguments],
    *,
    setup: str = "",
    import_id: str | None = None,
    import_ignore: Iterable[str] = (),
    shared: bool = False,
    remote: bool = True,
) -> None:
    """Creates the first example, changes it into each other one, and fails naming every fault found.

    `setup` is HCL that the examples need, such as the provider block. `import_id` is a format string over
    the attributes, for a resource with `import_id`. `shared` says that two resources may manage one
    remote object, as when `create` only sets something. `remote=False` says that there is no such object,
    though the resource has a `read`.
    """
    __tracebackhide__ = True
    if not examples or isinstance(examples, str | Mapping):
        raise ValueError('Give a list of at least one example, such as [{"name": "a"}, {"name": "b"}].')
    check = _Check(workspace, resource_type, setup, import_id, set(import_ignore))
    updates = enumerate(examples[1:], 2)
    applied = check.creates(examples[0]) and all(check.updates(example, number) for number, example in updates)
    if applied and remote and "read" in check.resource.handlers:
        if not shared:
            check.refuses_a_taken_name(examples[-1])
        check.notices_deletion()
    with check.step("Destroy", "delete must remove the object."):
        workspace.destroy()
    if check.faults:
        raise AssertionError("\n\n".join([f"{resource_type} does not conform.", *check.faults]))


class _Check:
    def __init__(
        self, workspace: Workspace, resource_type: str, setup: str, import_id: str | None, ignore: set[str]
    ) -> None:
        self.workspace, self.type, self.setup = workspace, resource_type, setup
        self.import_id, self.ignore = import_id, ignore
        self.resource = workspace.definition(resource_type)
        self.address, self.twin = f"{resource_type}.subject", f"{resource_type}.twin"
        self.attributes: dict[str, Any] = {}
        self.faults: list[str] = []

    @contextmanager
    def step(self, name: str, rule: str) -> Iterator[None]:
        try:
            yield
        except AssertionError as error:
            self.faults.append(f"{name}: {rule}\n{error}".strip())

    def _config(self, **blocks: Arguments) -> Config:
        pieces: list[Arguments] = [self.setup]
        for name, body in blocks.items():
            text = f'resource "{self.type}" "{name}" {{\n{body}\n}}'
            pieces.append(text if isinstance(body, str) else {"resource": {self.type: {name: body}}})
        return pieces

    def _applies(self, name: str, rule: str, example: Arguments) -> bool:
        before = len(self.faults)
        with self.step(name, rule):
            self.attributes = self.workspace.apply(self._config(subject=example))[self.address]
        applied = len(self.faults) == before
        if applied:
            self._imports()
        return applied

    def creates(self, example: Arguments) -> bool:
        return self._applies("Create", "create must send every argument, and read must report it back.", example)

    def updates(self, example: Arguments, number: int) -> bool:
        rule = "update must send every change, and leave planned values as they are."
        return self._applies(f"Update to example {number}", rule, example)

    def _imports(self) -> None:
        if self.import_id is None and (not self.resource.identity or "import_id" in self.resource.handlers):
            return
        saved = self.workspace.state_file.read_bytes()
        with self.step("Import", "read must assign every field from the API, or drift goes unseen."):
            id = self.import_id and self.import_id.format_map(self.attributes)
            self.workspace.import_(self.address, id, ignore=self.ignore)
        self.workspace.state_file.write_bytes(saved)

    def refuses_a_taken_name(self, example: Arguments) -> None:
        workspace = self.workspace
        workspace.write(self._config(subject=example, twin=example))
        result = workspace.finish(workspace.start("apply", "-auto-approve", "-no-color"))
        twin = result.state.get(self.twin)
        names = [field.name for field in self.resource.identity] or ["id"]
        same = twin is not None and all(twin.get(name, 0) == self.attributes.get(name, 1) for name in names)
        if twin is not None and (same or not result.ok):
            workspace.run("state", "rm", self.twin)
            self.faults.append(
                "Create with a taken name: create must fail before it assigns the identity or calls ctx.created().\n"
                "A second resource with the same arguments ended up in state, and would delete the first one's object."
            )
        with self.step("Create with a taken name", "it must leave the existing object alone."):
            cleanup = workspace.apply(self._config(subject=example))
            assert self.address not in cleanup.actions, f"{self.address} then needed: {cleanup.actions[self.address]}"

    def notices_deletion(self) -> None:
        workspace, target = self.workspace, f"-target={self.address}"
        saved = workspace.state_file.read_bytes()
        with self.step("Destroy", "delete must remove the object."):
            workspace.destroy(target)
        emptied = workspace.state_file.read_bytes()
        workspace.state_file.write_bytes(saved)  # As if someone else had deleted it.
        with self.step("Remote deletion", "delete must remove the object, and read must then raise pv.Gone."):
            action = workspace.plan().actions.get(self.address)
            assert action == "create", f"The plan should create the object again, but has: {action or 'no change'}."
        with self.step("Deleting what is gone", "delete must succeed, or raise pv.Gone."):
            workspace.destroy(target, "-refresh=false")
        workspace.state_file.write_bytes(emptied)
