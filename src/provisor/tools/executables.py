"""Finds Terraform or OpenTofu on PATH, or fetches a named version."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from provisor.tools.errors import ToolError

_PACKAGES = {"terraform": "terraform", "tofu": "opentofu"}
_REGISTRIES = {"terraform": "registry.terraform.io", "tofu": "registry.opentofu.org"}
DEFAULT_VERSIONS = {"terraform": "1.15.5", "tofu": "1.11.5"}


@dataclass(frozen=True)
class Cli:
    """One Terraform or OpenTofu executable."""

    name: str
    path: Path

    @property
    def registry(self) -> str:
        """The host that this CLI assumes for a source address without one."""
        return _REGISTRIES[self.name]

    def address(self, source: str) -> str:
        """`source` as a full provider address."""
        return _address(source, self.registry)

    def environment(self, **variables: str) -> dict[str, str]:
        """This process's environment, with the CLI's version check off."""
        return {**os.environ, "CHECKPOINT_DISABLE": "1", **variables}


def addresses(source: str) -> list[str]:
    """Each full address that `source` stands for in one CLI or the other."""
    return list(dict.fromkeys(_address(source, registry) for registry in _REGISTRIES.values()))


def _address(source: str, registry: str) -> str:
    return source if source.count("/") == 2 else f"{registry}/{source}"


def find_cli(wanted: str | None = None) -> Cli:
    """The CLI named by `wanted`: `terraform`, `tofu`, either with `@VERSION`, or a path.

    Without a version, PATH is searched first. With no name at all, `PROVISOR_CLI` decides, then
    whichever CLI is on PATH, and failing that OpenTofu is fetched.
    """
    wanted = wanted or os.environ.get("PROVISOR_CLI") or next(filter(shutil.which, _PACKAGES), "tofu")
    name, _, version = wanted.lower().replace("opentofu", "tofu").partition("@")
    if name not in _PACKAGES:
        if not Path(wanted).is_file():
            raise ToolError(f"Unknown CLI {wanted!r}. Give terraform, tofu, terraform@VERSION or a path.")
        return Cli("tofu" if "tofu" in Path(wanted).name else "terraform", Path(wanted).absolute())
    found = None if version else shutil.which(name)
    if found is None:
        prefix = _fetch(f"{_PACKAGES[name]}=={version.lstrip('v') or DEFAULT_VERSIONS[name]}")
        folders = (prefix / "bin", prefix / "Library" / "bin")
        found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if found is None:
        raise ToolError(f"The conda-forge package for {wanted} holds no {name} executable.")
    return Cli(name, Path(found))


def go_provider(name: str, version: str) -> Path:
    """The executable of a provider that conda-forge builds, such as `random` 3.9.0."""
    prefix = _fetch(f"terraform-provider-{name}=={version}")
    return next(path for path in sorted(prefix.rglob(f"terraform-provider-{name}*")) if _runs(path))


def _fetch(spec: str) -> Path:
    try:
        from provisor.tools import conda  # pytest imports this module even where the `dev` extra is missing.
    except ModuleNotFoundError as error:
        raise ToolError(f"Fetching {spec} needs {error.name}. Install provisor with its dev extra.") from None
    return conda.environment(spec)


def _runs(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)
