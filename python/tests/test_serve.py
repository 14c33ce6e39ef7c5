"""opcert.serve under the command, and opcert.cases under pytest."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(os.environ["OPCERT_SRCDIR"]) / "examples"
SCRIPT = """
import os, opcert
print("a library says hello", end="", flush=True)

def mine(case, src):
    print("and so does the kernel")
    seed = case.params["seed"]
    if seed == 1:
        os.abort()
    if seed == 2:
        raise KeyError("two\\nlines")
    if seed == 3:
        raise NotImplementedError
    dst = case.output()
    dst[...] = src * (src.size < 100)
    if seed == 4:
        case.tensors["src"].packed[0] = 0
    return dst

opcert.serve(mine, "convert src=8", accepts=lambda c: c.params["src"][0] % 8 == 0, cases=12)
"""


def run(folder, script, *words):
    (folder / "mine.py").write_text(script)
    program = shlex.join([sys.executable, "-B", "mine.py"])
    command = [sys.executable, "-m", "opcert", "run", "--program", program, "--out", "out", *words]
    done = subprocess.run([*command, "--jobs", "1"], cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return [json.loads(line) for line in (folder / "out/results.jsonl").read_text().splitlines()]


def test_a_script_offers_its_cases_and_failures_shrink_inside_its_constraints(tmp_path):
    checks = run(tmp_path, SCRIPT)
    assert len(checks) >= 12 and {check["status"] for check in checks} == {"pass", "fail"}
    assert {check["device"] for check in checks} == {"mine"}
    reduction = next(tmp_path.glob("out/failures/*/reduction.json"))
    assert json.loads(reduction.read_text())["case"] == "convert src=104"


def test_each_mishap_costs_one_check(tmp_path):
    lines = [f"convert src=8 seed={seed}" for seed in range(1, 6)]
    checks = run(
        tmp_path, SCRIPT, *lines, "convert src=9", "convert src=8 post=abs", "--reduce-seconds=0"
    )
    found = {check["case"]: (check["status"], check.get("cause")) for check in checks}
    assert [found.pop(line) for line in lines] == [
        ("crash", "SIGABRT"),
        ("fail", "raised KeyError"),
        ("skip", None),
        ("fail", "input changed"),
        ("pass", None),
    ]
    assert list(found.values()) == [("skip", None)] * 2


def test_a_served_launch_gives_its_own_output(tmp_path):
    script = '''
import opcert
source = """kernel void k(global float *a, global float *b)
{ b[get_global_id(0)] = nextafter(exp(a[get_global_id(0)]), 9.0f); }"""
launch = opcert.Launch(source, "k", ["src", "dst"], 16, 1)
opcert.serve(lambda case: launch, ["convert src=16 post=exp"])
'''
    (check,) = run(tmp_path, script)
    assert check["status"] == "pass" and check["max_ulp"] > 0


def test_pytest_gets_an_item_for_each_case(tmp_path):
    (tmp_path / "test_mine.py").write_text("""
import opcert, pytest
LINES = [f"convert src={size}" for size in (3, 40, 50)]

class TestMine:
    @opcert.cases(LINES)
    def test_returns(self, case, src, tmp_path):
        return src * (src.size < 20)

@opcert.cases(LINES)
def test_fills(case):
    if case.params["src"] == [3]:
        pytest.skip("too small")
    case.output()[:40] = case.inputs["src"][:40]

@opcert.cases(LINES[:1])
def test_forgets(case):
    pass
""")
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "test_mine.py"]
    done = subprocess.run(
        [*command, EXAMPLES / "with_pytest.py"], cwd=tmp_path, capture_output=True
    )
    printed = done.stdout.decode()
    assert "3 failed" in printed and "1 skipped, 1 warning" in printed
    assert "Reduced to: convert src=20\n" in printed and "Reduced to: convert src=41\n" in printed
    assert "test_forgets gave opcert no output" in printed
