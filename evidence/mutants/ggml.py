"""Says which planted faults of the ops below would pass the criterion of ggml's test-backend-ops.

That criterion is a limit on the normalised mean squared error of one op, for uniform inputs. Here
it gets the shapes, types and layouts of `standard`, and any stray write counts as caught. Post-ops
and cases of more than 3e7 products are left out, so a fault that needs them is reported as unseen.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from catalogue import Mutant, load

OPS = """attention concat deconv gather matmul norm permute pool reduction rope slice
    softmax""".split()
LIMITS = {"matmul": 5e-4, "attention": 5e-4}
OTHER_LIMIT = 1e-7


def judge(options: argparse.Namespace, mutant: Mutant) -> tuple[str, str]:
    """The verdict, which is "caught", "tolerated", "unseen" or "INVALID", and its grounds."""
    limit = str(LIMITS.get(mutant.op, OTHER_LIMIT))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, mutant.keys["file"]).write_text(mutant.mutated(), encoding="utf-8")
        done = subprocess.run(
            [options.program, mutant.op, mutant.variant, folder, limit],
            env={**os.environ, "OCL_ICD_VENDORS": options.icd},
            capture_output=True,
            text=True,
            check=False,
        )
    if done.returncode:
        return "INVALID", f"exit status {done.returncode}: {done.stderr.strip()}"
    verdict, grounds = done.stdout.splitlines()[-1].split(maxsplit=1)
    return verdict, grounds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the path of ggml_criterion")
    parser.add_argument("--only", default="", metavar="REGEX", help="only mutants with such names")
    parser.add_argument("--icd", default="/etc/OpenCL/vendors/pocl.icd", help="the driver")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    mutants = [m for m in load() if m.kind == "kernel" and m.op in OPS]
    mutants = [m for m in mutants if re.search(options.only, m.name)]
    if not mutants:
        parser.error(f"no mutant's name matches '{options.only}'")
    width = max(len(mutant.name) for mutant in mutants)
    verdicts: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        judged = pool.map(partial(judge, options), mutants)
        for mutant, (verdict, grounds) in zip(mutants, judged, strict=True):
            verdicts[verdict] += 1
            print(f"{mutant.name:{width}}  {verdict:9}  {grounds}", flush=True)
    print(
        f"\nOf {len(mutants)} faults, ggml's criterion lets through "
        f"{verdicts['tolerated'] + verdicts['unseen']}: {verdicts['tolerated']} stay within its "
        f"limit, and uniform inputs never show {verdicts['unseen']}."
    )
    return 1 if verdicts["INVALID"] else 0


if __name__ == "__main__":
    sys.exit(main())
