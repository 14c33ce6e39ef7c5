"""What a reduction leaves in its folder, for faults that the fault layer plants."""

import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from unittest import mock

from harness import LAYER, ProgramTest

CASE = "convert src=4 post=abs fill=exact"
# A compiler that drops fabs.
FAULT = {"OPCERT_FAULT": "prelude", "OPCERT_FAULT_TEXT": "#undef fabs\n#define fabs(x) (x)\n"}
# A reduction makes dozens of builds, which take Oclgrind a twentieth of PoCL's time.
OCLGRIND = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
QUICK = {"OPCERT_FAULT_DRIVER": str(OCLGRIND)} if OCLGRIND.exists() else {}


@mock.patch.dict(os.environ, QUICK)
class Reproducers(ProgramTest):
    def reproduce(self, folder, *args, **env):
        """The exit status of the host program in a folder."""
        if not (folder / "a.out").exists():
            subprocess.run(
                ["cc", "-Wall", "-Werror", "repro.c", "-lOpenCL"], cwd=folder, check=True
            )
        env = os.environ | {"OCL_ICD_VENDORS": str(LAYER)} | env
        command = ["./a.out", *args]
        return subprocess.run(
            command, cwd=folder, env=env, capture_output=True, check=False
        ).returncode

    def test_a_fixed_kernels_failure_comes_down_to_a_few_lines(self):
        args = [CASE, "--icd", LAYER, "--variant", "direct"]
        self.opcert("reduce", *args, "--build", "generic", "--out", "bug", env=FAULT, status=1)
        folder = self.dir / "bug"
        kernel = (folder / "kernel.cl").read_text()
        self.assertIn("fabs", kernel)
        self.assertLessEqual(len(kernel.splitlines()), 6, kernel)
        summary = json.loads((folder / "reduction.json").read_text())
        self.assertEqual((summary["variant"], summary["lines"]), ("direct", kernel.count("\n")))
        report = (folder / "bug.md").read_text()
        self.assertIn("`-cl-opt-disable` does not cure it.", report)
        self.assertIn(kernel.splitlines()[0], report)

        self.assertEqual(self.reproduce(folder, **FAULT), 1)
        self.assertEqual(self.reproduce(folder), 0)
        self.assertEqual(self.reproduce(folder, "no such device"), 77)
        self.assertEqual(self.reproduce(folder, OCL_ICD_VENDORS=str(folder)), 77)

        trimmed = (folder / "fixed/kernel.cl").read_text()
        self.assertNotIn("#define", trimmed)
        uses = [
            trimmed.count(name) for name in re.findall(r"^static .*?(\w+\()", trimmed, re.MULTILINE)
        ]
        self.assertGreater(min(uses), 1)
        self.assertEqual(self.reproduce(folder / "fixed", **FAULT), 1)

    def test_binaries_and_spirv_run_or_say_why_not(self):
        run = ["run", CASE, "--icd", LAYER, "--variant", "direct"]
        run += ["--reduce-seconds", 0, "--build"]
        self.opcert(*run, "binary", "--out", "binary", env=FAULT, status=1)
        (folder,) = self.dir.glob("binary/failures/*")
        self.assertIn("clCreateProgramWithBinary", (folder / "repro.c").read_text())
        self.assertEqual(self.reproduce(folder, **FAULT), 1)

        self.opcert(*run, "spirv", "--out", "spirv", env={"PATH": str(self.dir)}, status=77)
        (skipped,) = self.results("spirv")
        self.assertRegex(skipped["reason"], "does not take SPIR-V|clang is not installed")

    @unittest.skipUnless(shutil.which("oclgrind") and shutil.which("clang"), "it needs Oclgrind")
    def test_the_script_for_cvise_keeps_only_valid_kernels_that_still_fail(self):
        run = ["run", CASE, "--icd", LAYER, "--kernel-line", "generated", "--reduce-seconds", 0]
        self.opcert(*run, "--out", "out", env=FAULT, status=1)
        (folder,) = self.dir.glob("out/failures/*")
        (self.dir / "cvise").symlink_to(shutil.which("true"))  # this test makes the candidates
        env = os.environ | FAULT | {"OCL_ICD_VENDORS": str(LAYER)}
        env["PATH"] = f"{self.dir}:{env['PATH']}"
        subprocess.run(["sh", "cvise.sh"], cwd=folder, env=env, check=True)

        def is_kept(candidate):
            (self.dir / "kernel.cl").write_text(candidate)
            asking = env | {"REPRODUCER": str(folder)}
            return not subprocess.call([folder / "cvise.sh"], cwd=self.dir, env=asking)

        kernel = (folder / "kernel.cl").read_text()
        body = kernel.index("\n{\n") + 1 + 2
        self.assertTrue(is_kept(kernel[:body] + "get_work_dim();" + kernel[body:]))
        self.assertFalse(
            is_kept(kernel[:body] + "volatile int a[1], i = 1; a[i] = 0;" + kernel[body:])
        )
        self.assertFalse(is_kept(kernel.replace("fabs", "(fabs)")))  # right, on this device too
        self.assertFalse(is_kept(kernel.replace("fabs", "")))  # wrong on any device


if __name__ == "__main__":
    unittest.main()
