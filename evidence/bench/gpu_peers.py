"""Times opcert's OpenCL kernels beside PyTorch and a plain copy, on one NVIDIA card.

Each file ops/NAME.txt has rows of a peer, the ratio to reach and a case:

    copy 0.8 eltwise src=8192x8192,8192x8192
    torch 0.8 matmul src=512x4096 weights=4096x4096

The peer `copy` is the device's copy bandwidth. `torch` is the function `peer` of ops/NAME.py, which
takes the module torch and the row's keys, and returns the call to time. Rows with other peers are
those of cpu_peers.
"""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

REPEAT = 25
TABLES = Path(__file__).with_name("ops")


def time_opcert(command: Sequence[str], cases: Sequence[str]) -> list[dict[str, Any]]:
    """The fastest variant's timing of each case. opcert times only those whose output passes."""
    distinct = list(dict.fromkeys(cases))
    run = subprocess.run([*command, *distinct], stdout=subprocess.PIPE, text=True, check=False)
    by_case: dict[str, list[dict[str, Any]]] = {}
    for timing in map(json.loads, run.stdout.splitlines()):
        by_case.setdefault(timing["case"], []).append(timing)
    if run.returncode or len(by_case) != len(distinct):
        sys.exit(f"gpu_peers: opcert bench timed {len(by_case)} of {len(distinct)} cases")
    best = [min(timings, key=lambda t: t["seconds"]) for timings in by_case.values()]
    return [best[distinct.index(case)] for case in cases]


def time_torch(torch: Any, work: Callable[[], object]) -> float:
    """The median in seconds. Calls are queued in a row, so that launching them is not counted."""
    for _ in range(5):
        work()
    events = [torch.cuda.Event(enable_timing=True) for _ in range(REPEAT + 1)]
    work()
    events[0].record()
    for event in events[1:]:
        work()
        event.record()
    torch.cuda.synchronize()
    return float(statistics.median(a.elapsed_time(b) for a, b in pairwise(events))) / 1e3


def time_peer(torch: Any, case: str) -> float:
    op, *words = case.split()
    keys: dict[str, Any] = {}
    for key, value in (word.split("=") for word in words):
        sizes = value.split("x")
        keys[key] = [int(size) for size in sizes] if all(map(str.isdigit, sizes)) else value
    return time_torch(torch, importlib.import_module(f"ops.{op}").peer(torch, **keys))


def compare(torch: Any, command: Sequence[str], table: Path) -> None:
    lines = table.read_text(encoding="utf-8").splitlines()
    rows = [line.split(maxsplit=2) for line in lines if line.startswith(("copy ", "torch "))]
    timings = time_opcert(command, [case for _, _, case in rows]) if rows else []
    to_torch = []
    for (peer, target, case), t in zip(rows, timings, strict=True):
        if peer == "torch":
            ratio = time_peer(torch, case) / t["seconds"]
            to_torch.append(ratio)
        else:
            ratio = t["gbps"] / t["copy_gbps"]
        verdict = "missed" if ratio < float(target) else ""
        print(
            f"{ratio:6.2f} {peer:6}{float(target):6.2f} {verdict:7}"
            f"{t['gflops'] / 1e3:8.1f}{t['gbps']:7.0f} {t['variant']:14}{case}",
            flush=True,
        )
    if len(to_torch) > 2:
        print(f"{statistics.geometric_mean(to_torch):6.2f} torch: {table.stem}'s geometric mean")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("opcert", help="the path of the program")
    parser.add_argument("ops", nargs="*", default=sorted(t.stem for t in TABLES.glob("*.txt")))
    parser.add_argument("--icd", default="libnvidia-opencl.so.1", help="the card's OpenCL driver")
    parser.add_argument("--variant", help="the variants to time; by default all")
    args = parser.parse_args()
    try:
        torch = importlib.import_module("torch")
    except ImportError:
        print("No GPU comparison: PyTorch is not installed.")
        return
    if not torch.cuda.is_available():
        print("No GPU comparison: PyTorch finds no GPU.")
        return
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True

    command = [args.opcert, "bench", "--json", f"--repeat={REPEAT}", f"--icd={args.icd}"]
    command += ["--device=0", *([f"--variant={args.variant}"] if args.variant else [])]
    cudnn = torch.backends.cudnn.version()
    print(f"{torch.cuda.get_device_name(0)}; PyTorch {torch.__version__}, cuDNN {cudnn}, TF32 off")
    print(f"{'ratio':>6} {'to':6}{'target':14}{'TFLOP/s':>8}{'GB/s':>7} {'variant':14}case")
    for op in args.ops:
        compare(torch, command, TABLES / f"{op}.txt")


if __name__ == "__main__":
    main()
