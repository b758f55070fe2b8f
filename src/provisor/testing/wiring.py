"""Connects a CLI to the provider under test: in this process, or as a process of its own."""

import json
import shutil
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name

from provisor.serve import Plugin
from provisor.tools.cli_config import settings_text
from provisor.tools.executables import Cli
from provisor.tools.files import write_text
from provisor.tools.launchers import host_platform, write_launcher

Subject = Plugin | str | Path
"""A `pv.Plugin`, an import string for one, or any provider's executable."""

_VERSION = "0.0.1"


class Wiring(ExitStack):
    """Sets providers up, and gives the environment that makes a CLI use them."""

    def __init__(self, cli: Cli, folder: Path) -> None:
        super().__init__()
        self._cli, self._folder = cli, folder
        self.environment: dict[str, str] = {}

    def connect(self, providers: Mapping[str, Subject], launch: bool, protocol: int | None) -> None:
        """`providers`, by source address, take the place of the last ones."""
        self.close()
        cli, mirror, settings = self._cli, self._folder / "mirror", self._folder / "cli.tfrc"
        shutil.rmtree(mirror, ignore_errors=True)
        mirror.mkdir(parents=True)
        attached = {}
        for source, subject in providers.items():
            address, name = cli.address(source), source.rpartition("/")[2]
            package = mirror / address / _VERSION / host_platform()
            if isinstance(subject, Path):
                package.mkdir(parents=True)
                (package / f"terraform-provider-{name}{'.exe' * (sys.platform == 'win32')}").symlink_to(subject)
            elif launch:
                write_launcher(package, name, _import_string(subject), [path for path in sys.path if path])
            else:
                attached[address] = self.enter_context(as_plugin(subject).attached(protocol))
        methods = {
            "filesystem_mirror": {"path": mirror.as_posix()},
            "direct": {"exclude": [cli.address(source) for source in providers]},
        }
        write_text(settings, settings_text({"provider_installation": methods}))
        self.environment = {"TF_CLI_CONFIG_FILE": str(settings), "TF_REATTACH_PROVIDERS": json.dumps(attached)}


def as_plugin(subject: Plugin | str) -> Plugin:
    plugin: Plugin = resolve_name(subject) if isinstance(subject, str) else subject
    return plugin


def _import_string(subject: Plugin | str) -> str:
    if isinstance(subject, str):
        return subject
    for name, module in list(sys.modules.items()):
        for attribute, value in list(getattr(module, "__dict__", {}).items()):
            if value is subject and not getattr(module, "__file__", "").rpartition("/")[2].startswith(("test", "conf")):
                return f"{name}:{attribute}"
    raise ValueError("To be launched as a process, a pv.Plugin must be a global of a module that is not a test.")
