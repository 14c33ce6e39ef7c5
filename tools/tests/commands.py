"""The command line: selections, refusals and help. Nothing here needs a driver."""

import json
import re
import unittest

from harness import SRCDIR, ProgramTest

COMMANDS = ["devices", "list", "run", "eval", "reduce", "report", "diff", "golden", "bench"]


class Selection(ProgramTest):
    def listed(self, *args, **options):
        return self.opcert("list", *args, **options).stdout.splitlines()

    def test_lines_are_made_canonical_and_repeats_dropped(self):
        lines = self.listed("CONVERT layout=NHWC src=2x3 seed=0", "convert src=2x3 layout=byxf")
        self.assertEqual(lines, ["convert src=2x3 layout=channels_last"])

    def test_a_line_may_be_typed_without_quotes(self):
        lines = self.listed("convert", "src=2", "type=s8", "broadcast", "src=2", "dst=4")
        self.assertEqual(lines, ["convert src=2 type=s8", "broadcast src=2 dst=4"])

    def test_shards_are_even_and_hold_each_case_once(self):
        whole = self.listed("--op", "conv,eltwise")
        shards = [self.listed("--op", "conv,eltwise", "--shard", f"{i}/3") for i in (1, 2, 3)]
        self.assertEqual(sorted(sum(shards, [])), sorted(whole))
        self.assertLessEqual(max(map(len, shards)) - min(map(len, shards)), 1)
        self.assertEqual({line.split()[0] for line in whole}, {"conv", "eltwise"})

    def test_a_seed_picks_the_cases(self):
        self.assertEqual(self.listed(), self.listed("--level", "smoke", "--seed", 1))
        self.assertNotEqual(self.listed(), self.listed("--seed", 2))

    def test_a_filter_matches_a_line_or_an_id(self):
        cases = ["convert src=1", "convert src=2"]
        line, case_id = self.listed("--ids", *cases)[1].split("  # ")
        self.assertEqual(self.listed(*cases, "--filter", case_id), [line])
        self.assertEqual(self.listed(*cases, "--filter", "src=2$"), [line])

    def test_listed_lines_read_back(self):
        text = self.opcert("list", "--ids", "--op", "broadcast").stdout
        self.assertEqual(self.listed("--cases", "-", input=text), self.listed("--op", "broadcast"))


class Refusals(ProgramTest):
    def test_bad_usage_names_the_value(self):
        for args, words in [
            (["frobnicate"], "unknown command 'frobnicate'"),
            (["run", "conv src=1x7x4 weights=2x3x1 groups=2"], "7 input channels do not divide"),
            (["run", "convert src=2 colour=red"], "unknown key 'colour'"),
            (["run", "--level", "huge"], "unknown level 'huge'"),
            (["run", "--op", "fft"], "unknown op 'fft'"),
            (["run", "--shard", "5/4"], "'5' is not a whole number from 1 to 4"),
            (["run", "--filter", "("], "not a regular expression"),
            (["run", "--filter", "no such thing"], "matches --op and --filter"),
            (["run", "--variant", "winograd"], "unknown variant 'winograd'"),
            (["run", "--device", "cpu:mmx"], "no device 'cpu:mmx'"),
            (["run", "--icd", "absent.icd"], "absent.icd"),
            (["run", "--timeout", "nan"], "--timeout 'nan'"),
            (["run", "--resume"], "--resume needs --out"),
            (["run", "convert src=99999x99999x99"], "--max-memory"),
            (["eval", "convert src=999x999", "--max-memory", "1M"], "limit of 1 MiB"),
            (["eval", "convert src=2", "--input", "weights=w.npy"], "its inputs are src"),
            (["help", "fft"], "no help on 'fft'"),
        ]:
            with self.subTest(args):
                self.assertIn(words, self.opcert(*args, status=2).stderr)


