import json
import re
import subprocess
import sys
from pathlib import Path

SOURCE = (Path(__file__).parent / "author_code.py").read_text()
WRONG = {number for number, line in enumerate(SOURCE.splitlines(), 1) if line.endswith("  # wrong")}


def check(folder, *command):
    (folder / "acme.py").write_text(SOURCE)
    return subprocess.run(
        [sys.executable, "-m", *command, "acme.py"], cwd=folder, capture_output=True, text=True
    ).stdout


def test_mypy(tmp_path):
    report = check(tmp_path, "mypy", "--strict")
    assert set(map(int, re.findall(r"^acme.py:(\d+): error", report, re.M))) == WRONG, report


def test_pyright(tmp_path):
    (tmp_path / "pyrightconfig.json").write_text('{"typeCheckingMode": "strict"}')
    report = json.loads(check(tmp_path, "pyright", "--outputjson", "--pythonpath", sys.executable))
    errors = {found["range"]["start"]["line"] + 1: found["message"] for found in report["generalDiagnostics"]}
    assert errors.keys() == WRONG, {line: errors.get(line) for line in errors.keys() ^ WRONG}
