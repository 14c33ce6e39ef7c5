"""GoogleTest's protocol and --bisect. With RUNNERS=real, also CTest, Meson and git themselves."""

import os
import re
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import LAYER, OPCERT, SRCDIR, ProgramTest

POCL = Path("/etc/OpenCL/vendors/pocl.icd")
CASE = "broadcast src=2 dst=4 type=s8 fill=sweep seed=5"
# broadcast.direct passes, broadcast.vector fails, and nothing else has a case.
FAULT = {"OPCERT_FAULT": "lost_launch", "OPCERT_FAULT_MATCH": "void copy_vector"}
OPTIONS = [CASE, "--icd", str(LAYER), "--jobs", "1"]
THREE = {"broadcast.direct": "OK", "broadcast.vector": "FAILED", "convert.direct": "SKIPPED"}


def statuses(output):
    """As Mesa's gtest-runner reads them: the first word in brackets ends a test."""
    found, current = {}, None
    for line in output.splitlines():
        if current and (word := re.search(r"\[\s*(\S*)\s*\]\s", line)):
            found[current], current = word[1], None
        elif line.startswith("[ RUN      ] "):
            current = line.split()[-1]
    return found


@unittest.skipUnless(POCL.exists(), "PoCL is not installed")
class Protocol(ProgramTest):
    def names(self, *options):
        names = []
        for line in self.opcert(*options, "--gtest_list_tests").stdout.splitlines():
            self.assertRegex(line, r"^(\w+\.|  \w+)$")
            if line.endswith("."):
                group = line
            else:
                names.append(group + line.strip())
        return names

    def test_the_list_needs_no_command_and_follows_the_options(self):
        names = self.names()
        self.assertEqual(len(set(names)), len(names))
        self.assertLessEqual({*THREE, "conv.1x1_subgroup", "conv.generated"}, set(names))
        self.assertEqual(self.names("run", *OPTIONS), ["broadcast.direct", "broadcast.vector"])
        self.assertEqual(
            self.names("--gtest_filter=con?.d*:convert.direct-*wise*"),
            ["conv.direct", "convert.direct"],
        )

    def test_a_test_passes_fails_or_is_skipped(self):
        chosen = "--gtest_filter=" + ":".join(THREE), "--gtest_also_run_disabled_tests"
        done = self.opcert(*chosen, *OPTIONS, "--gtest_output=xml:a.xml", env=FAULT, status=1)
        self.assertEqual(statuses(done.stdout), THREE)
        self.assertRegex(done.stdout, r"\(\d\) expected")
        root = ElementTree.parse(self.dir / "a.xml").getroot()
        self.assertEqual([root.get(key) for key in ("tests", "failures", "skipped")], [*"311"])
        self.assertEqual(root.find("*/*[failure]").get("name"), "vector")

    def test_all_tests_together_are_the_whole_run(self):
        level = "--op", "convert,broadcast", "--device", "cpu", "--shard", "1/20"
        self.opcert("--gtest_filter=*", *level, "--out", "tests")
        self.opcert("run", *level, "--out", "plain")
        ids = [sorted(one["id"] for one in self.results(name)) for name in ("tests", "plain")]
        self.assertEqual(*ids)

    def test_a_baseline_decides_a_tests_status(self):
        (self.dir / "rules").write_text("rule variant=vector status=fail\n")
        run = "--gtest_filter=broadcast.vector", *OPTIONS, "--baseline", "rules"
        done = self.opcert(*run, "--out", "out", "--reduce-seconds", "0", env=FAULT)
        self.assertEqual(statuses(done.stdout), {"broadcast.vector": "OK"})
        (self.dir / "rules").write_text(f"rule status=fail example={self.results('out')[0]['id']}")
        done = self.opcert(*run, status=1)
        self.assertEqual(statuses(done.stdout), {"broadcast.vector": "FAILED"})

    def test_nothing_passes_without_a_driver_or_a_test(self):
        nowhere = {"OCL_ICD_VENDORS": str(self.dir), "OCL_ICD_FILENAMES": ""}
        run = "--gtest_filter=broadcast.direct", CASE
        done = self.opcert(*run, env=nowhere, status=77)
        self.assertEqual(statuses(done.stdout), {"broadcast.direct": "SKIPPED"})
        done = self.opcert(*run, "--icd", LAYER, env={"OPCERT_FAULT": "start_crash"}, status=1)
        self.assertEqual(statuses(done.stdout), {"broadcast.direct": "FAILED"})
        self.assertIn("no test matches", self.opcert("--gtest_filter=a.b", status=2).stderr)
        self.assertIn("not offered", self.opcert("--gtest_repeat=2", status=2).stderr)

    def test_bisect_tells_a_wrong_driver_from_one_that_cannot_be_tested(self):
        run = "run", "--bisect", CASE
        self.opcert(*run, "--icd", LAYER)
        self.opcert(*run, "--icd", LAYER, env=FAULT, status=1)
        self.opcert(*run, "--icd", LAYER, env={"OPCERT_FAULT": "start_crash"}, status=125)
        self.opcert(*run, "--icd", "./absent.so", status=125)
        self.opcert(
            *run, env={"OCL_ICD_VENDORS": str(self.dir), "OCL_ICD_FILENAMES": ""}, status=125
        )
        self.opcert(*run, "convert src=0", status=2)