class Host(ProgramTest):
    def test_eval_prints_a_row_for_each_run_of_the_last_axis(self):
        done = self.opcert("eval", "convert src=2x3 type=u8 fill=sweep seed=7")
        self.assertEqual(done.stdout, "7 8 9\n10 11 12\n")

    def test_eval_reads_what_it_wrote(self):
        self.opcert("eval", "convert src=2 type=s8 fill=sweep seed=3", "--output", "x.npy")
        done = self.opcert("eval", "broadcast src=2 dst=4 type=s8", "--input", "src=x.npy")
        self.assertEqual(done.stdout, "3 4 3 4\n")

    def test_a_soak_prints_its_seed_and_ends(self):
        done = self.opcert("run", "--device", "cpu", "--minutes", 0.01, "--out", "out")
        seed = int(re.search(r"Soaking with seed (\d+)", done.stdout)[1])
        self.assertEqual(json.loads((self.dir / "out/run.json").read_text())["seed"], seed)

    def test_a_level_skips_what_a_lower_memory_limit_excludes_and_is_then_filtered(self):
        self.opcert("run", "--device", "cpu", "--max-memory", "1K", "--out", "out")
        self.assertEqual({result["status"] for result in self.results("out")}, {"pass", "skip"})
        self.assertIs(json.loads((self.dir / "out/run.json").read_text())["filtered"], True)

    def test_bench_prints_an_object_a_line(self):
        done = self.opcert("bench", "--json", "--device", "cpu", "convert src=9", "convert src=8")
        lines = [json.loads(line) for line in done.stdout.splitlines()]
        self.assertEqual([line["case"] for line in lines], ["convert src=9", "convert src=8"])
        for line in lines:
            self.assertLessEqual({"device", "variant", "seconds"}, set(line))


class Help(ProgramTest):
    def test_each_command_has_examples(self):
        for command in COMMANDS:
            with self.subTest(command):
                self.assertIn("Example", self.opcert(command, "--help").stdout)

    def test_an_op_lists_its_keys_and_variants(self):
        self.assertRegex(self.opcert("help", "conv").stdout, r"(?s)pad_end .*dst_layout .*direct")

    def test_the_manuals_name_every_option(self):
        pages = [
            (SRCDIR / path).read_text().replace("\\-", "-")
            for path in ("tools/cli/opcert.1", "docs/commands.md")
        ]
        for command in COMMANDS:
            usage = self.opcert(command, "--usage").stdout
            for option in set(re.findall(r"\[(--[a-z-]+)", usage)) - {"--usage"}:
                for page in pages:
                    with self.subTest(option):
                        self.assertTrue(option in page)


class Limits(ProgramTest):
    def test_exclude_is_the_opposite_of_filter(self):
        cases = ["convert src=1", "convert src=2", "convert src=3"]
        done = self.opcert("list", *cases, "--exclude", "SRC=1", "--exclude", "=3$")
        self.assertEqual(done.stdout, "convert src=2\n")
        self.assertIn("not a regular", self.opcert("list", "--exclude", "(", status=2).stderr)

    def test_a_case_of_endless_work_is_refused_until_the_limit_is_raised(self):
        case = "conv src=1x1x3000x3000 weights=1x1x1500x1500"
        self.assertIn("--max-work", self.opcert("run", case, "--device", "cpu", status=2).stderr)
        small = ["run", "conv src=1x1x9 weights=1x1x3", "--device", "cpu", "--max-work"]
        self.opcert(*small, 20, status=2)
        self.opcert(*small, 21)

    def test_temporary_files_go_where_tmpdir_says(self):
        done = self.opcert("list", "convert src=1", env={"TMPDIR": "absent"}, status=2)
        self.assertIn("temporary file in absent", done.stderr)

    def test_one_ops_cases_are_those_that_the_whole_level_has(self):
        lines = self.opcert("list").stdout.splitlines()
        for op in {line.split()[0] for line in lines}:
            own = [line for line in lines if line.split()[0] == op]
            self.assertEqual(self.opcert("list", "--op", op).stdout.splitlines(), own)


if __name__ == "__main__":
    unittest.main()
