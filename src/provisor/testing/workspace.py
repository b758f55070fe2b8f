"""A folder in which a test drives the real CLI."""

from __future__ import annotations

import json
import os
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeAlias

from provisor.api.errors import Error
from provisor.engine.components.definitions import Definition
from provisor.engine.resources.importing import SEPARATOR
from provisor.testing.dynamic import TERRAFORM_DATA
from provisor.testing.results import Result, add_diagnostic, parse_output
from provisor.testing.state import differences, instances, read_state
from provisor.testing.wiring import Subject, Wiring, as_plugin
from provisor.tools.executables import Cli, find_cli
from provisor.values.types import Type

Config: TypeAlias = str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]]
"""HCL text, a dict in Terraform's JSON syntax, or a list of such pieces."""

_COMMON = ("-no-color", "-input=false")


@cache
def _version(cli: Cli) -> tuple[int, ...]:
    banner = subprocess.run([cli.path, "version"], env=cli.environment(), capture_output=True, text=True).stdout
    return tuple(map(int, re.findall(r"\d+", banner)[:3]))


class Workspace:
    """Each method runs the CLI and fails the test if the CLI fails; with `fails=True`, if it does not.

    A `config` replaces the last one, and so do `variables`. The provider runs in this process unless
    `launch` is set. `providers` wires in further ones by source address. `local_name` is what configurations
    call the provider, by default the end of `source`.
    """

    def __init__(
        self,
        provider: Subject,
        folder: Path,
        cli: Cli | str | None = None,
        *,
        source: str | None = None,
        local_name: str | None = None,
        launch: bool = False,
        protocol: int | None = None,
        providers: Mapping[str, Subject] | None = None,
    ) -> None:
        self.cli = cli if isinstance(cli, Cli) else find_cli(cli)
        self.folder, self.launch, self.protocol = folder, launch, protocol
        self.env: dict[str, str] = {}
        """More environment variables for the CLI, and so for a launched provider."""
        if source is None:
            if isinstance(provider, Path):
                raise ValueError("An executable needs source=, such as source='acme/acme'.")
            source = f"example.com/test/{as_plugin(provider).catalog().name}"
        self.source, self._others = source, dict(providers or {})
        self._sources = {other.rpartition("/")[2]: other for other in self._others}
        self._sources[local_name or source.rpartition("/")[2]] = source
        self._wiring = Wiring(self.cli, folder / ".provisor")
        self._init_error = ""
        self._plans: list[Result] = []
        self._applied: tuple[Config, Mapping[str, Any]] | None = None
        self._config: Config = ""
        self._variables: Mapping[str, Any] = {}
        self.use(provider)

    @property
    def version(self) -> tuple[int, ...]:
        return _version(self.cli)

    @property
    def state_file(self) -> Path:
        return self.folder / "terraform.tfstate"

    def use(self, provider: Subject) -> None:
        """Switches to another release of the provider, keeping the state."""
        for result in self._plans:
            _ = result.plan  # Only the provider that made a plan can show it.
        self._plans.clear()
        self.provider, self._initialized = provider, False
        self._type_of = cache(self._find_type)
        protocol = self.protocol or (5 if self.version < (1, 0) else None)
        self._wiring.connect({**self._others, self.source: provider}, self.launch, protocol)
        (self.folder / ".terraform.lock.hcl").unlink(missing_ok=True)
        self.write(self._config)

    def write(self, config: Config | None = None, variables: Mapping[str, Any] | None = None) -> None:
        """Saves the configuration without running anything."""
        if variables is not None:
            self._variables = variables
            (self.folder / "test.auto.tfvars.json").write_text(json.dumps(variables))
        if config is None:
            return
        self._config = config
        pieces = [config] if isinstance(config, str | Mapping) else list(config)
        text = "".join(piece if isinstance(piece, str) else json.dumps(piece) for piece in pieces)
        for old in self.folder.glob("main*.tf*"):
            old.unlink()
        if "required_providers" not in text:
            sources = {name: {"source": source} for name, source in self._sources.items()}
            pieces.append({"terraform": {"required_providers": sources}})
        for index, piece in enumerate(pieces):
            name = f"main{index or ''}.tf{'' if isinstance(piece, str) else '.json'}"
            (self.folder / name).write_text(piece if isinstance(piece, str) else json.dumps(piece, indent=1), "utf-8")
        if re.search(r"\b(module|required_providers)\b", text):
            self._initialized = False

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        """Starts the CLI in a process group of its own, for a test that signals it."""
        if not self._initialized:
            # The command runs even so: a test may expect it to fail, and a provider in this process needs no `init`.
            init = _finish(self._spawn("init", *_COMMON))
            self._initialized, self._init_error = init.ok, init.error
        return self._spawn(*arguments)

    def _spawn(self, *arguments: str) -> subprocess.Popen[str]:
        inherited = self.cli.environment(**self._wiring.environment, **self.env)
        environment = {
            k: v for k, v in inherited.items() if not k.startswith(("TF_CLI_ARGS", "TF_DATA_DIR", "TF_WORKSPACE"))
        }
        return subprocess.Popen(
            [self.cli.path, *arguments],
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=os.name != "nt",
        )

    def finish(self, process: subprocess.Popen[str]) -> Result:
        """Waits for a CLI that `start` started."""
        result = _finish(process)
        result.init_error = self._init_error
        read_state(result, self.state_file, self._type_of)
        return result

    def _find_type(self, kind: str, name: str) -> Type | None:
        if name == "terraform_data":
            return TERRAFORM_DATA
        for subject in (self.provider, *self._others.values()):
            if not isinstance(subject, Path):
                with suppress(Error):  # It has no such component.
                    return as_plugin(subject).catalog().get(kind, name).struct.type
        return None

    def run(self, *arguments: str, fails: bool = False) -> Result:
        """Any CLI command."""
        __tracebackhide__ = True
        return _expected(self.finish(self.start(*arguments)), arguments[0], fails)

    def show(self, *arguments: str) -> Any:
        """The document that a command such as `providers schema -json` prints."""
        __tracebackhide__ = True
        stdout, stderr = self.start(*arguments).communicate()
        if not stdout.lstrip().startswith("{"):
            result = parse_output(False, stdout, stderr, machine_readable=False)
            result.init_error = self._init_error
            _expected(result, arguments[0], fails=False)
        return json.loads(stdout)

    def _step(self, command: str, *arguments: str) -> Result:
        return self.finish(self.start(command, *_COMMON, *["-json"] * (self.version >= (1, 0)), *arguments))

    def validate(self, config: Config | None = None, *, fails: bool = False) -> Result:
        __tracebackhide__ = True
        self.write(config)
        report = self.show("validate", "-json")
        result = Result(report["valid"], init_error=self._init_error)
        for found in report["diagnostics"]:
            add_diagnostic(result, found)
        return _expected(result, "validate", fails)

    def plan(
        self, config: Config | None = None, *flags: str, variables: Mapping[str, Any] | None = None, fails: bool = False
    ) -> Result:
        __tracebackhide__ = True
        self.write(config, variables)
        return _expected(self._plan(*flags)[0], "plan", fails)

    def _plan(self, *flags: str) -> tuple[Result, str]:
        file = f".provisor/{len(self._plans)}.tfplan"
        result = self._step("plan", f"-out={file}", *flags)
        if result.ok:
            result.show_plan = lambda: self.show("show", "-json", file)
            if self.version < (1, 0):  # It refuses to show a plan once the state has moved on.
                _ = result.plan
        self._plans.append(result)
        return result, file

    def apply(
        self,
        config: Config | None = None,
        *flags: str,
        variables: Mapping[str, Any] | None = None,
        fails: bool = False,
        settles: bool = True,
    ) -> Result:
        """Plans and applies, then checks that the next plan is empty, unless `settles` is False."""
        __tracebackhide__ = True
        self.write(config, variables)
        planned, file = self._plan(*flags)
        if not planned.ok:
            return _expected(planned, "plan", fails)
        self._applied = self._config, self._variables
        result = self._step("apply", *(flag for flag in flags if flag.startswith("-parallelism")), file)
        result.warnings = list(dict.fromkeys(planned.warnings + result.warnings))
        result.show_plan = lambda: planned.plan
        _expected(result, "apply", fails)
        if result.ok and settles:
            self._assert_settled(*(flag for flag in flags if flag.startswith("-target")))
        return result

    def _assert_settled(self, *flags: str) -> None:
        __tracebackhide__ = True
        again, file = self._plan(*flags)
        _expected(again, "the plan after apply", False)
        quiet = self.version >= (1, 0) and not any(event["type"] == "planned_change" for event in again.events)
        if not quiet and set(again.actions.values()) - {"read"}:
            raise AssertionError(f"The plan after apply is not empty:\n{self.run('show', '-no-color', file).output}")
        self._plans.pop()

    def refresh(self, *, fails: bool = False) -> Result:
        """Reads every object and saves what has drifted."""
        __tracebackhide__ = True
        return _expected(self._step("refresh"), "refresh", fails)

    def destroy(self, *flags: str, fails: bool = False) -> Result:
        __tracebackhide__ = True
        return _expected(self._step("destroy", "-auto-approve", *flags), "destroy", fails)

    def import_(
        self, address: str, id: str | None = None, *, ignore: Iterable[str] = (), fails: bool = False
    ) -> Result:
        """Imports an object that the last config declares.

        If it is in state already, it is imported afresh (by its identity, unless `id` is given) and must
        come back equivalent, apart from the fields in `ignore`.
        """
        __tracebackhide__ = True
        known = instances(self.state_file, exact=True)
        if address not in known:
            if id is None:
                raise ValueError(f"{address} is not in state, so give the id to import.")
            self._applied = self._config, self._variables
            return self.run("import", *_COMMON, address, id, fails=fails)
        resource, before = self.definition(known[address].type), known[address].stored["attributes"]
        saved = self.state_file.read_bytes()
        id = id or SEPARATOR.join(_as_text(before[field.name]) for field in resource.identity)
        self.run("state", "rm", address)
        result = self.finish(self.start("import", *_COMMON, address, id))
        after = instances(self.state_file, exact=True).get(address)
        problems = [] if after is None else differences(resource, before, after.stored["attributes"], set(ignore))
        if problems or after is None:
            self.state_file.write_bytes(saved)
        _expected(result, "import", fails)
        if problems:
            raise AssertionError("\n  ".join([f"{address} is not the same after import:", *problems]))
        return result

    def query(self, queries: str, *, fails: bool = False) -> Result:
        """Runs `list` blocks with `terraform query`. The result's `found` has what they found."""
        __tracebackhide__ = True
        (self.folder / "test.tfquery.hcl").write_text(queries, "utf-8")
        return self.run("query", "-no-color", "-json", fails=fails)

    def definition(self, resource_type: str) -> Definition:
        if isinstance(self.provider, Path):
            raise ValueError("This needs a pv.Plugin, not an executable.")
        return as_plugin(self.provider).catalog().get("resource", resource_type)

    def close(self) -> None:
        """Destroys whatever is left, with the last configuration that was applied."""
        __tracebackhide__ = True
        with self._wiring:
            if any(instance.kind == "resource" for instance in instances(self.state_file).values()):
                self.write(*(self._applied or ()))
                if not self._step("destroy", "-auto-approve").ok:
                    self.destroy("-refresh=false")  # A broken read must not leave objects behind.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _finish(process: subprocess.Popen[str]) -> Result:
    try:
        stdout, stderr = process.communicate()
    except BaseException:  # Ctrl-C or a test's timeout does not reach the CLI's own group.
        process.terminate()
        process.communicate()
        raise
    return parse_output(process.returncode == 0, stdout, stderr, "-json" in process.args)  # type: ignore[operator]


def _as_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, default=float)


def _expected(result: Result, what: str, fails: bool) -> Result:
    __tracebackhide__ = True
    if fails and result.ok:
        raise AssertionError(f"{what} should have failed:\n{result.output}")
    if not fails and not result.ok:
        raise AssertionError(f"{what} failed:\n\n{result.error}")
    return result
