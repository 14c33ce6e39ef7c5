"""examples/pytorch.py against `golden compare`. Needs PyTorch, NumPy and safetensors."""

import json
import subprocess
import sys
import unittest

import numpy as np
from harness import SRCDIR, ProgramTest
from safetensors.torch import load_file, save_file

EXAMPLE = SRCDIR / "datasets/examples/pytorch.py"
# Each has an output exactly halfway between two pixels.
TIES = [{2, 41}, {14, 23}, {2905, 2938}]


def difference(p):
    """Why PyTorch may give another answer, as docs/golden.md lists it."""
    if p.get("mode") == "nearest" and {p["src"][-1], p["dst"][-1]} in TIES:
        return "at a tie"
    return None


class PyTorch(ProgramTest):
    def compute(self, *selection):
        self.opcert("golden", "write", "data", *selection)
        command = [sys.executable, EXAMPLE, "data", "out"]
        subprocess.run(command, cwd=self.dir, check=True, stdout=subprocess.DEVNULL)
        return json.loads((self.dir / "data/manifest.json").read_text())["cases"]

    def test_a_network_is_accepted_and_one_altered_element_is_not(self):
        cases = self.compute("--network", "mobilenetv2", "--op", "conv")
        path = self.dir / "out" / cases[0]["file"]
        self.opcert("golden", "compare", "data", "out")
        dst = load_file(path)["dst"].clone()
        dst[0, 7, 0, 0] += 0.1
        path.unlink()
        save_file({"dst": dst}, path)
        report = self.opcert("golden", "compare", "data", "out", status=1).stdout
        self.assertIn(": 1 of 401408 elements are wrong", report)
        self.assertIn("[0, 7, 0, 0] expected", report)

    def test_curated_cases_differ_only_where_the_manual_says(self):
        ops = "conv", "resample", "resample_bwd"
        lines = "".join((SRCDIR / f"datasets/cases/{op}.txt").read_text() for op in ops)
        (self.dir / "list").write_text(lines)
        params = {case["id"]: case["params"] for case in self.compute("--cases", "list")}
        self.opcert("golden", "compare", "data", "out", "--out", "results", status=1)
        computed = {path.stem for path in (self.dir / "out").iterdir()}
        checks = [check for check in self.results("results") if check["id"] in computed]
        failed = [check for check in checks if check["status"] != "pass"]
        print(f"\n{len(checks) - len(failed)} of PyTorch's {len(checks)} outputs are accepted")
        self.assertGreater(len(checks), 100)
        for check in failed:
            why = difference(params[check["id"]])
            self.assertTrue(why, f"{check['case']}: {check['reason']}")
            print(f"PyTorch differs {why}: {check['case']}")


class NumPy(ProgramTest):
    def test_what_numpy_writes_comes_back(self):
        values = np.arange(-12, 12).reshape(2, 3, 4)
        for name, own in ("f32", "f4"), ("f16", "f2"), ("s32", "i4"), ("s8", "i1"), ("bf16", "f4"):
            for dtype, order, version in [
                (f"<{own}", "F", 1),
                (f">{own}", "C", 2),
                (">f8", "F", 3),
                ("<i8", "C", 1),
            ]:
                with open(self.dir / "in.npy", "wb") as file:
                    np.lib.format.write_array(file, values.astype(dtype, order), (version, 0))
                case = f"convert src=2x3x4 type={name}"
                self.opcert("eval", case, "--input", "src=in.npy", "--output", "out.npy")
                result = np.load(self.dir / "out.npy")
                self.assertEqual(result.dtype, np.dtype(own))
                np.testing.assert_array_equal(result, values)


if __name__ == "__main__":
    unittest.main()
