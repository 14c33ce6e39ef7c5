"""Has PyTorch compute random cases, and judges its outputs as a device's would be.

Each file ops/NAME.py states one op in PyTorch:

    KEYS = {"nan": "propagate"}  # optional: what the case must say to mean what PyTorch does

    def compute(p, src, weights):  # a manifest's params, then the inputs by name
        return src @ weights       # or raise NotImplementedError("why")

Float inputs arrive as float32, and integer ones as int64. The cases are those of the op's own
generator, without what every op shares and other peers check: layouts, post-ops and narrow outputs.
Nor do they allow narrow sums or factors, which would only widen the intervals.
"""

import argparse
import importlib
import itertools
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import torch
from safetensors.torch import load_file, save_file

SHARED_KEYS = """dst_type layout dst_layout halo dst_halo weights_halo post round overflow
    accumulate precision""".split()
INTEGERS = ("s32", "s8", "u8")
ANSWERS = ("expected", "lo", "hi")
LARGEST = 1 << 18  # elements of a tensor


def plain_line(line: str, op: ModuleType) -> str | None:
    """The case with a 32-bit output and no post-ops; None if it is a large one."""
    name, *words = line.split()
    keys = dict(word.split("=") for word in words)
    for shape in ",".join(keys.values()).split(","):
        sizes = shape.split("x")
        if len(sizes) > 1 and all(map(str.isdigit, sizes)):
            if torch.Size(map(int, sizes)).numel() > LARGEST:
                return None
    keys = {key: value for key, value in keys.items() if key not in SHARED_KEYS}
    whole = keys.get("type") in INTEGERS or keys.get("mode", "").startswith("arg")
    keys["dst_type"] = "s32" if whole else "f32"
    keys |= getattr(op, "KEYS", {})
    return " ".join([name, *map("=".join, keys.items())])


def drawn_lines(
    opcert: str, name: str, op: ModuleType, first_seed: int, count: int
) -> Iterator[str]:
    """Shuffled, since a level lists its edge classes one after another."""
    level = "standard" if count > 500 else "smoke"
    for seed in itertools.count(first_seed):
        listing = [opcert, "list", "--level", level, "--op", name, "--seed", str(seed)]
        lines = subprocess.check_output(listing, text=True).splitlines()
        random.Random(seed).shuffle(lines)
        yield from filter(None, (plain_line(line, op) for line in lines))


def stored(result: torch.Tensor, dst_type: str) -> Any:
    if dst_type == "f32":
        return result.float().contiguous()
    if result.is_floating_point():
        result = result.double().round().nan_to_num().clamp(-(2**31), 2**31 - 1)
    return result.int().contiguous()


def write_outputs(op: ModuleType, data: Path, outputs: Path) -> tuple[int, Counter[str]]:
    """Counts the cases that PyTorch computes, and its reasons for the others, which are dropped."""
    computed = []
    left_out: Counter[str] = Counter()
    manifest = json.loads((data / "manifest.json").read_text())
    for case in manifest["cases"]:
        inputs = {
            name: x.float() if x.is_floating_point() else x.long()
            for name, x in load_file(data / case["file"]).items()
            if name not in ANSWERS
        }
        try:
            result = stored(op.compute(case["params"], **inputs), case["params"]["dst_type"])
        except NotImplementedError as reason:
            left_out[str(reason)] += 1
            continue
        save_file({"dst": result}, outputs / f"{case['id']}.safetensors")
        computed.append(case)
    (data / "manifest.json").write_text(json.dumps(manifest | {"cases": computed}))
    return len(computed), left_out


def agrees(opcert: str, name: str, count: int, seed: int) -> bool:
    op = importlib.import_module(f"ops.{name}")
    with tempfile.TemporaryDirectory() as folder:
        data, outputs, cases = Path(folder, "data"), Path(folder), Path(folder, "cases.txt")
        cases.write_text(
            "\n".join(itertools.islice(drawn_lines(opcert, name, op, seed, count), count))
        )
        write = [opcert, "golden", "write", str(data), "--cases", str(cases)]
        subprocess.run(write, check=True, stdout=subprocess.DEVNULL)
        computed, left_out = write_outputs(op, data, outputs)
        compare = [opcert, "golden", "compare", str(data), str(outputs)]
        verdict = subprocess.run(compare, text=True, stdout=subprocess.PIPE, check=False)
    if verdict.returncode or not computed:
        print(f"FAILED {name}\n{verdict.stdout}", file=sys.stderr)
        return False
    print(f"PyTorch {torch.__version__}: {computed} cases of {name} agree")
    for reason, cases_left_out in left_out.most_common():
        print(f"  {cases_left_out} are left out: {reason}")
    return True


def main() -> int:
    every_op = sorted(file.stem for file in Path(__file__).with_name("ops").glob("*.py"))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("opcert", help="the program")
    parser.add_argument("ops", nargs="*", default=every_op)
    parser.add_argument("--cases", type=int, default=3000, help="of each op")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    torch.set_num_threads(1)
    verdicts = [agrees(args.opcert, name, args.cases, args.seed) for name in args.ops]
    return not all(verdicts)


if __name__ == "__main__":
    sys.exit(main())
