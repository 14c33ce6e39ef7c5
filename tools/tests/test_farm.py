"""What a run prints and stores, whole and in shards. The host stands in for a device."""

import os
import pty
import subprocess
import unittest

from harness import OPCERT, SRCDIR, ProgramTest

SELECTION = ["--op", "convert", "--filter", "seed=[0-9]*[05]$", "--device", "cpu"]


class Farm(ProgramTest):
    def verdicts(self, folder):
        keys = "id", "device", "variant", "build", "status", "hash"
        return sorted([check[key] for key in keys] for check in self.results(folder))

    def test_the_job_array_merges_to_the_verdicts_of_one_run(self):
        for task in "1", "2", "3", "4", "2":  # one is requeued
            subprocess.run(
                ["sh", SRCDIR / "tools/farm/slurm-array.sh", "farm", *SELECTION],
                cwd=self.dir,
                env={**os.environ, "SLURM_ARRAY_TASK_ID": task, "SLURM_ARRAY_TASK_MAX": "4"},
                stdout=subprocess.DEVNULL,
                check=True,
            )
        self.opcert("report", *self.dir.glob("farm/shard-*"), "--out", "merged")
        self.opcert("run", *SELECTION, "--out", "whole")
        self.assertGreater(len(self.verdicts("whole")), 20)
        self.assertEqual(self.verdicts("merged"), self.verdicts("whole"))

    def test_a_terminal_gets_a_bar_and_a_log_does_not(self):
        command = ["run", "convert src=4", "--device", "cpu"]
        self.assertNotIn("\x1b", self.opcert(*command).stdout)
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        env = {**os.environ, "TERM": "xterm"}
        subprocess.run([OPCERT, *command], stdout=terminal, env=env, check=True)
        self.assertIn(b"####] 100%", os.read(screen, 4096))


if __name__ == "__main__":
    unittest.main()
