"""opcert report and opcert diff."""

import json
import unittest
from xml.etree import ElementTree

from harness import SRCDIR, ProgramTest
from made_up import HOSTILE, check, device, write_folder

STORED = SRCDIR / "conformance/report/tests/format-1"
HOST = {"name": "cpu:sse2", "type": "host"}


class Report(ProgramTest):
    def shard(self, number, name=None, status="pass", **fields):
        name = name or f"s{number}"
        fields = {"shard": number, "shards": 3, **fields}
        write_folder(self.dir / name, [check(number, status)], **fields)
        return name

    def refused(self, *folders):
        message = self.opcert("report", *folders, "--out", "merged", status=2).stderr
        self.assertFalse((self.dir / "merged").exists())
        return message

    def test_all_shards_make_a_certified_run(self):
        done = self.opcert("report", *map(self.shard, (3, 1, 2)), "--out", "merged")
        self.assertIn("CERTIFIED: 3 checks passed.", done.stdout)
        self.assertEqual(len(self.results("merged")), 3)
        self.assertIn("CERTIFIED", self.opcert("report", "merged").stdout)

    def test_missing_and_repeated_shards_are_named(self):
        self.assertIn("shards 1/3, 3/3 of 'gpu' are missing", self.refused(self.shard(2)))
        message = self.refused(self.shard(1), "s2", self.shard(3), self.shard(2, "again"))
        self.assertIn("shard 2/3 of 'gpu' is repeated: it is in s2 and in again", message)

    def test_a_shard_of_another_run_is_named(self):
        others = self.shard(1), self.shard(2)
        for number, (fields, cause) in enumerate(
            [
                ({"seed": 2}, "seed is 2 and not 1"),
                ({"selection": "1" * 16}, "selection"),
                ({"version": "9.0"}, "version"),
                ({"shards": 4}, "one of 4 shards"),
                ({"build_options": "-w"}, "build_options"),
                ({"kernel_dir": "mine"}, "--kernel-dir"),
                ({"devices": [device("gpu", driver_version="1.1")]}, "driver_version"),
                ({"complete": False}, "incomplete"),
                ({"totals": {"pass": 1, "fail": 1}}, "incomplete or was changed"),
                ({"format": 2}, "format 2 is newer"),
            ]
        ):
            with self.subTest(cause):
                message = self.refused(*others, self.shard(3, f"odd{number}", **fields))
                self.assertIn(f"odd{number}", message)
                self.assertIn(cause, message)

    def test_devices_merge_and_a_failure_on_the_host_is_kept(self):
        for name, status in ("a", "pass"), ("b", "fail"), ("c", "pass"):
            checks = [check(1, on=name), check(1, status, on=HOST["name"])]
            write_folder(self.dir / name, checks, devices=[device(name), HOST])
        done = self.opcert("report", "a", "b", "c", "--out", "merged", status=1)
        self.assertIn("1 of 4 checks failed", done.stdout)

    def test_two_platforms_may_give_one_name(self):
        for name, status in ("a", "pass"), ("b", "fail"):
            write_folder(
                self.dir / name, [check(1, status)], devices=[device("gpu", platform=name)]
            )
        self.opcert("report", "a", "b", "--out", "both", status=1)
        self.assertEqual([one["device"] for one in self.results("both")], ["gpu [a]", "gpu [b]"])
        self.opcert("report", "b", "--baseline", "both")
        self.opcert("report", "a", "--baseline", "both/failures.csv")
        self.opcert("report", "both", "--baseline", "b")

    def test_a_baseline_passes_a_known_failure_but_certifies_nothing(self):
        shards = self.shard(1), self.shard(2, status="crash"), self.shard(3)
        self.opcert("report", *shards, "--out", "merged", status=1)
        done = self.opcert("report", *shards, "--baseline", "merged/failures.csv")
        self.assertIn("PASSED: 1 of 3 checks failed; every failure is expected", done.stdout)
        self.assertIn("1 failure on gpu, expected by the baseline", done.stdout)

    def test_a_killed_run_can_be_read_but_a_damaged_one_cannot(self):
        write_folder(self.dir / "killed", [check(1)], complete=False, planned=5)
        with open(self.dir / "killed/results.jsonl", "a", encoding="utf-8") as results:
            print('{"id": "conv', end="", file=results, flush=True)
            self.assertIn("INCOMPLETE", self.opcert("report", "killed", status=1).stdout)
            print("\n" + json.dumps(check(2)), file=results, flush=True)
        self.assertIn("results.jsonl:3: the line before, 2, is damaged", self.refused("killed"))

    def test_junit_stays_valid_and_keeps_the_text(self):
        failure = check(1, "error", on=HOSTILE, reason=HOSTILE, cause=HOSTILE)
        write_folder(self.dir / "run", [failure], devices=[device(HOSTILE)])
        self.opcert("report", "run", "--out", "merged", status=1)
        suites = ElementTree.parse(self.dir / "merged/junit.xml").getroot()
        printable = HOSTILE.split("\x1b")[0]
        self.assertEqual(suites.get("failures"), "1")
        self.assertIn(printable, suites[0].get("name"))
        self.assertIn("\n    " + printable, suites.find("*/*/failure").text)

    def test_the_stored_format_1_folder_opens(self):
        done = self.opcert("report", STORED, "--out", "merged", status=1)
        self.assertIn("reduced: ", done.stdout)
        self.assertEqual(self.results("merged"), self.results(STORED))
        self.assertEqual(len(list(self.dir.glob("merged/failures/*/reduction.json"))), 1)
        self.opcert("report", STORED, "--baseline", STORED / "failures.csv")
        self.assertIn("0 regressions", self.opcert("diff", STORED, "merged").stdout)


class Diff(ProgramTest):
    def folder(self, name, checks, on="gpu", **fields):
        checks = [{**one, "device": on} for one in checks]
        write_folder(self.dir / name, checks, devices=[device(on)], **fields)
        return name

    def test_each_change_is_listed_under_its_heading(self):
        old = [check(1), check(2, "fail"), check(3), check(4), check(5), check(6)]
        new = [check(1, "flaky"), check(2), check(3, "skip"), check(4, hash="1" * 16), check(5)]
        self.folder("old", old, on="gpu (LLVM 15.0.6)")
        self.folder("new", [*new, check(7, "crash")], on="gpu (LLVM 16.0.0)")
        parts = self.opcert("diff", "old", "new", status=1).stdout.split("\n\n")
        self.assertRegex(parts[0], r"(?s)^Regressions \(2\).*pass -> flaky.*not run -> crash")
        self.assertRegex(parts[1], r"(?s)^Fixes \(1\).*fail -> pass.*seed=2")
        self.assertRegex(parts[2], r"(?s)^Other .*pass -> skip")
        self.assertRegex(parts[3], r"(?s)^Still passing.*\(1\).*other bits.*seed=4")
        self.assertIn("5 checks in both runs, 1 only in the old, 1 only in the new", parts[4])

    def test_only_a_whole_comparison_without_regressions_passes(self):
        self.folder("old", [check(1, "fail"), check(2)])
        self.opcert("diff", "old", self.folder("fixed", [check(1), check(2, max_ulp=1)]))
        self.opcert("diff", "old", self.folder("cut", [check(1)], complete=False), status=1)
        self.opcert("diff", "old", self.folder("other", [check(3)]), status=77)
        self.opcert("diff", "old", self.folder("idle", [check(2, "skip")]), status=77)
        self.assertIn("absent", self.opcert("diff", "old", "absent", status=2).stderr)
        self.opcert("diff", "old", status=2)


if __name__ == "__main__":
    unittest.main()
