"""Mobile and embedded GPUs, as the fault layer simulates them."""

import json
import shutil
import unittest

from harness import LAYER, ProgramTest

CONV = "conv src=1x8x9x9 weights=16x8x3x3 bias=1"
LARGE = "conv src=2x8x40x40 weights=48x8x3x3"


class SmallGpus(ProgramTest):
    def run_on(self, limits, *args, status=0, **env):
        shutil.rmtree(self.dir / "out", ignore_errors=True)
        args = ["run", *args, "--icd", LAYER, "--out", "out", "--reduce-seconds", 0]
        done = self.opcert(*args, env={"OPCERT_SIMULATE": limits, **env}, status=status)
        return done if status == 77 else self.results("out")

    def assert_all_pass(self, results):
        self.assertEqual({r["status"] for r in results}, {"pass"}, results)

    def test_kernels_fit_the_devices_work_groups_and_their_own(self):
        for limits in "group=4", "kernel_group=64,local=16384":
            self.assert_all_pass(self.run_on(limits, CONV, "--variant", "direct,tiled"))

    def test_a_specialised_kernel_fits_four_constant_arguments(self):
        case = "eltwise src=2x3,2x3,1x3,3 post=add:channel,relu"
        self.assert_all_pass(
            self.run_on("constants=4", case, "--build", "specialised", "--variant", "direct")
        )

    def test_workers_share_the_devices_memory(self):
        cases = [f"convert src=1000000 seed={seed}" for seed in range(12)]
        self.assert_all_pass(self.run_on("memory=1e7", *cases, "--variant", "direct", "--jobs", 3))
        large = self.run_on(
            "memory=1e7", "convert src=2000000", cases[0], "--variant", "direct", "--jobs", 1
        )[0]
        self.assertIn("the device has 10000000", large["reason"])

    def test_a_long_launch_goes_in_pieces_unless_it_is_forced(self):
        # Only a launch in pieces has a second one to lose.
        second_is_lost = {"OPCERT_FAULT": "lost_launch", "OPCERT_FAULT_LAUNCH": "2"}
        for variant in "direct", "tiled":
            args = [LARGE, "--variant", variant, "--launch-seconds"]
            self.assert_all_pass(self.run_on("", *args, 1e-9))
            self.assert_all_pass(self.run_on("", *args, 0, **second_is_lost))
            self.run_on("", *args, 1e-9, status=1, **second_is_lost)

    def test_a_loop_too_long_for_the_watchdog_is_a_skip_that_can_be_forced(self):
        args = [
            "conv src=1x200000x1 weights=1x200000x1",
            CONV,
            "--variant",
            "direct",
            "--launch-seconds",
        ]
        skipped = [r for r in self.run_on("watchdog=100", *args, 1e-6) if r["status"] != "pass"]
        self.assertEqual([r["status"] for r in skipped], ["skip"])
        self.assertIn("--launch-seconds 0 forces it", skipped[0]["reason"])
        self.assert_all_pass(self.run_on("watchdog=100", *args, 0))

    def test_a_device_may_flush_subnormals(self):
        case = "convert src=4096 post=scale:0.5 dst_type=f16 fill=special"
        self.assert_all_pass(
            self.run_on("flush", case, "eltwise src=999,999 fill=special", "--variant", "direct")
        )

    def test_a_device_without_a_compiler_is_not_tested(self):
        self.assertIn("has no compiler", self.run_on("no_compiler", CONV, status=77).stderr)

    def test_a_vendors_own_library_is_listed_once_and_loads_no_other(self):
        for name in "one.icd", "two.icd":
            (self.dir / name).write_text(f"lib{name}.so\n")
        own = {"LD_PRELOAD": str(LAYER), "OCL_ICD_VENDORS": str(self.dir)}
        (device,) = json.loads(self.opcert("devices", "--json", env=own).stdout)[:1]
        self.assertEqual(device["library"], str(LAYER.resolve()))
        self.opcert("run", CONV, "--variant", "direct", "--out", "out", env=own)
        self.assertEqual(len(self.results("out")), 1)
        done = self.opcert("run", CONV, "--icd", "/nonexistent.so", env=own, status=2)
        self.assertIn("is a driver itself", done.stderr)


if __name__ == "__main__":
    unittest.main()
