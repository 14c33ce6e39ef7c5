"""Hunts for faults with generated kernels, and says how long the first one took to find.

    python3 evidence/hunt/hunt.py OUT build/opcert run --kernels 300 --seed 7 --icd FILE

The command gets --out OUT. Times are CPU times, shared evenly among the kernels. So give it
--reduce-seconds 0, and a seed that the driver's cache has not seen.
"""

import json
import os
import subprocess
import sys
from pathlib import Path


def run(command: list[str]) -> float:
    """Returns the CPU minutes of the command and its workers."""
    status = subprocess.call(command, stdout=subprocess.DEVNULL)
    if status not in (0, 1):
        sys.exit(status)
    return (os.times().children_user + os.times().children_system) / 60


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    out = Path(sys.argv[1])
    minutes = run([*sys.argv[2:], "--out", str(out)])
    failed: dict[str, bool] = {}
    for line in (out / "results.jsonl").read_text().splitlines():
        check = json.loads(line)
        if check["variant"] == "generated" and check["status"] != "skip":
            failed[check["kernel"]] = (
                failed.get(check["kernel"], False) or check["status"] != "pass"
            )
    print(f"{len(failed)} kernels ran, and {sum(failed.values())} failed.")
    if any(failed.values()):
        first = list(failed.values()).index(True) + 1
        print(
            f"The first was number {first}, after {minutes * first / len(failed):.2f} CPU minutes."
        )


if __name__ == "__main__":
    main()
