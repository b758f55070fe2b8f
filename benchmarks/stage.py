"""A folder in which one contender runs one workload."""

import json
import shutil
from pathlib import Path

from benchmarks.contenders import executable
from benchmarks.measure import Sample, measure
from benchmarks.workloads import Workload
from provisor.tools.executables import Cli


class Stage:
    """A built package is installed with `init`, so every command hashes it. The rest are dev overrides."""

    def __init__(self, cli: Cli, folder: Path, workload: Workload, contender: str) -> None:
        self.cli, self.folder, self.workload = cli, folder, workload
        name, program = workload.provider, executable(contender, workload.provider)
        address = f"example.com/bench/{name}"
        if contender == "built":
            (folder / "mirror" / address).mkdir(parents=True)
            shutil.copy(program, folder / "mirror" / address)
            method = f'filesystem_mirror {{ path = "{folder}/mirror" }}'
        else:
            method = f'dev_overrides {{ "{address}" = "{program.parent}" }}'
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "cli.tfrc").write_text(f"provider_installation {{\n{method}\n}}\n")
        providers = {"terraform": {"required_providers": {name: {"source": address}}}}
        (folder / "providers.tf.json").write_text(json.dumps(providers))
        self.environment = cli.environment(TF_CLI_CONFIG_FILE=str(folder / "cli.tfrc"), TF_LOG="")
        if contender == "built":
            self.run("init")
        for file, text in workload.files.items():
            (folder / file).write_text(text)
        self.state = None
        if workload.applied is not None:
            self.seed(workload.applied)
        (folder / "main.tf").write_text(workload.config)

    def seed(self, config: str) -> None:
        """Applies `config`. Counted resources are applied once and copied, as core is slow to apply thousands."""
        count = self.workload.copies
        (self.folder / "main.tf").write_text(config.replace(f"count = {count}\n", "count = 1\n"))
        self.run("apply", "-auto-approve")
        state = json.loads((self.folder / "terraform.tfstate").read_text())
        for resource in state["resources"] if count else ():
            resource["instances"] = [resource["instances"][0] | {"index_key": index} for index in range(count)]
        self.state = json.dumps(state)

    def run(self, command: str, *flags: str) -> Sample:
        return measure([str(self.cli.path), command, "-no-color", *flags], self.folder, self.environment)

    def sample(self) -> Sample:
        state_file = self.folder / "terraform.tfstate"
        state_file.unlink(missing_ok=True)
        if self.state is not None:
            state_file.write_text(self.state)
        sample = self.run(*self.workload.command)
        if self.workload.expect not in (output := (self.folder / "output").read_text()):
            raise SystemExit(f"{self.workload.name}: no {self.workload.expect!r} in\n{output[-2000:]}")
        return sample
