"""Every tile that conv's kernels choose from, whole and ragged, whatever the levels sample."""

import unittest

from harness import SRCDIR, ProgramTest


class Tiles(ProgramTest):
    def check(self, variant, build, cases, *options):
        self.opcert(
            "run", *cases, "--device=portable", f"--variant={variant}", f"--build={build}",
            "--out=out", *options,
        )  # fmt: skip
        self.assertEqual([check["status"] for check in self.results("out")], ["pass"] * len(cases))

    def check_tiling(self, filters, pixels, case):
        """The program builds only with the tile that is expected."""
        guard = f"#if TILE_ROWS != {filters} || TILE_COLUMNS != {pixels}\n#error tile\n#endif\n"
        kernel = SRCDIR / "ocl/ops/conv/conv_tiled.cl"
        (self.dir / kernel.name).write_text(guard + kernel.read_text())
        self.check("tiled", "specialised", [case], "--kernel-dir=.")

    def test_large_tile(self):
        case = "conv src=2x10x6x7 weights=134x5x3x3 groups=2 pad=1 bias=1 halo=1 dst_layout=c16"
        self.check_tiling(64, 64, case)

    def test_wide_tile(self):
        case = "conv src=3x8x9x11 weights=17x8x2x3 pad=1 type=u8 src_zero=7 dst_type=s32"
        self.check_tiling(16, 256, case)

    def test_each_shape_and_depth_of_1x1_subgroup(self):
        images = ["1x7", "3x5", "2x14", "5x13", "2x8", "3x15"]  # 7x1, 7x2 and 8x1
        cases = [
            f"conv src=2x{channels}x{image} weights={filters}x{channels}x1x1 bias=1 halo=1"
            for image in images
            for filters in (9, 16, 17, 32, 64, 65)
            for channels in (1, 4, 7)
        ]
        self.check("1x1_subgroup", "generic", cases)


if __name__ == "__main__":
    unittest.main()
