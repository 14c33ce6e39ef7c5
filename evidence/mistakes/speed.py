"""Prints how many small cases a second go through check(), and through a program.

Usage: speed.py OPCERT PROGRAM
"""

import os
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import opcert

EXAMPLE = "matmul src=4x16 weights=8x16 transpose=weights"
LINES = [f"{EXAMPLE} seed={seed}" for seed in range(5000)]


def linear(case: opcert.Case, src: Any, weights: Any) -> Any:
    return src @ weights.T


def is_small(case: opcert.Case) -> bool:
    return bool(max(*case.params["src"], *case.params["weights"]) <= 32)


def checked(example: Any, **options: Any) -> int:
    report = opcert.check(linear, example, quiet=True, **options)
    assert report.ok, report
    return len(report.passed)


def served() -> int:
    command = [sys.argv[1], "run", "--program", sys.argv[2], "--jobs=1", "--cases=-"]
    subprocess.run(command, input="\n".join(LINES).encode(), stdout=subprocess.DEVNULL, check=True)
    return len(LINES)


def measure(name: str, run: Callable[[], int]) -> None:
    before = os.times()
    cases, after = run(), os.times()
    busy, elapsed = sum(after[:4]) - sum(before[:4]), after.elapsed - before.elapsed
    print(f"{name}: {cases / busy:,.0f} a processor second, {cases / elapsed:,.0f} by the clock")


measure("check, a list", lambda: checked(LINES))
measure("check, drawn with sizes up to 32", lambda: checked(EXAMPLE, accepts=is_small, cases=1000))
measure("--program", served)
