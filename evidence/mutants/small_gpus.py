"""Runs a level, and the planted faults, on each simulated small GPU."""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from run import LAYER, UNTESTED

HERE = Path(__file__).resolve().parent
SHARED = "local=16384,memory=1e8,watchdog=0.5"
DEVICES = {
    "embedded": f"group=4,constants=4,flush,{SHARED}",
    "mobile": f"kernel_group=64,{SHARED}",
    "no-compiler": "no_compiler",
}


def run_level(options: argparse.Namespace, name: str) -> int:
    """Prints each reason for a skip, and gives the exit status."""
    layer = str(options.build / LAYER)
    env = {**os.environ, "OPCERT_SIMULATE": DEVICES[name], "OPCERT_FAULT_DRIVER": options.icd}
    command = [str(options.build / "opcert"), "run", "--level", options.level]
    command += ["--baseline", options.baseline, "--reduce-seconds", "0"]
    if name == "mobile":  # its libOpenCL is the driver itself, and no ICD loader
        env["LD_PRELOAD"] = layer
        command += ["--device", "0"]
    else:
        command += ["--icd", layer]
    with tempfile.TemporaryDirectory() as out:
        status = subprocess.run([*command, "--out", out], env=env, check=False).returncode
        for results in Path(out).glob("results.jsonl"):
            with results.open(encoding="utf-8") as lines:
                skips = (c["reason"] for c in map(json.loads, lines) if c["status"] == "skip")
                reasons = Counter(re.sub(r"\b\d+\b", "N", reason) for reason in skips)
            for reason, count in reasons.most_common():
                print(f"{count:7} skipped: {reason}")
    return status


def passes(options: argparse.Namespace, name: str) -> bool:
    print(f"\n== {name}: {DEVICES[name]}", flush=True)
    status = run_level(options, name)
    print(f"{name}: exit status {status}", flush=True)
    if name == "no-compiler":
        return status == UNTESTED
    mutants = [sys.executable, "-B", str(HERE / "run.py"), str(options.build)]
    mutants += ["--icd", options.icd, "--simulate", DEVICES[name]]
    caught = options.no_faults or subprocess.run(mutants, check=False).returncode == 0
    return status == 0 and caught


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda text: Path(text).resolve(), help="the build folder")
    parser.add_argument("--only", choices=DEVICES, help="only this device")
    parser.add_argument("--level", default="standard")
    parser.add_argument("--icd", default="/etc/OpenCL/vendors/pocl.icd", help="the real driver")
    parser.add_argument("--baseline", default=str(HERE.parents[1] / "conformance/known-faults.txt"))
    parser.add_argument("--no-faults", action="store_true", help="leave out the planted faults")
    options = parser.parse_args()
    failed = [name for name in DEVICES if options.only in (None, name) if not passes(options, name)]
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
