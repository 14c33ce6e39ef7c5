#!/usr/bin/env python3
"""Measures the whole program: small checks a second, and how memory and time grow.

Usage: harness.py OPCERT [DEVICE]    DEVICE is given to --device; the default is pocl.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20


@dataclass
class Cost:
    seconds: float
    peak_bytes: int  # of the largest process: the harness or a worker


def measure(command: list[str]) -> Cost:
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"a run that did not pass is not timed: {' '.join(command)}")
    return Cost(time.monotonic() - start, usage.ru_maxrss * 1024)


def small_convolution(rng: random.Random, seed: int) -> str:
    channels, filters = rng.randint(1, 20), rng.randint(1, 20)
    kernel = [rng.randint(1, 3) for _ in range(2)]
    size = [rng.randint(k, 14) for k in kernel]
    return (
        f"conv src={rng.randint(1, 2)}x{channels}x{size[0]}x{size[1]}"
        f" weights={filters}x{channels}x{kernel[0]}x{kernel[1]} stride={rng.randint(1, 2)}"
        f" pad={rng.randrange(min(kernel))} bias={rng.randint(0, 1)} seed={seed}\n"
    )


def run_small(run: list[str], count: int) -> Cost:
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        cases = Path(folder) / "cases"
        cases.write_text("".join(small_convolution(rng, seed) for seed in range(count)))
        return measure([*run, "--cases", str(cases)])


def many_cases(run: list[str]) -> None:
    run_small(run, 100)  # warms the driver's cache
    median = sorted((run_small(run, 10_000) for _ in range(3)), key=lambda c: c.seconds)[1]
    more = run_small(run, 100_000)
    print(f"10,000 small convolutions: {10_000 / median.seconds:.0f} checks a second")
    print(
        f"Ten times the cases: {more.seconds / median.seconds:.1f} times the time,"
        f" {more.peak_bytes / median.peak_bytes:.2f} times the memory"
    )


def large_case(run: list[str], name: str, line: str, row_bytes: int) -> None:
    """`line` has a place for a batch size, each unit of which adds `row_bytes` of tensors."""
    measure([*run, line.format(n=1)])
    idle, small, large = (measure([*run, line.format(n=n)]) for n in (1, 11, 101))
    growth = large.peak_bytes - idle.peak_bytes
    print(
        f"{name}: {growth / (100 * row_bytes):.2f} times its tensors; at ten times the size,"
        f" {(large.seconds - idle.seconds) / (small.seconds - idle.seconds):.1f} times the time and"
        f" {growth / (small.peak_bytes - idle.peak_bytes):.1f} times the memory"
    )


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    device = sys.argv[2] if len(sys.argv) > 2 else "pocl"
    run = [sys.argv[1], "run", "--device", device, "--variant", "direct"]
    many_cases(run)
    plane = "{n}x16x256x256"  # 4 MiB of f32 for each unit of the batch
    large_case(run, "eltwise", f"eltwise src={plane},{plane}", 12 * MIB)
    large_case(run, "conv", f"conv src={plane} weights=16x16x1x1", 8 * MIB)
    large_case(run, "resample", f"resample src={{n}}x16x128x128 dst={plane} mode=linear", 5 * MIB)


if __name__ == "__main__":
    main()
