"""Each way in which a driver can die costs one check, and the run goes on."""

import os
import resource
import signal
import subprocess
import time
import unittest
from collections import Counter
from itertools import pairwise
from pathlib import Path

from harness import LAYER, OPCERT, ProgramTest

COPIES = [f"broadcast src={n} dst=2x{n}" for n in range(3, 7)]
RESAMPLINGS = [f"resample src=1x1x{n} dst=1x1x9" for n in range(3, 7)]
RUN = ["run", *COPIES, *RESAMPLINGS, "--icd", str(LAYER), "--variant", "direct", "--out", "out"]
RUN += ["--reduce-seconds", "0"]


def workers_of(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)


class Survival(ProgramTest):
    @classmethod
    def setUpClass(cls):
        # With the programs in the driver's cache, a short time-out cuts off nothing but a hang.
        subprocess.run([OPCERT, *RUN[: RUN.index("--out")]], capture_output=True, check=True)

    def fault(self, name, **more):
        settings = {"OPCERT_FAULT": name, "OPCERT_FAULT_MATCH": "resample_direct"}
        return settings | {f"OPCERT_FAULT_{key.upper()}": str(v) for key, v in more.items()}

    def assert_costs(self, count, status, words):
        results = self.results("out")
        self.assertEqual(Counter(r["status"] for r in results), {"pass": 8 - count, status: count})
        for result in results:
            if result["status"] != "pass":
                self.assertRegex(result["case"], "^resample")
                self.assertIn(words, result["reason"])

    def test_death_in_a_kernel_costs_one_check(self):
        for name, status, words in [
            ("crash", "crash", "SIGSEGV"),
            ("exit", "crash", "exited with status 0"),
            ("hang", "timeout", "while running the kernel"),
            ("lost_device", "error", "CL_OUT_OF_RESOURCES"),
            ("lost_launch", "flaky", "never written"),
        ]:
            with self.subTest(name):
                self.setUp()
                env = self.fault(name, once=self.dir / "fired")
                self.opcert(*RUN, "--timeout", 6 if name == "hang" else 300, env=env, status=1)
                self.assert_costs(1, status, words)

    def test_a_program_that_cannot_be_built_is_tried_once(self):
        for name, status, words in [
            ("build_error", "error", "<"),
            ("compiler_crash", "crash", "while building the program"),
            ("compiler_hang", "timeout", "while building the program"),
        ]:
            with self.subTest(name):
                self.setUp()
                env = self.fault(name, log=self.dir / "builds")
                timeout = 6 if name == "compiler_hang" else 300
                self.opcert(*RUN, "--jobs", 3, "--timeout", timeout, env=env, status=1)
                self.assert_costs(4, status, words)
                self.assertEqual((self.dir / "builds").read_text().count(" aimed "), 1)

    def test_specialised_programs_of_one_case_never_share_a_worker(self):
        log = self.dir / "builds"
        args = ["run", COPIES[0], "--icd", LAYER, "--build", "specialised", "--jobs", 1]
        self.opcert(*args, env={"OPCERT_FAULT_LOG": str(log)})
        workers = [line.split()[0] for line in log.read_text().splitlines()]
        self.assertEqual(len(workers), 2)  # direct and vector
        self.assertNotEqual(*workers)

    def builds(self, *args):
        """The worker of each build in a part of `standard`, and whether it was unoptimised."""
        log = self.dir / "builds"
        run = "run", "--level", "standard", "--icd", LAYER, "--jobs", 1
        self.opcert(*run, *args, env={"OPCERT_FAULT_LOG": str(log)})
        lines = log.read_text().splitlines()
        return [(line.split()[0], "-cl-opt-disable" in line) for line in lines]

    def test_a_worker_that_has_built_unoptimised_builds_nothing_optimised(self):
        others = "/corpus:([^uv]|une|unaligned_vl|ve)"
        builds = self.builds("--op=convert", "--variant=corpus", "--exclude", others)
        after = [pair for pair in pairwise(builds) if pair[0][1]]
        self.assertTrue(after)
        for unoptimised, following in after:
            self.assertNotEqual(unoptimised[0], following[0])

    def test_unoptimised_builds_come_last_and_share_a_worker(self):
        builds = self.builds("--op=broadcast", "--exclude", "/(generic|binary|spirv|relaxed)@")
        last = [build for build in builds if build[0] == builds[-1][0]]
        self.assertGreater(len(last), 1)
        self.assertEqual(last, [build for build in builds if build[1]])

    def test_a_build_that_was_put_off_avoids_the_worker_of_its_case(self):
        only = "--op=broadcast", "--variant=direct", "--exclude", "/(generic|binary|spirv|relaxed)@"
        *earlier, put_off = self.builds(*only, "--build-options=-cl-opt-disable")
        self.assertTrue(earlier)
        self.assertNotIn(put_off, earlier)

    def test_a_wrong_answer_that_repeats_is_a_failure(self):
        self.opcert(*RUN, env=self.fault("lost_launch"), status=1)
        self.assert_costs(4, "fail", "never written")

    def test_a_driver_that_dies_at_start_fails_the_run(self):
        done = self.opcert(*RUN, env={"OPCERT_FAULT": "start_crash"}, status=1)
        self.assertIn("SIGSEGV", done.stdout + done.stderr)

    def test_what_a_driver_prints_stays_out_of_our_output(self):
        quiet = self.opcert(*RUN[: RUN.index("--out")], "--tap")
        noisy = self.opcert(*RUN[: RUN.index("--out")], "--tap", env={"OPCERT_FAULT": "noise"})
        self.assertEqual(noisy.stderr, quiet.stderr)
        self.assertEqual(len(noisy.stdout.splitlines()), len(quiet.stdout.splitlines()))

    def assert_resumes(self, finished):
        self.opcert(*RUN, status=2)
        self.opcert(*RUN, "--resume")
        results = self.results("out")
        self.assertEqual(results[: len(finished)], finished)
        self.assertEqual(len({r["id"] for r in results if r["status"] == "pass"}), 8)
        self.assertEqual(len(results), 8)

    def test_a_killed_run_leaves_no_worker_and_resumes(self):
        for number in signal.SIGINT, signal.SIGKILL:
            with self.subTest(number):
                self.setUp()
                env = os.environ | self.fault("hang", once=self.dir / "fired")
                command = [OPCERT, *RUN, "--jobs", "1", "--timeout", "600"]
                with subprocess.Popen(
                    command, cwd=self.dir, env=env, stdout=subprocess.PIPE
                ) as run:
                    wait_until((self.dir / "fired").exists)
                    (worker,) = workers_of(run.pid)
                    run.send_signal(number)
                    run.communicate()
                self.assertEqual(run.returncode, -number)
                wait_until(lambda worker=worker: not is_running(worker))
                finished = self.results("out")
                self.assertEqual(len(finished), 4)
                self.assert_resumes(finished)

    def test_a_crash_is_one_while_a_child_of_the_driver_lives_on(self):
        self.opcert(*RUN, "--timeout", 20, env=self.fault("crash,chatty_child"), status=1)
        self.assert_costs(4, "crash", "SIGSEGV")

    def test_verbose_passes_on_what_a_driver_prints_as_text(self):
        done = self.opcert(*RUN, "--verbose", env=self.fault("noise"))
        self.assertIn("not ok 1 - noise", done.stderr)
        self.assertNotIn("\x1b", done.stderr)

    def test_closed_descriptors_put_no_text_into_the_results(self):
        subprocess.run(
            ["sh", "-c", '"$@" <&- >&- 2>&-', "sh", OPCERT, *RUN], cwd=self.dir, check=True
        )
        self.assertEqual([r["status"] for r in self.results("out")], ["pass"] * 8)

    def disturb(self, disturbance, *prefix):
        """A run of many checks, which must all pass whatever happens to it in their midst."""
        cases = [f"broadcast src=3 dst=2x3 seed={seed}" for seed in range(3000)]
        command = [*prefix, OPCERT, "run", *cases, *RUN[RUN.index("--icd") :], "--jobs", "1"]
        results = self.dir / "out/results.jsonl"
        with subprocess.Popen(
            [*command, "--timeout", "3"], cwd=self.dir, stdout=subprocess.DEVNULL
        ) as run:
            wait_until(lambda: results.exists() and results.stat().st_size)
            run.send_signal(signal.SIGSTOP)
            disturbance(run.pid, [int(pid) for pid in workers_of(run.pid)])
            run.send_signal(signal.SIGCONT)
        self.assertEqual(run.returncode, 0)
        self.assertEqual(Counter(r["status"] for r in self.results("out")), {"pass": len(cases)})

    def test_a_job_that_is_suspended_past_the_time_out_blames_no_driver(self):
        def suspend(harness, workers):
            (worker,) = workers
            os.kill(worker, signal.SIGSTOP)
            os.kill(harness, signal.SIGCONT)
            time.sleep(3.5)
            os.kill(harness, signal.SIGSTOP)
            time.sleep(3.5)
            os.kill(harness, signal.SIGCONT)
            time.sleep(0.1)
            os.kill(worker, signal.SIGCONT)

        self.disturb(suspend)

    def test_a_scheduler_that_signals_the_workers_first_blames_no_driver(self):
        self.disturb(lambda _, workers: os.kill(workers[0], signal.SIGTERM))

    def test_a_run_under_nohup_outlives_its_terminal(self):
        self.disturb(lambda harness, _: os.kill(harness, signal.SIGHUP), "nohup")

    def test_a_full_disk_loses_nothing_that_was_finished(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

        cases = [f"convert src={n}" for n in range(1, 101)]
        run = ["run", *cases, "--device", "cpu", "--out", "out"]
        done = self.opcert(*run, preexec_fn=limit, status=1)
        self.assertIn("results.jsonl", done.stderr)
        self.assertGreater(len(self.results("out")), 10)
        self.opcert(*run, "--resume")
        self.assertEqual(sorted(r["case"] for r in self.results("out")), sorted(cases))


class Reduction(ProgramTest):
    CASE = "resample src=2x3x5x40 dst=2x3x9x50 type=f16 layout=c16 post=abs,scale:2 halo=1 seed=9"
    # Every output of the layer's resampling is wrong if, and only if, the chain calls fabs.
    FAULT = {"OPCERT_FAULT": "prelude", "OPCERT_FAULT_TEXT": "#undef fabs\n#define fabs(x) (x)\n"}

    def test_a_failure_shrinks_to_what_causes_it(self):
        args = ["reduce", self.CASE, "--icd", LAYER, "--variant", "direct", "--out", "bug"]
        done = self.opcert(*args, env=self.FAULT, status=1)
        self.assertRegex(
            done.stdout, r"Reduced to: resample src=1x1x\d dst=1x1x\d mode=nearest post=abs\n"
        )
        self.assertIn("The build specialised fails the same way.", done.stdout)
        self.assertIn("is not empty", self.opcert(*args, status=2).stderr)

        folder = self.dir / "bug"
        subprocess.run(["cc", "repro.c", "-lOpenCL"], cwd=folder, check=True)
        for fault, status in (self.FAULT, 1), ({}, 0):
            env = os.environ | fault | {"OCL_ICD_VENDORS": str(LAYER)}
            done = subprocess.run(
                ["./a.out"], cwd=folder, env=env, capture_output=True, check=False
            )
            self.assertEqual(done.returncode, status, done.stdout)

    def test_a_case_that_passes_leaves_no_folder(self):
        done = self.opcert(
            "reduce", COPIES[0], "--icd", LAYER, "--build", "generic", "--out", "bug"
        )
        self.assertIn("Nothing to reduce", done.stdout)
        self.assertFalse((self.dir / "bug").exists())


if __name__ == "__main__":
    unittest.main()
