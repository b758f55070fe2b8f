"""The providers that are timed, each set up the way that its users would have it."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from provisor.tools.conda import cache_dir
from provisor.tools.executables import go_provider
from provisor.tools.launchers import host_platform
from provisor.tools.packaging.build import build
from provisor.tools.project import find_project

ROOT = Path(__file__).parent.parent
PROVIDERS = ROOT / "benchmarks" / "providers"
HOME = cache_dir() / "benchmarks"
GO_VERSIONS = {"null": "3.3.0", "dns": "3.5.0", "random": "3.9.0", "time": "0.14.0", "aws": "6.46.0"}
PEERS = {"tf": "tf==1.2.0", "pyvider": "pyvider==0.8.1"}


@cache
def environment(name: str, *requirements: str) -> Path:
    """A virtual environment of its own, with bytecode as pip would leave it."""
    uv, folder = [sys.executable, "-m", "uv", "--quiet"], HOME / name
    subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
    install = ["pip", "install", "--compile-bytecode", "--refresh-package=provisor", "--python", folder]
    subprocess.run([*uv, *install, *requirements], check=True)
    return folder


def ours() -> Path:
    examples = (str(ROOT / "examples" / name) for name in ("null", "random", "time", "quickstart"))
    return environment("provisor", str(ROOT), *examples)


def script(venv: Path, label: str, name: str, program: str) -> Path:
    """Like a console script: the modules in providers/ are installed beside the venv's packages."""
    [packages] = venv.glob("lib/*/site-packages")
    copies = [shutil.copy(module, packages) for module in PROVIDERS.glob("*.py")]
    subprocess.run([venv / "bin" / "python", "-m", "py_compile", *copies], check=True)
    path = venv / label / f"terraform-provider-{name}"
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!{venv}/bin/python\n{program}\n")
    path.chmod(0o755)
    return path


@cache
def project(name: str) -> Path:
    if name != "aws":
        return ROOT / "examples" / name
    from benchmarks.ports import ported_project

    shutil.rmtree(HOME / "aws", ignore_errors=True)
    return ported_project(HOME)


@cache
def executable(contender: str, name: str) -> Path:
    """For `built`, the package's zip."""
    if contender == "go":
        return go_provider(name, GO_VERSIONS[name])
    if contender in PEERS:
        venv = environment(contender, PEERS[contender])
        return script(venv, "scripts", name, f"import null_on_{contender} as provider; provider.main()")
    if contender == "built":
        shutil.rmtree(HOME / "built" / name, ignore_errors=True)
        return build(find_project(project(name)), HOME / "built" / name, [host_platform()]).archive(host_platform())
    if contender == "protocol 5":
        program = f"from {name}_provider import app; app.protocols = (5,); app()"
        return script(ours(), "protocol5", name, program)
    if (ours() / "bin" / f"terraform-provider-{name}").exists():
        return ours() / "bin" / f"terraform-provider-{name}"
    return script(ours(), "scripts", name, f"from {name}_provider import app; app()")
