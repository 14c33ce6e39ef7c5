"""What release 1.0 took and wrote keeps working. Its files are never written again."""

import json
import unittest

from harness import SRCDIR, ProgramTest

RELEASE = SRCDIR / "tools/tests/release-1.0"
RESULTS = RELEASE / "results"


class StoredFiles(ProgramTest):
    def test_a_golden_dataset_verifies(self):
        self.opcert("golden", "verify", SRCDIR / "datasets/tests/format1")

    def test_results_open_whole(self):
        self.opcert("report", RESULTS, "--out", "again", status=1)
        for old, new in zip(self.results(RESULTS), self.results("again"), strict=True):
            self.assertEqual({key: new.get(key) for key in old}, old)
        self.opcert("diff", RESULTS, "again")

    def test_results_are_not_merged_with_those_of_this_release(self):
        self.opcert("run", "convert src=1", "--device", "cpu", "--out", "new")
        done = self.opcert("report", "new", RESULTS, "--out", "both", status=2)
        self.assertIn('version is "1.0.0" and not', done.stderr)

    def test_each_kind_of_baseline_excuses_the_stored_failures(self):
        for baseline in RESULTS, RESULTS / "failures.csv", RELEASE / "known-faults.csv":
            with self.subTest(baseline):
                self.opcert("report", RESULTS, "--baseline", baseline)


class Scripts(ProgramTest):
    def test_a_case_keeps_its_id_its_output_and_the_fields_of_its_result(self):
        stored = [result for result in self.results(RESULTS) if result["status"] == "pass"]
        old = next(result for result in stored if result["device"] == "cpu:sse2")
        self.opcert("run", old["case"], "--device", "cpu", "--out", "new")
        (new,) = self.results("new")
        self.assertLessEqual(set(old), set(new))
        self.assertEqual((old["id"], old["hash"]), (new["id"], new["hash"]))
        runs = [json.loads((d / "run.json").read_text()) for d in (RESULTS, self.dir / "new")]
        self.assertLessEqual(set(runs[0]), set(runs[1]))

    def test_abbreviations_keep_their_meaning(self):
        for kernels in ["--kernel", "absent"], ["--k=absent"]:
            self.assertIn("--kernel-dir 'absent'", self.opcert("run", *kernels, status=2).stderr)
        self.assertIn("unknown variant", self.opcert("run", "--v", "absent", status=2).stderr)
        done = self.opcert("list", "--filter", "--ca", "convert src=1", status=2)
        self.assertIn("matches --op and --filter", done.stderr)


if __name__ == "__main__":
    unittest.main()
