"""`opcert run --program`: the C example, and a program that misbehaves on some seeds."""

import json
import shlex
import subprocess
import sys
import unittest

from harness import BUILDDIR, ProgramTest

EXAMPLE = shlex.quote(str(BUILDDIR / "examples/program"))

# It copies src to dst, and then does what the case's seed says.
MOODY = r"""
import json, os, sys, time
requests, replies = sys.stdin.buffer, open(1, "wb", 0)
replies.write(b"a banner\n\xef\xbb\xbfOPCERT 1\r\n\r\nname\tmoody \r\nready\r\n")
for line in requests:
    word, *rest = line.decode().split()
    if word == "params":
        seed, at = json.loads(line[7:])["seed"], {}
    if word == "tensor":
        at[rest[0]], size = int(rest[3]), int(rest[4])
    if word != "run":
        continue
    block, reply = bytearray(requests.read(int(rest[0]))), b"done %d\n" % int(rest[0])
    src, dst = at["src"], at["dst"]
    if seed != 1:
        block[dst : dst + size] = block[src : src + size]
    if seed in (2, 3, 4):
        block[{2: dst + size + 1023, 3: src, 4: src - 1024}[seed]] ^= 1
    if seed == 5:
        os.abort()
    if seed == 6:
        sys.exit(0)
    if seed == 7:
        time.sleep(100)
    if seed == 8 and size > 40:
        block[dst + 43] ^= 0x80
    other = {9: b"hello\n", 10: b"done 5\n12345", 11: b"x" * 9000, 12: b"skip not today\n",
             13: b"fail my cause: more\n", 14: b"error\n"}
    replies.write(other.get(seed, reply + block))
"""
OUTCOMES = {
    1: ("fail", "never written"),
    2: ("fail", "out of bounds"),
    3: ("fail", "input changed"),
    4: ("fail", "out of bounds"),
    5: ("crash", "SIGABRT"),
    6: ("crash", "exit 0"),
    7: ("timeout", "hang"),
    9: ("error", "garbled reply"),
    10: ("error", "garbled reply"),
    11: ("error", "garbled reply"),
    12: ("skip", None),
    13: ("fail", "my cause"),
    14: ("error", "the program says so"),
}


class Programs(ProgramTest):
    def moody(self, *args, status):
        (self.dir / "moody.py").write_text(MOODY)
        program = shlex.join([sys.executable, "-S", "moody.py"])
        return self.opcert("run", "--program", program, "--jobs=1", *args, status=status)

    def test_the_example_passes_the_cases_drawn_for_it_in_shards(self):
        for shard in 1, 2:
            self.opcert("run", "--program", EXAMPLE, "--shard", f"{shard}/2", "--out", shard)
        checks = self.results("1") + self.results("2")
        self.assertEqual({(c["status"], c["device"]) for c in checks}, {("pass", "plain C")})
        self.assertEqual(len({check["case"] for check in checks}), len(checks))
        self.assertGreater(len(checks), 400)
        self.opcert("report", "1", "2", "--out", "both")

    def test_skipping_everything_is_no_pass(self):
        self.opcert("run", "--program", EXAMPLE, "convert src=4", status=77)

    def test_each_mishap_costs_one_check(self):
        lines = {f"convert src=4 seed={seed}": outcome for seed, outcome in OUTCOMES.items()}
        wanted = {}
        for number, (line, outcome) in enumerate(lines.items()):
            wanted |= {line: outcome, f"convert src={number + 1}": ("pass", None)}
        wanted["convert src=3000000"] = "pass", None  # past the size of a pipe, in several regions
        self.moody(*wanted, "--timeout=2", "--reduce-seconds=0", "--out=out", status=1)
        found = {c["case"]: (c["status"], c.get("cause")) for c in self.results("out")}
        self.assertEqual(found, wanted)

    def test_a_failure_is_reduced_replayed_and_excused(self):
        line = "convert src=7x9 seed=8"
        self.moody(line, "--out=out", status=1)
        (folder,) = self.dir.glob("out/failures/*")
        reduced = json.loads((folder / "reduction.json").read_text())["case"]
        self.assertRegex(reduced, r"convert src=(11|2x6|6x2|3x4|4x3) seed=8")
        with open(folder / "request.bin", "rb") as request:
            command = [sys.executable, "moody.py"]
            self.assertIn(b"\ndone ", subprocess.check_output(command, stdin=request, cwd=self.dir))
        self.moody(line, "--baseline=out", status=0)

    def test_a_program_that_does_not_greet_is_refused(self):
        for program, reason in [
            ("./absent", "status 127"),
            ("echo opcert 2", "version 2 of the protocol"),
            ("echo opcert 1; echo example conv", "src= is missing"),
            ("echo opcert 1; echo steady", "'steady'"),
            (r"printf 'opcert 1\nname \377\n'", "not UTF-8"),
            ("yes", "without the line 'opcert 1'"),
        ]:
            self.assertIn(reason, self.opcert("run", "--program", program, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
