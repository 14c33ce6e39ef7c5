"""What a baseline excuses, and what it must not. The results are made up."""

import csv
import json
import shutil
import unittest

from harness import ProgramTest
from made_up import check, device, write_folder

WRONG = {"cause": "wrong value", "max_ulp": 1}
XEON = "pthread-haswell-Intel(R) Xeon(R) CPU"


class WithFolders(ProgramTest):
    def folder(self, name, *checks, **fields):
        names = dict.fromkeys(one["device"] for one in checks)
        write_folder(self.dir / name, checks, **{"devices": [*map(device, names)], **fields})
        return name

    def judge(self, folder, text, status=0):
        (self.dir / "known").write_bytes(text.encode())
        done = self.opcert("report", folder, "--baseline", "known", status=status)
        return done.stdout + done.stderr


class EarlierResults(WithFolders):
    def test_a_known_failure_that_gets_worse_fails(self):
        self.folder("made", check(1, "fail", **WRONG, wrong_ulp=1))
        self.opcert("report", "made", "--out", "old", status=1)
        padding = "wrong value: 1 of 16 elements are wrong; a spare lane must end as zero"
        for name, fields, why in [
            ("bounds", {"cause": "out of bounds"}, "another cause"),
            ("padding", {"reason": padding}, "another cause"),
            ("larger", {"max_ulp": 2**30}, "a much larger error"),
            ("nan", {"wrong_ulp": 2**32}, "a much larger error"),
        ]:
            with self.subTest(name):
                self.folder(name, check(1, "fail", **{**WRONG, **fields}))
                for baseline in "old", "old/results.jsonl", "old/failures.csv":
                    self.opcert("report", name, "--baseline", baseline, status=1)
                self.assertIn(why, self.opcert("diff", "old", name, status=1).stdout)

    def test_diff_lists_a_failure_whose_bits_moved(self):
        self.folder("old", check(1, "fail", **WRONG))
        self.folder("new", check(1, "fail", cause="wrong value", max_ulp=3, hash="1" * 16))
        self.opcert("report", "new", "--baseline", "old")
        listed = self.opcert("diff", "old", "new").stdout
        self.assertRegex(listed, r"(?s)Still failing.*other bits, max_ulp 1 -> 3")

    def test_a_device_that_has_vanished_is_named_and_fails(self):
        self.folder("old", check(1, on="first"), check(1, on="second"))
        self.folder("new", check(1, on="first"))
        for command in ["report", "new", "--baseline", "old"], ["diff", "old", "new"]:
            self.assertIn("'second' has vanished", self.opcert(*command, status=1).stdout)
        self.folder("chosen", check(1, on="first"), named_devices=["first"])
        self.opcert("report", "chosen", "--baseline", "old")
        self.opcert("diff", "old", "chosen")

    def test_the_only_driver_vanishing_is_no_skip(self):
        self.folder("old", check(1))
        nowhere = {"OCL_ICD_VENDORS": str(self.dir), "OCL_ICD_FILENAMES": ""}
        done = self.opcert("run", "convert src=4", "--baseline", "old", env=nowhere, status=1)
        self.assertIn("'gpu' has vanished", done.stdout)

    def test_another_driver_breaking_is_a_regression(self):
        for name in "a", "b":
            self.folder(name, check(1), broken_drivers=[{"icd": name, "reason": "it is gone"}])
        self.opcert("diff", "a", "a")
        self.opcert("diff", "a", "b", status=1)

    def test_diff_refuses_results_that_were_cut_short(self):
        self.folder("whole", check(1), check(2, "fail"))
        shutil.copytree(self.dir / "whole", self.dir / "cut")
        (self.dir / "cut/results.jsonl").write_text(json.dumps(check(1)) + "\n")
        for folders in ("whole", "cut"), ("cut", "whole"):
            self.assertIn("cut is incomplete", self.opcert("diff", *folders, status=2).stderr)

    def test_two_kernels_of_one_case_are_two_checks(self):
        good, bad = ({"variant": "generated", "kernel": f"generated a seed={n}"} for n in (1, 2))
        self.folder("made", check(1, **good), check(1, "fail", **bad))
        self.folder("swapped", check(1, "fail", **good), check(1, **bad))
        self.opcert("report", "made", "--out", "old", status=1)
        for baseline in "old", "old/failures.csv":
            self.opcert("report", "made", "--baseline", baseline)
            self.opcert("report", "swapped", "--baseline", baseline, status=1)


