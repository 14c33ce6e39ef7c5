"""matmul's kernels on a device with work-groups of 4 and little local memory."""

import unittest

from harness import LAYER, ProgramTest

BLOCKS = "matmul src=2x768 weights=13x768 transpose=weights weights_type=q4_k bias=1 fill=exact"


class SmallGroups(ProgramTest):
    def test_tiles_and_reductions_shrink_to_fit(self):
        cases = [BLOCKS, f"{BLOCKS} precision=q8", "matmul src=2x11x19 weights=11x9 transpose=src"]
        self.opcert(
            "run", *cases, "--variant=tiled,gemv", "--icd", LAYER, "--out=out",
            env={"OPCERT_SIMULATE": "group=4,local=16384"},
        )  # fmt: skip
        self.assertEqual([check["status"] for check in self.results("out")], ["pass"] * 5)


if __name__ == "__main__":
    unittest.main()
