"""The corpus of kernels that drivers get wrong: each is valid, listed, run and judged."""

import re
import shutil
import subprocess
import unittest

from harness import OPCERT, SRCDIR, ProgramTest

FILES = sorted((SRCDIR / "ocl/corpus").glob("*.cl"))
RUN = ["run", "--level", "standard", "--op", "convert", "--variant", "corpus", "--jobs", "1"]
RUN += ["--reduce-seconds", "0", "--out", "out"]
# Its own built-in functions are wrong here. docs/drivers.md names drivers that pass these.
OCLGRIND_FAULTS = {"mad_sat_long", "max_of_vector_and_scalar", "saturated_nan"}


class Corpus(ProgramTest):
    def by_name(self):
        return {r["kernel"].removeprefix("corpus "): r for r in self.results("out")}

    def test_each_kernel_has_one_row_in_the_table_of_faults(self):
        text = (SRCDIR / "docs/drivers.md").read_text()
        rows = re.findall(r"^\| \[`(\w+)`\]\(\.\./ocl/corpus/\1\.cl\)", text, re.MULTILINE)
        self.assertEqual(sorted(rows), sorted(file.stem for file in FILES))

    @unittest.skipUnless(shutil.which("oclgrind"), "Oclgrind is not installed")
    def test_standard_runs_them_all_and_oclgrind_finds_them_right(self):
        checks = ["oclgrind", "--data-races", "--uniform-writes", "--log", "log"]
        subprocess.run([*checks, OPCERT, *RUN], cwd=self.dir, capture_output=True, check=False)
        results = self.by_name()
        self.assertEqual(set(results), {file.stem for file in FILES})
        ran = {name: r for name, r in results.items() if r["status"] != "skip"}
        self.assertEqual(
            {name for name in ran if ran[name]["status"] != "pass"} - OCLGRIND_FAULTS, set()
        )
        self.assertGreater(len(ran), len(FILES) / 2)
        self.assertEqual((self.dir / "log").read_text(), "")

    def test_a_wrong_output_fails_and_gets_a_reproducer(self):
        text = (SRCDIR / "ocl/corpus/struct_by_value.cl").read_text()
        (self.dir / "struct_by_value.cl").write_text(text.replace("= s.a;", "= s.b;"))
        self.opcert(*RUN, "--kernel-line", "CORPUS Struct_by_value", "--kernel-dir", ".", status=1)
        (failed,) = self.results("out")
        self.assertIn("expected 1", failed["reason"])
        (kernel,) = self.dir.glob("out/failures/*/kernel.cl")
        self.assertIn("= s.b;", kernel.read_text())

    def test_a_line_must_name_one_kernel_of_the_corpus(self):
        for line in "corpus", "corpus base", "corpus long_loop long_loop":
            done = self.opcert("run", "convert src=1", "--kernel-line", line, status=2)
            self.assertIn("name one kernel of the corpus", done.stderr)


if __name__ == "__main__":
    unittest.main()