class Lists(WithFolders):
    def setUp(self):
        super().setUp()
        self.id = check(1)["id"]
        self.folder("run", check(1, "fail", on=XEON), check(2, on=XEON))

    def test_an_entry_that_is_ambiguous_or_can_never_match_is_named(self):
        for entry, why in [
            ("@Intel,Fail", "@Intel is ambiguous"),
            ("/direct,Fail,Crash", "two statuses"),
            ("/drect,Fail", "no variant 'drect'"),
            ("/tiled,Fail", "no variant 'tiled'"),
            ("/direct/generc,Fail", "no build 'generc'"),
            ("@Mali,Fail", "@Mali is no device"),
        ]:
            with self.subTest(entry):
                said = self.judge("run", f"# ours\n{self.id}{entry}\n", status=1)
                self.assertRegex(said, f"known:2: .*{why}")

    def test_a_list_is_read_as_it_was_meant(self):
        for text in [
            f"Test,Result\n{self.id},Fail\n",
            f'"check","status","comment"\r\n"{self.id}","Fail","a, b"\r\n',
            f"{self.id},Fail # was, Crash\n",
            f'"# was, Crash",\n"{self.id}@Xeon",Fail,"was, Crash"\n',
            f'"{self.id},Fail"\n',
        ]:
            with self.subTest(text):
                self.assertNotIn("known:", self.judge("run", text))

    def test_failures_csv_is_csv(self):
        name = 'llvmpipe (LLVM 15.0.6, 256 "bits")'
        self.folder("made", check(1, "crash", on=name))
        self.opcert("report", "made", "--out", "out", status=1)
        text = (self.dir / "out/failures.csv").read_text()
        rows = list(csv.reader(text.splitlines()))
        self.assertEqual(rows, [[f"{self.id}/direct/generic@{name}", "Crash"]])
        self.judge("made", text)

    def test_failures_csv_follows_a_renamed_device(self):
        self.opcert("report", "run", "--out", "out", status=1)
        self.folder("epyc", check(1, "fail", on="pthread-znver3-AMD EPYC"))
        self.folder("renamed", check(1, "fail", on="cpu-znver3-AMD EPYC"))
        self.opcert("report", "renamed", "--baseline", "out/failures.csv")
        copy = (self.dir / "out/failures.csv").read_text()
        self.assertIn("is taken to be", self.judge("epyc", copy))
        self.judge(self.folder("other", check(1, "fail", on="Mali-G78")), copy, status=1)


class Options(WithFolders):
    RUN = "run", "convert src=4", "--device", "cpu"

    def test_the_last_level_and_baseline_win_and_are_said(self):
        (self.dir / "empty").touch()
        levels = "--level", "full", "--level", "smoke", "--op", "convert", "--shard", "1/50"
        baselines = "--baseline", "absent", "--baseline", "empty"
        said = self.opcert("run", "--device", "cpu", *levels, *baselines).stdout
        self.assertIn("Using the last --level, smoke, and not full.", said)
        self.assertIn("Using the last --baseline, empty, and not absent.", said)

    def test_overwrite_replaces_results_and_nothing_else(self):
        self.opcert("report", self.folder("made", check(1, "fail")), "--out", "out", status=1)
        (self.dir / "out/failures/old").mkdir(parents=True)
        (self.dir / "out/failures/link").symlink_to(self.dir / "made")
        (self.dir / "out/notes.txt").touch()
        self.assertIn("--overwrite", self.opcert(*self.RUN, "--out", "out", status=2).stderr)
        replace = *self.RUN, "--out", "out", "--overwrite"
        self.assertIn("holds notes.txt", self.opcert(*replace, status=2).stderr)
        (self.dir / "out/notes.txt").unlink()
        self.opcert(*replace, "--baseline", "absent", status=2)
        self.opcert(*replace, "--resume", status=2)
        self.opcert("report", "out", "--out", "./out/", "--overwrite", status=2)
        self.assertEqual(self.results("out"), self.results("made"))

        self.opcert(*replace)
        self.assertEqual([one["status"] for one in self.results("out")], ["pass"])
        self.assertFalse((self.dir / "out/failures").exists())
        self.assertTrue((self.dir / "made/run.json").exists())
        self.opcert(*replace, "--baseline", "out")
        self.opcert(*self.RUN, "--out", ".", "--overwrite", status=2)
        self.opcert(*self.RUN, "--out", "fresh", "--overwrite")


