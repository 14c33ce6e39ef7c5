"""When a certificate is given, and what it says. The verdicts are made up."""

import json
import unittest

from harness import ProgramTest
from made_up import check, device, write_folder

VARIANTS = {"convert": {"direct": [], "vector": [], "image": ["images"]}}
DRIVER = {
    "lacks": ["images"],
    "library_file": "/lib/libdriver.so",
    "environment": {"MESA_DEBUG": "1"},
    "binary_cache": {"state": "keyed", "how": "CACHE=/c"},
}
SOUND = [check(1), check(1, variant="vector")]


class Certificate(ProgramTest):
    def examine(self, checks, driver=DRIVER, variants=VARIANTS):
        write_folder(self.dir / "run", checks, devices=[device("gpu", **driver)], variants=variants)
        self.console = self.opcert("report", "run", "--out", "out").stdout
        self.run_json = json.loads((self.dir / "out/run.json").read_text())
        return self.run_json["verdict"]

    def refused(self, why, checks, **options):
        self.assertEqual(self.examine(checks, **options), "passed")
        self.assertIn(why, self.run_json["certificate"]["obstacle"])
        self.assertIn("This is not a certificate: ", self.console)

    def everywhere(self, *parts):
        for form in "certificate.txt", "report.html", "run.json":
            for part in parts:
                self.assertIn(part, (self.dir / "out" / form).read_text(), form)

    def test_it_says_what_was_tested_and_with_which_driver(self):
        small = check(2, "skip", variant="vector", reason="it needs 32 KB of local memory")
        self.assertEqual(self.examine([*SOUND, small]), "certified")
        (tested,) = self.run_json["certificate"]["devices"]
        rows = [(r["variant"], r["status"], r["passed"], r["skipped"]) for r in tested["ops"]]
        wanted = [
            ("direct", "passed", 1, 0),
            ("vector", "passed", 1, 1),
            ("image", "skipped", 0, 0),
        ]
        self.assertEqual(rows, wanted)
        features = {row["feature"]: row["status"] for row in tested["features"]}
        self.assertEqual((features["images"], features["the generic build"]), ("skipped", "passed"))
        self.everywhere("the device lacks images", "32 KB", "libdriver.so", "MESA_DEBUG", "keyed")
        self.assertIn("Certificate of conformance", self.console)
        self.assertIn("image: the device lacks images", self.console)

    def test_an_unknown_cache_is_admitted(self):
        self.examine(SOUND, {**DRIVER, "binary_cache": {"state": "unknown"}})
        self.assertIn("could have hidden a rebuilt compiler", self.console)

    def test_every_op_must_run(self):
        variants = {**VARIANTS, "eltwise": {"direct": []}}
        self.refused("eltwise's direct kernel never ran", SOUND, variants=variants)

    def test_every_variant_that_the_device_can_run_must_run(self):
        self.refused("image kernel never ran", SOUND, driver={**DRIVER, "lacks": []})

    def test_one_pass_among_skips_is_not_enough(self):
        self.refused("skipped half", [*SOUND, check(2, "skip"), check(3, "skip")])

    def test_a_skip_must_be_the_devices_doing(self):
        skip = check(2, "skip", variant="vector", reason="more than --max-memory allows")
        self.refused("no lack of the device's", [*SOUND, skip])

    def test_excluding_is_filtering(self):
        for name, pattern in ("cases", "src=5"), ("checks", "/direct/"):
            self.opcert(
                "run", "convert src=4", "--device", "cpu", "--exclude", pattern, "--out", name
            )
            self.assertTrue(json.loads((self.dir / name / "run.json").read_text())["filtered"])

    def test_weak_cases_are_counted_and_named_in_every_report(self):
        self.examine([*SOUND, check(7, weak=True)])
        self.assertEqual(self.run_json["weak"], {"cases": 1, "examples": [check(7)["case"]]})
        forms = [(self.dir / "out" / name).read_text() for name in ("report.html", "junit.xml")]
        for text in self.console, *forms:
            self.assertRegex(text, r"(?s)1 (of them )?weak.*--twins.*convert src=2x8 seed=7")


if __name__ == "__main__":
    unittest.main()
