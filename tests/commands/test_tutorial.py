"""Follows docs/tutorial.md in an empty folder, with provisor installed from a wheel."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from provisor.tools.executables import find_cli

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?:`(?P<path>[^`\n]+)`:\n\n)?^```(?P<language>\w+)\n(?P<text>.*?)^```$", re.M | re.S)
# uv stands in for pip and venv, which would take ten times as long to do the same.
FASTER = f"""
pip() {{ {shlex.quote(find_uv_bin())} pip "$@"; }}
python3() {{ {shlex.quote(sys.executable)} "$@" --without-pip; }}
"""
END = "end of step"
AS_IN_CI = 'pip install -e ".[dev]"\nterraform-provider-acme 2>&1 || true\n'


def test_the_tutorial_works_as_written(tmp_path):
    subprocess.run([find_uv_bin(), "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    script, promised = [FASTER], []
    for block in BLOCK.finditer((ROOT / "docs/tutorial.md").read_text("utf-8")):
        if block["language"] == "sh":
            script.append(f"{block['text']}echo {END}")
            promised.append([])
        elif block["language"] == "text":
            promised[-1] = block["text"].splitlines()
        else:
            script.append(f"printf %s {shlex.quote(block['text'])} > {block['path']}")
    folder = tmp_path / "empty"
    folder.mkdir()
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "PYTHON", "TF_"))} | {
        "PROVISOR_URL": wheel.as_uri(),
        "PROVISOR_CLI": str(find_cli("tofu@1.11.5").path),
    }

    done = subprocess.run(
        ["bash", "-ec", "\n".join([*script, AS_IN_CI])],
        cwd=folder,
        env=environment,
        input="",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )

    assert done.returncode == 0, done.stdout
    *outputs, installed = re.sub(r"\x1b\[[\d;]*m", "", done.stdout).split(END)
    for lines, output in zip(promised, outputs, strict=True):
        assert [line for line in lines if line not in output] == [], output
    assert "not meant to be run by hand" in installed
    assert f'dependencies = ["provisor @ {wheel.as_uri()}"]' in (folder / "acme/pyproject.toml").read_text()
