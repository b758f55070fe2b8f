"""The property test is itself tested: it must catch each deliberate mistake, and reach the code that it judges."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import provisor

pytestmark = pytest.mark.slow
PACKAGE, TESTS = Path(provisor.__file__).parent, Path(__file__).parents[1]
JUDGED = ["engine/compare/*", "engine/planning/*", "schema/sameness.py"]

MISTAKES = {
    "every change replaces": ("engine/planning/plan.py", "verdict.forcing + (", "changed + ("),
    "nothing replaces": ("engine/planning/verdict.py", "verdict.forcing.append(field)", "pass"),
    "a condition always holds": ("engine/planning/replacement.py", "bool(field.replace(before, after))", "True"),
    "an unknown meets no condition": (
        "engine/planning/replacement.py",
        "UnknownError:\n        return True",
        "UnknownError:\n        return False",
    ),
    "an unknown key never replaces": (
        "engine/planning/replacement.py",
        "yield from _within(node.against(old))",
        "yield from ()",
    ),
    "a removed value never replaces": ("engine/planning/replacement.py", "if pool.supplied:\n", "if True:\n"),
    "a supplied value replaces when its object goes": (
        "engine/planning/alignment.py",
        "UNSET if field.computed else field.absent()",
        "field.absent()",
    ),
    "pairing by position": (
        "engine/planning/partners.py",
        "Pairing(self.pairs(node, asked, prior), {})",
        "Pairing({n: n for n in range(min(len(asked), len(prior)))}, {})",
    ),
    "pairing by the first key alone": (
        "engine/compare/pairing.py",
        "difference(struct.keys)",
        "difference(struct.keys[:1])",
    ),
    "pairing without hidden values": (
        "engine/planning/partners.py",
        "left_out | struct.all_with(is_write_only)",
        "left_out | struct.all_with(is_hidden)",
    ),
    "a look-alike of an unknown stays decided": ("engine/planning/partners.py", "    if rivals:", "    if False:"),
    "an unknown key leaves every element undecided": (
        "engine/planning/partners.py",
        "if struct.keys:  #",
        "if False:  #",
    ),
    "pins are not recorded": ("engine/resources/recording.py", "pins=frozenset(_pins(root))", "pins=frozenset()"),
    "no second pairing after modifiers": ("engine/planning/hooks.py", "if nested.having(_decides_content)", "if False"),
    "every derived value is unknown": ("engine/planning/volatility.py", "is_held and field.volatile", "is_held"),
    "no derived value is unknown": ("engine/planning/volatility.py", "= path_changed(expression, node)", "= False"),
    "a volatile value stays known": ("engine/planning/volatility.py", "is_held and field.volatile", "False"),
    "every computed value is unknown": ("engine/planning/volatility.py", "if owed or (", "if value is not stored or ("),
    "a new computed field stays null": (
        "engine/planning/volatility.py",
        "return stored is None and not field.nullable",
        "return False and not field.nullable",
    ),
    "a failed update leaves nothing unconfirmed": (
        "engine/resources/recording.py",
        "if type(one.expected) is Held}",
        "if False}",
    ),
    "null is the same as empty": ("schema/sameness.py", "return field.empty_is_null is True", "return True"),
    "null does not satisfy empty": (
        "engine/compare/satisfaction.py",
        "return field.empty_is_null is not False",
        "return False",
    ),
    "order never matters": ("schema/sameness.py", "tuple(keys) if node.ordered else", "tuple(keys) if False else"),
    "equal= is not asked": ("schema/sameness.py", "if field.equal is not None and", "if False and"),
    "JSON's 1 is true": ("schema/documents.py", "return (bool, value)", "return value"),
    "no object satisfies an empty one": ("engine/compare/satisfaction.py", "return tolerated and self", "return self"),
    "every stored value counts as the user's": (
        "engine/planning/verdict.py",
        "if _is_users(edit.node, edit.field) or",
        "if True or",
    ),
    "no stored value counts as the user's": (
        "engine/resources/recording.py",
        "Origins(written=written, pins",
        "Origins(pins",
    ),
    "an import adopts nothing": (
        "engine/planning/verdict.py",
        "if unread and origins.imported == ADOPTING",
        "if False",
    ),
    "an import adopts everything": ("engine/planning/verdict.py", " and _is_unread(edit.node, edit.field)", ""),
    "the prior is planned in the apply phase too": ("engine/planning/plan.py", " or not call.session.refreshed", ""),
    "the last secret assigned wins": (
        "engine/resources/results.py",
        "RealValues(struct, instance, undo).dropped",
        "()",
    ),
    "a mask is stored": ("engine/compare/settling.py", "elif not field.read_back or field.inert", "elif field.inert"),
    "write-only values are dropped in elements": (
        "engine/resources/write_only.py",
        "if child.prior is not None and",
        "if False and",
    ),
}


def run_model(examples, *interpreter, source=PACKAGE.parent):
    command = [sys.executable, *interpreter, "-m", "model.check", str(examples), "1"]
    environment = os.environ | {"PYTHONPATH": f"{source}{os.pathsep}{TESTS}"}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_deliberate_mistake_is_caught(tmp_path, mistake):
    name, right, wrong = MISTAKES[mistake]
    file = shutil.copytree(PACKAGE, tmp_path / "provisor") / name
    assert file.read_text().count(right) == 1, "the code has changed, so say the mistake anew"
    file.write_text(file.read_text().replace(right, wrong))
    verdict = run_model(8000, source=tmp_path).stderr
    [reason] = [line for line in verdict.splitlines() if line.startswith("AssertionError")]
    assert not re.search("(Name|Syntax|Type)Error", reason), "the mistake only crashes"
    print(reason[:100])


def test_nine_tenths_of_the_branches_are_reached(tmp_path):
    """This run also shows that the examples on which the mistakes are tried pass without them."""
    data, include = f"--data-file={tmp_path / 'data'}", ",".join(str(PACKAGE / path) for path in JUDGED)
    run = run_model(8000, "-m", "coverage", "run", "--branch", data, f"--include={include}")
    assert run.returncode == 0, run.stderr
    subprocess.run([sys.executable, "-m", "coverage", "json", data, "-o", tmp_path / "report"], check=True)
    totals = json.loads((tmp_path / "report").read_text())["totals"]
    print(f"{totals['covered_branches']} of {totals['num_branches']} branches")
    assert totals["covered_branches"] >= 0.9 * totals["num_branches"]
