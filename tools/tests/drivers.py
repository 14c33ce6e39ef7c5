"""Finding drivers, and running on the ones that are named."""

import hashlib
import json
import os
import shutil
import unittest
from pathlib import Path

from harness import LAYER, SRCDIR, ProgramTest

POCL = Path("/etc/OpenCL/vendors/pocl.icd")
CASE = "broadcast src=2 dst=4 type=s8 fill=sweep seed=5"


@unittest.skipUnless(POCL.exists(), "PoCL is not installed")
class Drivers(ProgramTest):
    def test_no_driver_is_never_a_pass(self):
        nowhere = {"OCL_ICD_VENDORS": str(self.dir), "OCL_ICD_FILENAMES": ""}
        for command in ["run", CASE], ["devices"]:
            done = self.opcert(*command, env=nowhere, status=77)
            self.assertIn("no OpenCL device was found", done.stderr)
        self.opcert("run", CASE, "--device", "cpu", env=nowhere)
        self.opcert("run", CASE, "--device", "0", env=nowhere, status=2)

    def test_a_driver_that_is_not_there_is_refused_with_the_reason(self):
        (self.dir / "libtext.so").write_text("not a library")
        self.assertIn("libtext.so", self.opcert("run", "--icd", "libtext.so", status=2).stderr)
        self.assertIn("No such file", self.opcert("run", "--icd", "./absent.so", status=2).stderr)

    def test_an_installed_driver_that_does_not_load_is_broken(self):
        shutil.copy(POCL, self.dir)
        for library, why in (
            ("libgone.so", "No such file"),
            ("libm.so.6", "no OpenCL driver"),
            ("", "names no"),
        ):
            (self.dir / "other.icd").write_text(library + "\n")
            env = {"OCL_ICD_VENDORS": str(self.dir)}
            self.opcert("run", CASE, "--variant", "direct", "--out", why, env=env, status=1)
            (broken,) = json.loads((self.dir / why / "run.json").read_text())["broken_drivers"]
            self.assertIn(why, broken["reason"])

    def test_a_bare_name_is_found_among_the_installed_drivers(self):
        self.assertIn("Portable", self.opcert("devices", env={"OCL_ICD_VENDORS": POCL.name}).stdout)

    def test_a_rebuilt_driver_gets_an_empty_cache(self):
        def cache():
            args = ["--icd", "./driver.so", "--variant", "direct", "--out", "out"]
            self.opcert("run", CASE, *args, env={"POCL_CACHE_DIR": str(self.dir / "cache")})
            (device,) = json.loads((self.dir / "out/run.json").read_text())["devices"]
            shutil.rmtree(self.dir / "out")
            self.assertEqual(device["binary_cache"]["state"], "keyed")
            folder = Path(device["binary_cache"]["how"].removeprefix("POCL_CACHE_DIR="))
            self.assertTrue(list(folder.rglob("program.bc")))
            return folder

        shutil.copy2(LAYER, self.dir / "driver.so")
        first = cache()
        self.assertEqual(cache(), first)
        shutil.copy2(LAYER, self.dir / "driver.so")  # with the same size and date
        second = cache()
        self.assertNotEqual(second, first)

        theirs = first.parent / "notes"
        theirs.touch()
        for path in first, theirs:
            os.utime(path, (0, 0))
        shutil.copy2(LAYER, self.dir / "driver.so")
        cache()
        self.assertEqual([path.exists() for path in (first, second, theirs)], [False, True, True])

    def test_variants_add_up_and_checks_can_be_excluded_by_name(self):
        both = ["run", CASE, "--icd", POCL, "--variant", "direct", "--variant", "VECTOR"]
        self.opcert(*both, "--out", "both")
        self.assertEqual({r["variant"] for r in self.results("both")}, {"direct", "vector"})
        self.opcert(*both, "--exclude", "/vector/generic@", "--out", "one")
        self.assertEqual([r["variant"] for r in self.results("one")], ["direct"])

    def test_a_kernel_folder_without_kernels_is_the_users_mistake(self):
        self.assertIn("holds no .cl file", self.opcert("run", "--kernel-dir", ".", status=2).stderr)

    def test_an_icd_file_as_windows_saves_it_names_just_that_driver(self):
        library = POCL.read_text().strip()
        (self.dir / "my.ICD").write_bytes(b"\xef\xbb\xbf" + library.encode() + b"\r\n\r\n")
        self.opcert("run", CASE, "--icd", "my.ICD", "--out", "out")
        devices = json.loads((self.dir / "out/run.json").read_text())["devices"]
        self.assertEqual([d["platform"] for d in devices], ["Portable Computing Language"])

    def test_a_device_goes_by_index_name_or_platform(self):
        (device,) = json.loads(self.opcert("devices", "--json", "--icd", POCL).stdout)
        for name in "0", device["name"].upper(), "portable comp":
            done = self.opcert("eval", CASE, "--icd", POCL, "--device", name)
            self.assertEqual(done.stdout, "5 6 5 6\n")

    def test_eval_gives_a_device_the_users_values(self):
        self.opcert("eval", "convert src=2 type=s8 fill=sweep seed=40", "--output", "x.npy")
        done = self.opcert("eval", CASE, "--icd", POCL, "--input", "src=x.npy")
        self.assertEqual(done.stdout, "40 41 40 41\n")

    def test_build_options_reach_the_compiler(self):
        args = ["--icd", POCL, "--variant", "direct", "--build-options", "-no-such-option"]
        self.assertIn("CL_INVALID_BUILD_OPTIONS", self.opcert("run", CASE, *args, status=1).stdout)

    def test_options_that_relax_maths_are_judged_by_the_relaxed_limits(self):
        run = "run", "convert src=99 post=sin", "--icd", LAYER, "--variant", "direct"
        relaxed = "--build-options=-cl-fast-relaxed-math"
        for error, options, status in (1e-4, [relaxed], 0), (1e-4, [], 1), (1e-2, [relaxed], 1):
            text = f"#undef sin\n#define sin(x) (_cl_sin(x) + {error}f)\n"
            env = {"OPCERT_FAULT": "prelude", "OPCERT_FAULT_TEXT": text}
            self.opcert(*run, *options, env=env, status=status)

    def test_the_results_show_a_replaced_kernel(self):
        text = (SRCDIR / "ocl/ops/broadcast/broadcast_direct.cl").read_bytes() + b"// mine\n"
        (self.dir / "mine").mkdir()
        (self.dir / "mine/broadcast_direct.cl").write_bytes(text)
        self.opcert("run", CASE, "--icd", POCL, "--kernel-dir", "mine", "--out", "out")
        (device,) = json.loads((self.dir / "out/run.json").read_text())["devices"]
        self.assertEqual(device["kernels"]["broadcast_direct.cl"], hashlib.sha256(text).hexdigest())
        self.assertEqual(device["variants"][0], "direct")

    def test_a_kernel_line_runs_just_that_kernel(self):
        self.opcert("run", CASE, "--icd", POCL, "--kernel-line", "vector width=4", "--out", "out")
        self.assertEqual([r["kernel"] for r in self.results("out")], ["vector width=4"])

    def test_a_variant_that_takes_no_case_tests_nothing(self):
        self.opcert("run", "convert src=4", "--icd", POCL, "--variant", "tiled", status=77)


if __name__ == "__main__":
    unittest.main()
