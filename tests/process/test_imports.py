"""Core starts a provider three to five times for each command, so every import is paid that often."""

import msgpack
from support.client import certificate

NEVER = ("asyncio", "logging", "tempfile", "random", "difflib", "traceback", "cryptography.x509", "click", "pytest")


def traced(launch, tmp_path, **variables):
    """The provider reports each import, by a descriptor that it does not take away."""
    (tmp_path / "traced.py").write_text(
        "import os, sys\n"
        "log = os.open('imports', os.O_WRONLY | os.O_CREAT | os.O_TRUNC)\n"
        "sys.addaudithook(lambda event, args: event == 'import' and os.write(log, args[0].encode() + b'\\n'))\n"
        "from provisor.plugin.output import Output\n"
        "announce = Output.handshake\n"
        "Output.handshake = lambda self, line: (os.write(log, b'HANDSHAKE\\n'), announce(self, line))\n"
        "from null_provider import app\n"
    )
    return launch("traced:app", TF_LOG="", TF_LOG_PROVIDER="", **variables)


def test_little_is_imported_before_the_handshake(launch, tmp_path):
    traced(launch, tmp_path, PLUGIN_CLIENT_CERT=certificate(tmp_path / "core.pem"))
    early = (tmp_path / "imports").read_text().partition("HANDSHAKE")[0].split()
    assert {"ssl", "provisor.api.components"} <= set(early)
    heavy = ("google", "ngh2", "msgpack", "json", "inspect", "dataclasses", "provisor.engine", "provisor.protocol")
    assert [name for name in early if name.startswith(heavy + NEVER)] == []
    assert len(set(early)) <= 130


def test_serving_imports_no_tool_and_nothing_that_it_does_not_use(launch, tmp_path):
    provider, value = traced(launch, tmp_path), {"msgpack": msgpack.packb({"id": None, "triggers": None})}
    assert not provider.call("GetProviderSchema").diagnostics
    assert not provider.call("PlanResourceChange", type_name="null_resource", config=value).diagnostics
    names = (tmp_path / "imports").read_text().split()
    assert "ngh2" in names
    assert [name for name in names if name.startswith((*NEVER, "provisor.tools", "provisor.testing"))] == []


def test_a_process_imports_only_the_types_that_it_is_asked_about(launch, tmp_path):
    package = tmp_path / "big"
    (package / "types").mkdir(parents=True)
    (package / "__init__.py").write_text("import provisor as pv\napp = pv.Plugin('big.provider:Big', ['big.types'])")
    (package / "provider.py").write_text("import provisor as pv\nclass Big(pv.Provider): ...")
    (package / "types" / "__init__.py").touch()
    for name in ("one", "two"):
        source = f"class {name.title()}(pv.Resource):\n    def create(self, ctx): ...\nopen('{name}', 'w').close()"
        (package / "types" / f"{name}.py").write_text(f"import provisor as pv\n{source}")
    provider = launch("big:app")
    assert not provider.call("ValidateResourceConfig", type_name="big_one").diagnostics
    assert (tmp_path / "one").exists() and not (tmp_path / "two").exists()
    assert provider.call("GetProviderSchema").resource_schemas.keys() == {"big_one", "big_two"}


def test_start_up_imports_on_one_thread(launch, tmp_path):
    (tmp_path / "slow_start.py").write_text(
        "import sys, threading\n"
        "import provisor as pv\n"
        "def note(event, args):\n"
        "    if event == 'import' and threading.current_thread().name == 'provisor-io':\n"
        "        open('raced', 'a').close()\n"
        "sys.addaudithook(note)\n"
        "app = pv.Plugin('slow_provider:Slow')\n"
    )
    (tmp_path / "slow_provider.py").write_text(
        "import time, provisor as pv\ntime.sleep(0.3)\nclass Slow(pv.Provider): ..."
    )
    assert not launch("slow_start:app").call("GetProviderSchema").diagnostics
    assert not (tmp_path / "raced").exists()


def test_a_broken_installation_says_so(launch, tmp_path):
    (tmp_path / "hobbled.py").write_text("import sys\nsys.modules['msgpack'] = None\nfrom null_provider import app")
    provider = launch("hobbled:app")
    provider.process.wait(20)
    assert provider.log.read_text().startswith("panic: ") and "msgpack" in provider.log.read_text()
