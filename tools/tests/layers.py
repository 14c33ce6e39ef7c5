"""The architecture's two rules: includes point one way, and shared code names no op."""

import graphlib
import re
import unittest

from harness import SRCDIR

TOP = ["ref", "datasets", "conformance", "ocl", "tools"]
OPS = re.findall(r"^OPC_OP\((\w+)\)", (SRCDIR / "ref/core/op_list.h").read_text(), re.MULTILINE)
# The list of ops, and the importers, which map other tools' names to ours.
MAY_NAME_OPS = (
    "ref/core/op_list.h",
    "datasets/benchdnn/",
    "datasets/networks",
    "datasets/source.h",
)
# In the generator these are OpenCL's convert_T, and a way to combine sums.
HOMONYMS = {("ocl/generator", '"convert"'), ("ocl/generator", '"gather"')}


def sources():
    for top in TOP:
        for path in sorted((SRCDIR / top).rglob("*.[ch]")):
            name = path.relative_to(SRCDIR)
            if not {"tests", "fuzz", "examples"} & set(name.parts) and name.name != "embedded.c":
                yield name, path.read_text()


def layer(path):
    """A folder of the second level, or a top one for the files that lie directly in it."""
    parts = str(path).split("/")[:-1]
    return "datasets" if parts[0] == "datasets" else "/".join(parts[:2])


class Layers(unittest.TestCase):
    def test_no_includes_run_in_a_circle(self):
        uses = {}
        for name, text in sources():
            for header in re.findall(r'^#include "(\w+/.*)"', text, re.MULTILINE):
                if layer(header) != layer(name):
                    uses.setdefault(layer(name), set()).add(layer(header))
        self.assertIn("ref/core", uses["ref/simd"])
        graphlib.TopologicalSorter(uses).prepare()

    def test_shared_code_names_no_op(self):
        names = "|".join(OPS)
        mention = re.compile(
            rf'"({names})"|/ops/({names})/|\bOPC_OP_({names})\b|\bopc_({names})_op\b'
        )
        found = [
            f"{name}: {match.group()}"
            for name, text in sources()
            if "ops" not in name.parts and not str(name).startswith(MAY_NAME_OPS)
            for match in mention.finditer(text)
            if (layer(name), match.group()) not in HOMONYMS
        ]
        self.assertEqual(found, [])

    def test_no_source_lies_loose(self):
        for top in "conformance", "tools":
            self.assertEqual(list((SRCDIR / top).glob("*.[ch]")), [])


if __name__ == "__main__":
    unittest.main()
