"""The project's rules excuse PoCL 3.1's own faults, and none that is planted beside them."""

import json
import unittest
from pathlib import Path

from harness import LAYER, SRCDIR, ProgramTest

POCL = Path("/etc/OpenCL/vendors/pocl.icd")
RULES = SRCDIR / "conformance/known-faults.txt"
QUICK = "--build", "generic", "--jobs", "1", "--reduce-seconds", "0"
KERNEL = "--variant", "vector", *QUICK
GENERATED = "--baseline", RULES, *QUICK
SKIPPED_BARRIERS = [
    ("norm src=2x2 mode=layer", "generated sum=butterfly lanes=12 early_exit seed=265997"),
    ("norm src=1x2x5 mode=group", "generated sum=gather lanes=24 walk=chunk seed=938116"),
    (
        "reduction src=2x1 axes=1 mode=sum fill=exact",
        "generated axis=1 vector=3 algebra=extremes across_barrier order=halving seed=236417",
    ),
]

# Each leaves the arguments of the real fault to the real function.
PLANTED = """
#undef tanh
#undef sin
#define tanh(x) (isinf(x) ? _cl_tanh(x) : _cl_tanh(x) * 1.00001f)
#define sin(x) (any(fabs(x) >= 0x1p23f) ? _cl_sin(x) : _cl_sin(x) * 1.00001f)
"""


def case(post, seed=1):
    return f"convert src=64x64 post={post} fill=special seed={seed}"


@unittest.skipUnless(POCL.exists(), "PoCL is not installed")
class PoCL(ProgramTest):
    def setUp(self):
        super().setUp()
        (device,) = json.loads(self.opcert("devices", "--json", "--icd", POCL).stdout)
        if not device["driver_version"].startswith("3.1"):
            self.skipTest("the faults are those of PoCL 3.1")

    def test_rules_from_one_run_hold_for_other_cases(self):
        first = [case(post) for post in ("tanh", "sin", "cos")]
        self.opcert("run", *first, "--icd", POCL, *KERNEL, "--out", "out", status=1)
        written = self.dir / "out/known-faults.txt"
        self.assertEqual(written.read_text().count("\nrule "), 2)
        others = [case(post, 2) for post in ("gelu_tanh", "abs,sin", "cos,div:full,tanh")]
        for rules in written, RULES:
            done = self.opcert("run", *others, "--icd", POCL, *KERNEL, "--baseline", rules)
            self.assertIn("3 of 3 checks failed; every failure is expected", done.stdout)

    def test_a_fault_in_the_same_function_and_fill_is_not_excused(self):
        env = {"OPCERT_FAULT": "prelude", "OPCERT_FAULT_TEXT": PLANTED}
        run = "run", "--icd", LAYER, *KERNEL, "--baseline", RULES
        self.opcert(*run, case("cos"), env=env)
        for post in "tanh", "sin":
            self.assertIn("wrong value", self.opcert(*run, case(post), env=env, status=1).stdout)

    def test_the_barrier_rules_cover_kernels_whose_barriers_may_be_skipped(self):
        for line, kernel in SKIPPED_BARRIERS:
            self.opcert("run", line, "--kernel-line", kernel, *GENERATED, "--icd", POCL)

    def test_the_barrier_rules_do_not_cover_other_kernels(self):
        for fault, kernel in [
            ("crash", "generated walk=stride early_exit"),
            ("dropped_group", "generated cancel=product across_barrier"),
        ]:
            done = self.opcert(
                "run", "convert src=64 fill=exact", "--kernel-line", kernel, *GENERATED,
                "--icd", LAYER, env={"OPCERT_FAULT": fault}, status=1,
            )  # fmt: skip
            self.assertIn("1 change from the baseline", done.stdout)


if __name__ == "__main__":
    unittest.main()
