"""Hunts for faults with generated kernels, and says how long the first one took to find.

    python3 evidence/hunt/hunt.py OUT build/opcert run --kernels 300 --seed 7 --icd FILE

The command gets --tap and --out OUT. Its builds are timed too, so use a seed that the driver's
cache has not seen.
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path


def run(command: list[str]) -> float | None:
    """Returns the seconds until the first check failed."""
    start, first = time.monotonic(), None
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, errors="replace") as opcert:
        for line in opcert.stdout or []:
            if first is None and line.startswith("not ok"):
                first = time.monotonic() - start
    if opcert.returncode not in (0, 1):
        sys.exit(opcert.returncode)
    return first


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    out = Path(sys.argv[1])
    seconds = run([*sys.argv[2:], "--tap", "--out", str(out)])
    failed: dict[str, bool] = {}
    for line in (out / "results.jsonl").read_text().splitlines():
        check = json.loads(line)
        if check["variant"] == "generated" and check["status"] != "skip":
            failed[check["kernel"]] = (
                failed.get(check["kernel"], False) or check["status"] != "pass"
            )
    print(f"{len(failed)} kernels ran, and {sum(failed.values())} failed.")
    if seconds is not None and any(failed.values()):
        first = list(failed.values()).index(True) + 1
        print(f"The first was number {first}, after {seconds / 60:.2f} minutes.")
    reduced = [json.loads(path.read_text()) for path in out.glob("failures/*/reduction.json")]
    for field in "lines", "seconds":
        if values := sorted(reduction[field] for reduction in reduced if reduction["tries"]):
            print(f"Reproducers, in {field}: median {statistics.median(values):g} of {values}")


if __name__ == "__main__":
    main()
