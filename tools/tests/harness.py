"""What the tests of the built program share."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

OPCERT = os.environ["OPCERT"]
SRCDIR = Path(os.environ["OPCERT_SRCDIR"])
BUILDDIR = Path(os.environ["OPCERT_BUILDDIR"])
LAYER = BUILDDIR / "evidence/mutants/.libs/fault_layer.so"


class ProgramTest(unittest.TestCase):
    """Gives each test an empty folder, self.dir, in which opcert runs."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.dir = Path(folder.name)

    def opcert(self, *args, status=0, env=None, **options):
        done = subprocess.run(
            [OPCERT, *map(str, args)],
            cwd=self.dir,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def results(self, folder):
        lines = (self.dir / folder / "results.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]
