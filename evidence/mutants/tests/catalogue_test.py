"""The planted faults still fit the kernels, and their runner counts only real catches."""

import argparse
import sys
import unittest

from harness import BUILDDIR, SRCDIR, ProgramTest

sys.path.insert(0, str(SRCDIR / "evidence/mutants"))
import catalogue  # noqa: E402
import run  # noqa: E402

POCL = "/etc/OpenCL/vendors/pocl.icd"


class CatalogueTest(unittest.TestCase):
    def test_each_kernel_fault_applies(self):
        for mutant in catalogue.load():
            if mutant.kind == "kernel":
                with self.subTest(mutant.name):
                    self.assertNotEqual(mutant.mutated(), mutant.kernel().read_text())

    def test_text_that_is_gone_or_ambiguous_is_refused(self):
        for old in ("no such text", "at"):
            keys = {"file": "convert_direct.cl", "old": old, "new": ""}
            with self.assertRaises(catalogue.StaleError):
                catalogue.Mutant("stale", "kernel", keys).mutated()

    def test_each_kernel_file_has_a_fault(self):
        mutated = {mutant.keys.get("file") for mutant in catalogue.load()}
        kernels = {
            path.name for path in (SRCDIR / "ocl").rglob("*.cl") if path.parent.name != "corpus"
        }
        self.assertEqual(kernels - mutated, set())

    def test_a_small_device_is_spared_only_the_faults_beyond_it(self):
        mutant = catalogue.Mutant("large", "kernel", {"group": "64"})
        beyond = [mutant.is_beyond(s) for s in ("", "flush", "kernel_group=64", "group=4")]
        self.assertEqual(beyond, [False, False, False, True])

    def test_targets(self):
        for levels, met in (
            ({"smoke": 9, "standard": 1}, True),
            ({"smoke": 8, "standard": 2}, False),
            ({"smoke": 99, "SURVIVED": 1}, False),
            ({"smoke": 99, "INVALID": 1}, False),
        ):
            self.assertEqual(run.summarise(run.Counter(levels)), met)


class RunnerTest(ProgramTest):
    def trial(self, **keys):
        options = argparse.Namespace(
            build=BUILDDIR, icd=POCL, seed=None, verbose=False, simulate=""
        )
        mutant = catalogue.Mutant("test", "driver", {"on": "broadcast direct", **keys})
        (self.dir / "trial").mkdir()
        return run.Trial(options, mutant, self.dir / "trial")

    def test_a_lost_launch_is_caught(self):
        self.assertEqual(self.trial(fault="lost_launch").outcome().level, "smoke")

    def test_a_mutant_that_does_not_build_is_no_catch(self):
        outcome = self.trial(fault="build_error").outcome()
        self.assertEqual(outcome.level, "INVALID")
        self.assertIn("planted", outcome.detail)


if __name__ == "__main__":
    unittest.main(buffer=True)
