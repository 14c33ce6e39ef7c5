"""Weak cases are named by every command, and their twins catch what they let through."""

import json
import math
import struct
import subprocess
import unittest

from harness import BUILDDIR, ProgramTest

LONG_SUMS = [
    "conv src=1x200000x1 weights=2x200000x1",
    "conv src=1x14336x8 weights=2x14336x1 type=f16",
    "conv src=1x4096x8 weights=8x4096x1 post=relu",
]
WEAK = LONG_SUMS[2]


def wrapping_cast(x):
    return (round(x) + 128) % 256 - 128


def overflowing_softplus(x):
    return math.log1p(math.exp(x)) if x < 88.72 else math.inf


def overflowing_gelu(x):
    z = 2 * math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)
    return x * math.exp(z) / (math.exp(z) + 1) if z < 88.72 else math.nan


class Weak(ProgramTest):
    def test_every_command_names_a_weak_case_and_the_remedy(self):
        for case in WEAK, "conv src=1x4x8 weights=8x4x1":
            name = "weak" if case == WEAK else "sharp"
            (self.dir / f"{name}-out").mkdir()
            id_ = self.opcert("list", "--ids", case).stdout.split()[-1]
            for command in [
                ["list", case],
                ["run", case, "--device", "cpu"],
                ["eval", case, "--output", f"{name}-out/{id_}.npy"],
                ["golden", "write", name, case],
                ["golden", "verify", name],
                ["golden", "compare", name, f"{name}-out"],
            ]:
                done = self.opcert(*command)
                self.assertEqual("--twins" in done.stdout + done.stderr, case == WEAK, command)
                if case == WEAK and command[0] != "eval":
                    self.assertIn(case, done.stdout)
            entry = json.loads((self.dir / name / "manifest.json").read_text())["cases"][0]
            self.assertEqual(entry.get("weak", False), case == WEAK)

    def test_long_sums_are_weak_and_their_twins_are_not(self):
        self.opcert("run", *LONG_SUMS, "--twins", "--device", "cpu", "--out", "results")
        weak = {check["case"] for check in self.results("results") if check.get("weak")}
        self.assertEqual({case for case in weak if "same_sign" not in case}, set(LONG_SUMS))

    def test_twins_catch_each_fault_of_a_long_sum(self):
        program = BUILDDIR / "evidence/twins/twins.check"
        table = subprocess.check_output([program, *LONG_SUMS], text=True).splitlines()
        counts = {row[:24].strip(): [int(n) for n in row[24:].split()] for row in table[3:]}
        self.assertEqual(len(counts), 7)
        for fault, (by_case, by_twin, *_) in counts.items():
            self.assertEqual(by_case + by_twin, 2 if "TF32" in fault else 3, fault)
        self.assertEqual(counts["TF32 factors"][1], 2)

    def test_levels_and_networks_always_have_twins(self):
        for source in ["--level", "smoke", "--op", "conv"], ["--network", "mobilenetv2"]:
            listed = self.opcert("list", *source).stdout
            self.assertEqual(listed, self.opcert("list", *source, "--twins").stdout)
            self.assertGreater(listed.count("fill=sparse") + listed.count("fill=same_sign"), 25)

    def judge(self, case, function, *options, status):
        folder = f"{function.__name__}{status}"
        self.opcert("golden", "write", folder, case, *options)
        (self.dir / folder / "out").mkdir()
        for entry in json.loads((self.dir / folder / "manifest.json").read_text())["cases"]:
            data = (self.dir / folder / entry["file"]).read_bytes()
            start = 8 + int.from_bytes(data[:8], "little")
            start += json.loads(data[8:start])["src"]["data_offsets"][0]
            outputs = [function(x) for x in struct.unpack_from("<99f", data, start)]
            rounded = struct.unpack("<99f", struct.pack("<99f", *outputs))
            header = b"{'descr': '<f8', 'fortran_order': False, 'shape': (99,)}"
            (self.dir / folder / f"out/{entry['id']}.npy").write_bytes(
                b"\x93NUMPY\1\0%c\0" % len(header) + header + struct.pack("<99d", *rounded)
            )
        done = self.opcert("golden", "compare", folder, f"{folder}/out", status=status)
        self.assertEqual("wrong value" in done.stdout, bool(status))

    def test_twins_reach_the_edges_of_conversions_and_activations(self):
        for case, function in [
            ("convert src=99 dst_type=s8", wrapping_cast),
            ("convert src=99 post=softplus", overflowing_softplus),
            ("convert src=99 post=gelu_tanh", overflowing_gelu),
        ]:
            self.judge(case, function, status=0)
            self.judge(case, function, "--twins", status=1)


if __name__ == "__main__":
    unittest.main()
