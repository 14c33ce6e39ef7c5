"""opcert golden, and the format of docs/golden.md as a reader without opcert sees it."""

import hashlib
import json
import math
import os
import re
import resource
import shlex
import shutil
import signal
import struct
import subprocess
import unittest
from pathlib import Path

from harness import OPCERT, SRCDIR, ProgramTest

STORED = SRCDIR / "datasets/tests/format1"
CONV = "conv src=1x2x4x4 weights=3x2x3x3 stride=1x2 pad=1 bias=1 post=clamp:-1:0.1,add:channel"
COPY = "convert src=64 fill=special"
BINARY = "binary_conv src=1x3x4 weights=3x3x3"


def load(path):
    """Maps each tensor's name to its dtype, shape and bytes."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    return {
        name: (t["dtype"], t["shape"], data[start:][slice(*t["data_offsets"])])
        for name, t in json.loads(data[8:start]).items()
    }


def save(path, tensors):
    header, data = {"__metadata__": {"by": "a test"}}, b""
    for name, (dtype, shape, raw) in tensors.items():
        offsets = [len(data), len(data) + len(raw)]
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": offsets}
        data += raw
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)


def floats(tensor):
    return [value for (value,) in struct.iter_unpack("<f", tensor[2])]


def like(tensor, values):
    return (*tensor[:2], struct.pack(f"<{len(values)}f", *values))


def fill_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))


def npy(descr, shape, raw):
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {tuple(shape)}}}\n".encode()
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + raw


class GoldenTest(ProgramTest):
    def write(self, *cases):
        self.opcert("golden", "write", "data", *cases)
        self.manifest = json.loads((self.dir / "data/manifest.json").read_text())
        self.entry = self.manifest["cases"][0]
        self.file = self.dir / "data" / self.entry["file"]
        (self.dir / "out").mkdir()
        return load(self.file)

    def save_manifest(self):
        (self.dir / "data/manifest.json").write_text(json.dumps(self.manifest, sort_keys=True))

    def replace(self, tensors):
        save(self.file, tensors)
        self.entry["sha256"] = hashlib.sha256(self.file.read_bytes()).hexdigest()
        self.save_manifest()

    def compare(self, dst, *options, status=0):
        save(self.dir / "out" / self.entry["file"], {"dst": dst})
        return self.opcert("golden", "compare", "data", "out", *options, status=status).stdout


class Format(GoldenTest):
    def test_params_have_every_key(self):
        tensors = self.write(CONV)
        self.assertEqual(list(tensors), ["src", "weights", "bias", "post1", "expected", "lo", "hi"])
        self.assertEqual(self.entry["id"], "conv-" + hashlib.sha256(CONV.encode()).hexdigest()[:12])
        self.assertEqual(self.entry["sha256"], hashlib.sha256(self.file.read_bytes()).hexdigest())
        self.assertEqual(
            self.entry["params"],
            json.loads("""{
                "op": "conv", "src": [1, 2, 4, 4], "weights": [3, 2, 3, 3], "groups": 1,
                "stride": [1, 2], "dilation": [1, 1], "pad": [1, 1], "pad_end": [1, 1], "bias": 1,
                "src_zero": 0, "type": "f32", "dst_type": "f32", "layout": "plain",
                "dst_layout": "plain", "halo": [0, 0], "dst_halo": [0, 0],
                "post": [{"name": "clamp", "args": [-1.0, 0.1]},
                         {"name": "add", "args": [], "scope": "channel", "input": "post1"}],
                "round": "even", "overflow": "saturate", "fill": "uniform", "seed": 0}"""),
        )

    def test_defaults_that_depend_on_shapes_are_filled_in(self):
        self.write("eltwise src=2x3x4,4", f"broadcast src=3 dst=2x2x3 seed={2**64 - 1}")
        eltwise, broadcast = (entry["params"] for entry in self.manifest["cases"])
        self.assertEqual((eltwise["coeffs"], eltwise["stride"]), ([1, 1], [[1], []]))
        self.assertEqual((broadcast["axes"], broadcast["seed"]), ([0, 1], str(2**64 - 1)))
        self.assertEqual((broadcast["halo"], broadcast["dst_halo"]), ([], [0]))

    def test_an_exact_case_has_no_interval_and_signs_are_packed(self):
        tensors = self.write(BINARY)
        self.assertEqual(set(tensors), {"src", "weights", "weights_packed", "expected"})
        bits = sum((sign == 1) << i for i, sign in enumerate(tensors["weights"][2]))
        self.assertEqual(tensors["weights_packed"], ("U8", [4], bits.to_bytes(4, "little")))

    def test_the_stored_dataset_opens_and_is_written_again_byte_for_byte(self):
        self.opcert("golden", "verify", STORED)
        cases = json.loads((STORED / "manifest.json").read_text())["cases"]
        self.write("--rules", 1, *(entry["case"] for entry in cases))
        for path in STORED.iterdir():
            self.assertEqual(path.read_bytes(), (self.dir / "data" / path.name).read_bytes(), path)
        for entry in cases:
            save(
                self.dir / "out" / entry["file"], {"dst": load(STORED / entry["file"])["expected"]}
            )
        self.opcert("golden", "compare", STORED, "out")
        self.opcert("run", "--golden", STORED, "--device", "scalar")


class Writing(GoldenTest):
    def test_the_size_comes_first_and_is_an_upper_bound(self):
        first = self.opcert("golden", "write", "data", CONV).stdout.splitlines()[0]
        size = sum(path.stat().st_size for path in (self.dir / "data").iterdir())
        stated = float(re.fullmatch(r"Writing 1 case to data: at most (.*) kB", first)[1])
        self.assertTrue(size <= 1000 * stated < size + 150, first)

    def test_other_data_is_never_overwritten(self):
        self.write(COPY)
        (self.dir / "out/notes.txt").write_text("mine")
        (self.dir / "out/manifest.json.part").write_text("")
        for folder in "data", "out":
            before = {path: path.read_bytes() for path in (self.dir / folder).iterdir()}
            self.assertIn(
                "not empty", self.opcert("golden", "write", folder, CONV, status=2).stderr
            )
            self.assertEqual(before, {p: p.read_bytes() for p in (self.dir / folder).iterdir()})

    def test_an_interrupted_write_is_named_and_can_be_repeated(self):
        slow = "conv src=1x512x64x64 weights=512x512x3x3"
        command = [OPCERT, "golden", "write", "data", "--device", "scalar", COPY, slow]
        with subprocess.Popen(command, cwd=self.dir, stdout=subprocess.PIPE) as writer:
            try:
                writer.stdout.readline()
                second = self.opcert("golden", "write", "data", COPY, status=2)
            finally:
                writer.kill()
        self.assertIn("another process", second.stderr)
        self.assertIn("interrupted", self.opcert("golden", "verify", "data", status=2).stderr)

        cases = [COPY, "convert src=9000"]
        full = self.opcert("golden", "write", "data", *cases, status=2, preexec_fn=fill_disk)
        self.assertIn("File too large", full.stderr)
        self.assertIn("interrupted", self.opcert("golden", "verify", "data", status=2).stderr)
        self.write(CONV)
        self.assertEqual(set(os.listdir(self.dir / "data")), {"manifest.json", self.file.name})

    def test_bad_input_writes_nothing(self):
        self.opcert("golden", "write", "data", COPY, "convert src=0", status=2)
        self.opcert("golden", "write", "data", COPY, "--profile", "loose", status=2)
        self.opcert("golden", "write", COPY, status=2)
        self.assertEqual(os.listdir(self.dir), [])


class Damage(GoldenTest):
    def refused(self, file, cause):
        for command in "golden verify data", "golden compare data out", "run --golden data":
            message = self.opcert(*command.split(), status=2).stderr
            self.assertIn(f"data/{file}", message)
            self.assertIn(cause, message)

    def test_case_files(self):
        self.write(CONV)
        whole = self.file.read_bytes()
        for data, cause in [
            (whole[:-1] + bytes([whole[-1] ^ 1]), "SHA-256"),
            (whole[:-1], "truncated"),
            (whole[:50], "truncated"),
            (b"", "truncated"),
            (whole + b"x", "damaged"),
            (b"\xff" * 8 + whole[8:], "16 MiB"),
        ]:
            self.file.write_bytes(data)
            self.refused(self.file.name, cause)
        self.file.unlink()
        self.refused(self.file.name, "No such file")

    def test_manifests(self):
        self.write(CONV)
        path = self.dir / "data/manifest.json"
        whole = path.read_text()
        for text, cause in [
            (whole[:-9], "truncated"),
            ('{"format": 2}', "newer"),
            (whole.replace('"rules": 2', '"rules": 3'), "newer"),
            (whole.replace('"rules": 2', '"rules": "2"'), "rules"),
            ("[]", "not a golden dataset"),
            (whole.replace("portable", "loose"), "profile"),
            (whole.replace('"groups": 1', '"groups": 2'), "params"),
            (whole.replace("bias=1", "bias=0"), "its case line has the id"),
            (whole.replace("sha256", "md5"), "sha256"),
        ]:
            path.write_text(text)
            self.refused("manifest.json", cause)

    def test_unknown_fields_and_tensors_are_ignored(self):
        tensors = self.write(CONV)
        self.manifest["note"] = self.entry["note"] = self.entry["params"]["note"] = "mine"
        self.replace({**tensors, "note": ("BOOL", [1], b"\1")})
        self.opcert("golden", "verify", "data")

    def test_nothing_outside_the_folder_is_read(self):
        self.write(CONV)
        outside = shutil.move(self.file, self.dir / self.file.name)
        self.file.symlink_to(outside)
        self.refused(self.file.name, "symbolic link")
        for path in f"../{self.file.name}", str(outside):
            self.entry["file"] = path
            self.save_manifest()
            self.refused("manifest.json", "outside")

    def test_verify_recomputes_what_has_the_right_hash(self):
        tensors = self.write(BINARY)
        for name, cause in [
            ("expected", "recomputation gives"),
            ("src", "src does not hold"),
            ("weights_packed", "does not hold the signs"),
        ]:
            dtype, shape, raw = tensors[name]
            self.replace({**tensors, name: (dtype, shape, bytes([raw[0] ^ 1]) + raw[1:])})
            self.assertIn(cause, self.opcert("golden", "verify", "data", status=1).stdout)
        self.replace(tensors)
        self.opcert("golden", "verify", "data", "--shard", "2/2", status=77)
        self.opcert("golden", "verify", "data")


class Comparing(GoldenTest):
    def test_both_ends_pass_and_one_step_further_fails(self):
        tensors = self.write(CONV)
        for end, outward in ("lo", -1), ("hi", 1):
            self.compare(tensors[end])
            values = floats(tensors[end])
            (bits,) = struct.unpack("<i", struct.pack("<f", values[9]))
            step = outward if values[9] > 0 else -outward
            (values[9],) = struct.unpack("<f", struct.pack("<i", bits + step))
            self.assertIn(
                "[0, 1, 0, 1] expected", self.compare(like(tensors[end], values), status=1)
            )

    def test_the_stored_interval_decides(self):
        tensors = self.write(CONV)
        moved = like(tensors["hi"], [value + 1 for value in floats(tensors["hi"])])
        self.compare(moved, status=1)
        self.replace({**tensors, "hi": moved})
        self.compare(moved)

    def test_a_copy_keeps_nans_and_the_sign_of_zero(self):
        expected = self.write(COPY)["expected"]
        self.compare(like(expected, [-v if math.isnan(v) else v for v in floats(expected)]))
        self.compare(like(expected, [v or -v for v in floats(expected)]), status=1)
        self.compare(
            like(expected, [1 if math.isnan(v) else v for v in floats(expected)]), status=1
        )

    def test_long_sums_must_meet_the_aggregate_test(self):
        tensors = self.write("conv src=1x64x100 weights=10x64x1")
        self.compare(tensors["expected"])
        self.assertIn("error too large", self.compare(tensors["hi"], status=1))

    def test_npy_outputs_of_every_type(self):
        self.write(*(f"convert src=2x9 dst_type={t}" for t in "f32 f16 bf16 s32 s8 u8".split()))
        for entry in self.manifest["cases"]:
            self.opcert("eval", entry["case"], "--output", f"out/{entry['id']}.npy")
        self.opcert("golden", "compare", "data", "out")

    def test_a_comparison_may_be_saved_as_bool(self):
        expected = self.write("eltwise src=3x9,3x9 mode=lt")["expected"]
        for flip in 0, 1:
            truths = bytes(int(value) ^ flip for value in floats(expected))
            (self.dir / f"out/{self.entry['id']}.npy").write_bytes(npy("|b1", [3, 9], truths))
            self.opcert("golden", "compare", "data", "out", status=flip)

    def test_the_line_that_repeats_a_failure_runs(self):
        expected = self.write(CONV, COPY)["expected"]
        text = self.compare(like(expected, [9] * len(floats(expected))), status=1)
        lines = [line for line in text.splitlines() if "opcert " in line and CONV in line]
        words = shlex.split(lines[0][lines[0].index("opcert ") :])
        self.assertIn("wrong value", self.opcert(*words[1:], status=1).stdout)

    def test_absent_and_unusable_outputs_fail_and_the_rest_are_judged(self):
        expected = self.write(CONV, COPY)["expected"]
        self.compare(expected, "--op", "conv")
        self.assertIn("missing output", self.compare(expected, "--out", "results", status=1))
        self.compare(expected, "--out", "results", status=2)
        self.compare(expected, "--out", "results", "--overwrite", status=1)
        self.assertEqual([check["status"] for check in self.results("results")], ["pass", "fail"])
        self.assertTrue((self.dir / "results/report.html").exists())
        self.assertIn("not ok", self.compare(expected, "--tap", status=1))
        self.compare(expected, "--baseline", "results")

        flat = (expected[0], [len(floats(expected))], expected[2])
        self.assertIn("must have the shape", self.compare(flat, CONV, status=1))
        self.opcert("eval", CONV, "--output", f"out/{self.entry['id']}.npy")
        self.assertIn("stale", self.compare(expected, CONV, status=1))
        self.opcert("golden", "compare", "data", "absent", status=2)


class Rules(GoldenTest):
    def test_a_manifest_without_rules_is_judged_as_release_1_did(self):
        for rules, status in (1, 0), (2, 1):
            expected = self.write("--rules", rules, "convert src=64 post=round")["expected"]
            self.assertEqual(self.manifest.get("rules"), None if rules == 1 else 2)
            self.opcert("golden", "verify", "data")
            self.compare(like(expected, [v + 0.0 for v in floats(expected)]), status=status)
            shutil.rmtree(self.dir / "data")
            shutil.rmtree(self.dir / "out")

    def test_portable_allows_f32_coordinates_on_an_unchanged_axis(self):
        def f32(x):
            return struct.unpack("<f", struct.pack("<f", x))[0]

        size = 2899
        tensors = self.write(f"resample src=1x1x{size} dst=1x1x{size} mode=linear")
        src, dst = floats(tensors["src"]), []
        for o in range(size):
            s = min(max(f32(f32(f32((o + 0.5) * size) * f32(1 / size)) - 0.5), 0), size - 1)
            dst.append((1 - s % 1) * src[int(s)] + s % 1 * src[min(int(s) + 1, size - 1)])
        self.assertNotEqual(like(tensors["src"], dst), tensors["expected"])
        self.compare(like(tensors["src"], dst))
        self.compare(like(tensors["src"], dst[1:] + dst[:1]), status=1)

    def test_relaxed_allows_what_fast_math_does(self):
        for profile, status in ("portable", 1), ("relaxed", 0):
            expected = self.write("--profile", profile, "convert src=64 post=sin")["expected"]
            self.opcert("golden", "verify", "data")
            self.compare(like(expected, [v + 2**-12 for v in floats(expected)]), status=status)
            self.compare(like(expected, [v + 2**-10 for v in floats(expected)]), status=1)
            shutil.rmtree(self.dir / "data")
            shutil.rmtree(self.dir / "out")


class Evaluating(GoldenTest):
    def test_block_weights_are_stored_and_given_as_bytes(self):
        case = "matmul src=2x64 weights=3x64 transpose=weights weights_type=q4_0"
        tensors = self.write(case)
        self.assertEqual(tensors["weights"][:2], ("U8", [3, 36]))
        self.assertEqual(self.entry["params"]["weights"], [3, 64])
        self.opcert("golden", "verify", "data")
        ones = (struct.pack("<e", 0.5) + b"\xaa" * 16) * 6
        (self.dir / "w.npy").write_bytes(npy("|u1", [3, 36], ones))
        printed = self.opcert("eval", case, "--input", "weights=w.npy").stdout.split()
        self.assertAlmostEqual(float(printed[0]), sum(floats(tensors["src"])[:64]), places=5)

    def test_a_full_disk_leaves_the_old_output(self):
        self.opcert("eval", "convert src=9", "--output", "out.npy")
        before = (self.dir / "out.npy").read_bytes()
        large = "convert src=2020 type=u8 dst_type=bf16"  # written as f32, so only that overflows
        done = self.opcert("eval", large, "--output", "out.npy", status=2, preexec_fn=fill_disk)
        self.assertIn("out.npy: File too large", done.stderr)
        self.assertEqual([path.read_bytes() for path in self.dir.iterdir()], [before])

    @unittest.skipIf(b"__asan_init" in Path(OPCERT).read_bytes(), "ASan holds more memory")
    def test_a_long_axis_stays_within_max_memory(self):
        case = "resample src=1x1x1 dst=1x1x4000000 mode=linear"
        command = [OPCERT, "eval", "--max-memory", "64M", case, "--output", os.devnull]
        _, status, usage = os.wait4(os.posix_spawn(OPCERT, command, os.environ), 0)
        self.assertEqual(status, 0)
        self.assertLess(usage.ru_maxrss, 64 << 10)

    def test_outputs_without_terms_cost_no_work(self):
        case = "resample_bwd src=1x1x50000x1 dst=1x1x1x50000 mode=linear"
        for device in "scalar", "cpu":
            done = self.opcert("eval", case, "--device", device, "--max-work", "1e6")
            self.assertEqual(done.stdout.split().count("0"), 49998)


class Checksums(ProgramTest):
    def test_no_tier_or_thread_count_changes_a_byte(self):
        refusal = self.opcert("golden", "write", "data", "--device", "cpu:none", status=2).stderr
        tiers = ["scalar", *re.findall(r"cpu:\w+", refusal.split("it has")[1])]
        for device, threads in [*((tier, 3) for tier in tiers), ("cpu", 1)]:
            done = subprocess.run(
                [SRCDIR / "datasets/curated", "check", "--device", device],
                env={**os.environ, "OPCERT": OPCERT, "OMP_NUM_THREADS": str(threads)},
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertEqual(done.returncode, 0, f"{device}: {done.stdout}{done.stderr}")


if __name__ == "__main__":
    unittest.main()