def sine(seed, inputs, line="post=sin", **fields):
    case = f"convert src=2x8 {line} seed={seed}"
    fields = {**WRONG, "variant": "vector", "wrong_inputs": inputs, "case": case, **fields}
    return check(seed, "fail", **fields)


def generated(seed, choices, status="fail", **fields):
    fields = {**(WRONG if status == "fail" else {}), **fields}
    kernel = f"generated {choices} seed={seed}"
    return check(seed, status, variant="generated", kernel=kernel, **fields)


class Rules(WithFolders):
    def verdicts(self, rules, *pairs):
        for number, (failure, excused) in enumerate(pairs):
            with self.subTest(rules=rules, failure=failure):
                shutil.rmtree(self.dir / f"r{number}", ignore_errors=True)
                self.judge(self.folder(f"r{number}", failure), rules, status=int(not excused))

    def test_each_word_narrows_a_rule(self):
        failure = sine(1, "", "type=f16 dst_type=s8 round=away post=mish", reason="no 'x' here")
        self.folder("run", failure)
        for holds, fails in [
            ('driver="test 1"', "driver='Test 1.1'"),
            ("device=GPU", "device=gp"),
            ("op=eltwise,convert", "op=eltwise"),
            ("variant!=direct", "variant!=vector"),
            ("build=generic", "build=specialised"),
            ("type=f16 dst_type=integer uses=s8", "type=integer"),
            ("round=away round=* overflow!=*", "round=even"),
            ("src=2x8 rank=2", "src=2x9"),
            ("post=mish function=tanh", "post=tanh"),
            ("outputs>=16 terms<=1", "outputs>=17"),
            ("class!=source_halo", "class=source_halo"),
            ("cause=wrong_output ulp<=1", "ulp<=0.5"),
            ("message=\"no 'x'\"", "message=yes"),
            ("groups!=2", "groups>=1"),
        ]:
            with self.subTest(holds):
                self.judge("run", f"\ufeff\r\n\tRULE Status=FAIL\t{holds} # a comment\r\n")
                self.judge("run", f"rule status=fail {fails}\n", status=1)

    def test_every_wrong_element_needs_the_input_of_a_rule(self):
        both = "post=tanh,sin"
        self.verdicts(
            "rule function=sin input=beside_large status=fail\n"
            "rule function=tanh input=inf status=fail ulp<=1\n",
            (sine(1, "sin:beside_large sin:small"), True),
            (sine(1, "sin:small"), False),
            (sine(1, ""), False),
            (sine(1, "sin:beside_large; sin:large"), False),
            (sine(1, "sin:beside_large; tanh:inf", both), True),
            (sine(1, "sin:inf tanh:beside_large", both), False),
            (sine(1, "tanh:inf", "post=tanh", max_ulp=2**30), False),
            (sine(1, "tanh:inf", "post=gelu_tanh", max_ulp=2**30), True),
            (sine(1, "sin:beside_large", cause="out of bounds"), False),
            (sine(1, "sin:beside_large", reason="1 of 2 elements are wrong; the halo"), False),
            ({**sine(1, "sin:beside_large"), "status": "crash"}, False),
        )

    def test_a_rule_names_constructs_or_a_kernel_of_the_corpus(self):
        self.verdicts(
            "rule kernel=early_exit,view=local kernel.loop=goto,do kernel.lanes>=8 status=fail\n"
            "rule variant=corpus kernel=ragged_loop status=fail\n",
            (generated(1, "lanes=12 loop=do early_exit helper"), True),
            (generated(1, "lanes=8 loop=do view=local"), True),
            (generated(1, "lanes=8 loop=do view=bytes"), False),
            (generated(1, "lanes=4 loop=do early_exit"), False),
            (generated(1, "lanes=12 loop=doubling early_exit"), False),
            (generated(1, "lanes=12 loop=do early_exit_late"), False),
            (check(1, "fail", variant="corpus", kernel="corpus ragged_loop"), True),
            (check(1, "fail", variant="corpus", kernel="corpus ragged_loop2"), False),
        )

    def test_a_rule_is_not_about_the_hosts_own_code(self):
        devices = [device("gpu"), {"name": "cpu:sse2", "type": "host"}]
        self.folder("run", check(1), check(1, "fail", on="cpu:sse2"), devices=devices)
        self.judge("run", "rule status=fail\n", status=1)

    def test_a_rule_that_did_not_fire_fails_only_if_its_example_passed(self):
        rule = f"rule status=fail example={check(1)['id']}/direct note='a b' link=tracker/7\n"
        said = self.judge(self.folder("other", check(2), check(1, variant="vector")), rule)
        self.assertIn("known:1: did not fire (a b) tracker/7", said)
        self.judge(self.folder("skipped", check(2), check(1, "skip")), rule)
        self.judge(self.folder("fired", check(1), check(2, "fail")), rule)
        self.assertIn("known:1: STALE", self.judge(self.folder("fixed", check(1)), rule, status=1))
        self.judge("fixed", rule.replace("rule", "rule driver=Another"))

    def test_a_malformed_rule_gets_its_file_and_line(self):
        self.folder("run", check(1))
        for rule, why in [
            ("rule op=convert", "must say how its fault shows"),
            ("rule status=fail opp=convert", "'opp' is neither"),
            ("rule status=fail op=covert", "op 'covert'"),
            ("rule status=pass", "status 'pass'"),
            ("rule status=fail variant=", "variant ''"),
            ("rule status=fail round=up", "round 'up'"),
            ("rule status=fail input=huge", "input 'huge'"),
            ("rule status=fail input!=inf", "no input!="),
            ("rule status=fail terms>=many", "not a number"),
            ("rule status=fail op>=2", "not a number"),
            ("rule status=fail ulp=2", "ulp<=16"),
            ("rule status=fail cause=wrong value", "'value' is not of the form"),
            ('rule status=fail cause="wrong value', "quotes"),
            ("rule status=fail example=convert", "not a case's id"),
            ("rul status=fail", "neither a rule nor"),
        ]:
            with self.subTest(rule):
                self.assertRegex(
                    self.judge("run", f"# a\n\n{rule}\n", status=2), f"known:3: .*{why}"
                )

    def learn(self, *checks):
        """The rules that a run writes, which must excuse that run."""
        self.opcert("report", self.folder("run", *checks), "--out", "out", status=1)
        text = (self.dir / "out/known-faults.txt").read_text()
        self.judge("run", text)
        return [line for line in text.splitlines() if line.startswith("rule")]

    def test_written_rules_hold_for_new_cases_and_no_other_fault(self):
        def half(seed, **fields):
            return check(seed, "fail", case=f"convert src=3 dst_type=f16 seed={seed}", **fields)

        rules = self.learn(
            *map(check, range(100, 200)),
            *(half(seed, **WRONG) for seed in range(20)),
            sine(20, "sin:beside_large sin:small"),
            sine(21, "cos:beside_large cos:small cos:zero", "post=cos"),
        )
        self.assertEqual(len(rules), 2, rules)
        self.verdicts(
            "\n".join(rules),
            (half(50, **WRONG), True),
            (half(50, cause="wrong value", max_ulp=1000), False),
            (half(50, cause="never written"), False),
            (check(50, "fail", **WRONG), False),
            (sine(50, "sin:beside_large sin:small", "type=bf16 post=abs,sin"), True),
            (sine(50, "sin:beside_large sin:small", variant="direct"), False),
            (sine(50, "sin:small"), False),
        )

    def test_a_function_is_not_blamed_for_a_fault_of_the_op(self):
        others = (check(seed, "fail", variant="vector", **WRONG) for seed in range(2, 6))
        (rule,) = self.learn(sine(1, "sin:zero sin:small"), *others)
        self.assertNotIn("function=", rule)

    def test_a_known_construct_hides_no_other(self):
        words = "unroll", "early_exit", "helper"
        kernels = [" ".join(w for i, w in enumerate(words) if n >> i & 1) for n in range(80)]
        checks = [generated(n, k, "fail" if n & 1 else "pass") for n, k in enumerate(kernels)]
        (rule,) = self.learn(*checks)
        self.assertIn(" kernel=unroll ", rule)
        self.folder("next", *checks, generated(99, "fence"))
        said = self.judge("next", rule, status=1)
        self.assertIn("Finding 1 of 1: Wrong output in convert (variant generated)", said)
        self.assertIn("known:1: excused 40 failures", said)

    def test_any_text_of_a_driver_makes_a_rule_that_reads_back(self):
        odd = "a \"b\" 'c', \\x41 #\x1b é"
        self.learn(
            check(1, "crash", odd, cause="SIGABRT", reason=f"killed\nAssertion {odd} failed."),
            check(2, "error", odd, cause=odd, reason=f"no build\nerror: {odd}" + "é" * 200),
            check(3, "flaky", odd, **WRONG),
            check(4, "timeout", odd),
            *(check(5, "fail", variant="corpus", kernel=f"corpus {name}") for name in "ab"),
        )


if __name__ == "__main__":
    unittest.main()