WRAPPER = """
#include <stdlib.h>
/* A driver that is PoCL, which it links, with options of its own for the compiler. */
__attribute__((constructor)) static void start(void)
{
    setenv("POCL_EXTRA_BUILD_FLAGS", "%s", 1);
}
"""


@unittest.skipUnless(os.environ.get("RUNNERS") == "real", "make check-runners runs these")
class RealRunners(ProgramTest):
    def sh(self, *command, status=0, env=None):
        env = {**os.environ, **(env or {})}
        done = subprocess.run(
            command, cwd=self.dir, env=env, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def test_ctest_with_the_file_for_pocl(self):
        (self.dir / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.18)\nproject(driver NONE)\nenable_testing()\n"
            f"add_subdirectory({SRCDIR}/tools/runners/pocl opcert)\n"
            'message(STATUS "Suites: ${ACTUALLY_ENABLED_TESTSUITES}")\n'
        )
        flags = "--build;generic;--op;broadcast,convert;--filter;^broadcast.*s8"
        options = f"-DOPCERT_PROGRAM={OPCERT}", f"-DOPCERT_FLAGS={flags}"
        self.assertIn("Suites: opcert", self.sh("cmake", "-B", "build", *options))
        (self.dir / "build/ocl-vendors").mkdir()
        (self.dir / "build/ocl-vendors/pocl-tests.icd").write_text(f"{LAYER}\n")
        ctest = "ctest", "--test-dir", "build", "-L", "opcert", "-R", f"({'|'.join(THREE)})$"
        said = self.sh(*ctest, env=FAULT, status=8)
        print(said)
        for name, word in zip(THREE, ("Passed", "Failed", "Skipped"), strict=True):
            self.assertRegex(said, rf"opcert/{name} \.+[ *]+{word}")

    def test_meson(self):
        (self.dir / "meson.build").write_text(
            f"project('driver')\nopcert = find_program('{OPCERT}')\n"
            f"foreach name : {list(THREE)}\n"
            f"  args = {OPTIONS} + ['--gtest_filter=' + name]\n"
            "  test(name, opcert, args: args, protocol: 'gtest')\n"
            "endforeach\n"
        )
        self.sh("meson", "setup", "build")
        said = self.sh("meson", "test", "-C", "build", "--num-processes", "1", env=FAULT, status=1)
        print(said)
        for name, word in zip(THREE, ("OK", "FAIL", "SKIP"), strict=True):
            self.assertRegex(said, rf"{name} +{word}")
        junit = ElementTree.parse(self.dir / "build/meson-logs/testlog.junit.xml")
        self.assertEqual(junit.find("*/testcase[failure]").get("name"), "vector")

    def test_git_bisect_finds_the_commit_that_broke_a_driver(self):
        git = "git", "-c", "user.name=test", "-c", "user.email=test@example.org"
        good, bad = WRAPPER % "-DFAST", WRAPPER % "-D_cl_exp=_cl_exp2"
        crashing = good.replace("setenv", "abort(); setenv")
        history = [good, good, good, crashing, good, bad, bad, bad]
        self.sh(*git, "init")
        for number, text in enumerate(history):
            (self.dir / "wrapper.c").write_text(f"/* {number} */{text}")
            self.sh(*git, "add", "wrapper.c")
            self.sh(*git, "commit", "-m", f"Change {number}")
        step = (
            "cc -shared -fPIC wrapper.c -o driver.so -Wl,--no-as-needed -l:libpocl.so.2"
            " || exit 125\n"
            "\"$OPCERT\" run 'convert src=8 post=exp' --variant direct --icd ./driver.so --bisect"
        )
        self.sh(*git, "bisect", "start", "HEAD", "HEAD~7")
        self.sh(*git, "bisect", "run", "sh", "-c", step)
        log = self.sh(*git, "bisect", "log")
        print(log)
        self.assertRegex(log, r"# skip: .* Change 3\n")
        self.assertRegex(log, r"# first bad commit: .* Change 5\n")


if __name__ == "__main__":
    unittest.main()
