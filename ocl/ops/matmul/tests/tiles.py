"""The tiles of matmul's kernels."""

import unittest

from harness import LAYER, ProgramTest

BLOCKS = "matmul src=2x768 weights=13x768 transpose=weights weights_type=q4_k bias=1 fill=exact"


class Tiles(ProgramTest):
    def test_standard_fills_the_larger_tiles(self):
        large = "src=[0-9]{3,}x[0-9]+ weights=[0-9]{3,}x[0-9]{2,} .*fill=exact"
        cases = self.opcert("list", "--level=standard", "--op=matmul", "--filter", large)
        lines = {
            self.opcert("kernel", case, "--variant=tiled").stderr.splitlines()[0]
            for case in cases.stdout.splitlines()
        }
        self.assertLessEqual({"kernel line: tiled tile=64", "kernel line: tiled tile=128"}, lines)

    def test_tiles_and_reductions_shrink_to_work_groups_of_4(self):
        cases = [BLOCKS, f"{BLOCKS} precision=q8", "matmul src=2x11x19 weights=11x9 transpose=src"]
        self.opcert(
            "run", *cases, "--variant=tiled,gemv", "--icd", LAYER, "--out=out",
            env={"OPCERT_SIMULATE": "group=4,local=16384"},
        )  # fmt: skip
        self.assertEqual([check["status"] for check in self.results("out")], ["pass"] * 5)


if __name__ == "__main__":
    unittest.main()
