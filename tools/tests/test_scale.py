"""The memory that merging, resuming and baselines take for each check. CHECKS sets their number."""

import json
import os
import subprocess
import unittest

from harness import OPCERT, ProgramTest

CHECKS = int(os.environ.get("CHECKS", "60000"))
MOST_BYTES = 100
RUN = "run", "convert src=4", "--device", "scalar"
LINE = (
    '{"id":"convert-%012x","case":"convert src=4","device":"scalar","variant":"scalar",'
    '"build":"generic","status":"pass"}\n'
)


class Scale(ProgramTest):
    def grow(self, folder, checks):
        """Adds made-up checks to a real run's folder."""
        self.opcert(*RUN, "--out", folder)
        with open(self.dir / folder / "results.jsonl", "a", encoding="utf-8") as results:
            results.writelines(LINE % number for number in range(checks))
        run = json.loads((self.dir / folder / "run.json").read_text())
        run["totals"]["pass"] += checks
        (self.dir / folder / "run.json").write_text(json.dumps(run))

    def peak(self, *args):
        """A child starts with its parent's peak, so a small one of ours stands between."""
        command = ["time", "-f", "%M %U", OPCERT, *args]
        done = subprocess.run(command, cwd=self.dir, capture_output=True, text=True, check=True)
        kilobytes, seconds = done.stderr.split()[-2:]
        return 1024 * int(kilobytes), seconds

    def test_a_check_takes_few_bytes(self):
        self.grow("few", 0)
        self.grow("many", CHECKS)
        for name, command in [
            ("Merging against a baseline", lambda d: ("report", d, "--baseline", d)),
            ("Resuming", lambda d: (*RUN, "--out", d, "--resume")),
        ]:
            (few, _), (many, seconds) = self.peak(*command("few")), self.peak(*command("many"))
            print(f"{name}: {(many - few) / CHECKS:.0f} bytes a check, {seconds} s")
            self.assertLessEqual(many - few, MOST_BYTES * CHECKS)


if __name__ == "__main__":
    unittest.main()
