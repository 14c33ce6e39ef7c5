"""Generated kernels on the command line."""

import re
import unittest

from harness import SRCDIR, ProgramTest

CASE = "matmul src=4x9 weights=9x3 type=s8 dst_type=s32"


class Generated(ProgramTest):
    def listed(self, *args):
        """Each generated kernel's line, with its cases."""
        kernels = {}
        for line in self.opcert("list", *args).stdout.splitlines():
            case, _, kernel = line.partition("  # ")
            if kernel:
                kernels.setdefault(kernel, []).append(case)
        return kernels

    def test_a_seed_names_so_many_kernels_each_with_several_cases(self):
        kernels = self.listed("--kernels", 40)
        self.assertEqual([len(cases) for cases in kernels.values()], [3] * 40)
        self.assertEqual(kernels, self.listed("--kernels", 40, "--seed", 1))
        self.assertFalse(kernels.keys() & self.listed("--kernels", 40, "--seed", 2).keys())

    def test_a_kernel_keeps_its_cases_in_one_shard(self):
        shards = [self.listed("--kernels", 30, "--shard", f"{i}/3") for i in (1, 2, 3)]
        self.assertEqual([len(shard) for shard in shards], [10] * 3)
        self.assertEqual(shards[0] | shards[1] | shards[2], self.listed("--kernels", 30))

    def test_kernels_follow_the_selection(self):
        for narrowing in ("--op", "softmax"), ("--filter", "^softmax"):
            kernels = self.listed("--kernels", 5, *narrowing)
            self.assertEqual([cases[0].split()[0] for cases in kernels.values()], ["softmax"] * 5)
        self.assertEqual(list(self.listed(CASE, "--kernels", 3).values()), [[CASE]] * 3)
        large = self.opcert("list", "convert src=9000x9000", "--kernels", 1, status=2)
        self.assertIn("generated kernels take only", large.stderr)

    def test_kernel_prints_the_source_alone(self):
        done = self.opcert("kernel", CASE, "--kernel-line", "generated sum=relay opt_disable")
        self.assertRegex(done.stdout, r"(?s)\Akernel void .*barrier\(.*\}\n\Z")
        self.assertIn("options: -cl-opt-disable", done.stderr)
        self.assertIn("matmul_direct", self.opcert("kernel", CASE, "--variant", "direct").stdout)
        for command in "kernel", "run":
            done = self.opcert(command, CASE, "--kernel-line", "generated loop=until", status=2)
            self.assertIn("loop=until is not one of while, do", done.stderr)

    def test_a_result_names_a_kernel_that_runs_again(self):
        self.opcert("run", "--kernels", 1, "--op", "convert", "--device", 0, "--out", "first")
        first = self.results("first")
        self.assertEqual([(r["variant"], r["status"]) for r in first], [("generated", "pass")] * 3)
        case, kernel = first[0]["case"], first[0]["kernel"]
        self.opcert("run", case, "--kernel-line", kernel, "--device", 0, "--out", "again")
        self.assertEqual(self.results("again"), first[:1])

    def test_the_manual_describes_every_choice(self):
        manual = (SRCDIR / "docs/generator.md").read_text()
        names = re.findall(r"^\w+ +(\w+)", self.opcert("kernel", "--choices").stdout, re.MULTILINE)
        self.assertGreater(len(names), 50)
        self.assertEqual([name for name in names if f"`{name}`" not in manual], [])


if __name__ == "__main__":
    unittest.main()
