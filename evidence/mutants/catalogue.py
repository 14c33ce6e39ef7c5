"""The planted faults: reads kernels.ini and drivers.ini, and says how to plant each."""

from __future__ import annotations

import configparser
import re
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
WIDTHS = ("", "2", "4", "8", "16")


class StaleError(Exception):
    """A kernel no longer holds the text that a mutant replaces."""


@dataclass(frozen=True)
class Mutant:
    name: str
    kind: str  # "kernel" or "driver"
    keys: dict[str, str]

    @property
    def op(self) -> str:
        return self.keys["on"].split()[0]

    @property
    def variant(self) -> str:
        return self.keys["on"].split()[1]

    def is_beyond(self, limits: str) -> bool:
        """Whether a simulated device with these limits never meets the fault."""
        groups = [int(size) for size in re.findall(r"group=(\d+)", limits)]
        too_large = any(size < int(self.keys.get("group", 1)) for size in groups)
        return too_large or ("subnormals" in self.keys and "flush" in limits)

    def kernel(self) -> Path:
        found = list((HERE.parents[1] / "ocl").rglob(self.keys["file"]))
        if len(found) != 1:
            raise StaleError(f"{self.name}: ocl/ has {len(found)} files named {self.keys['file']}")
        return found[0]

    def mutated(self) -> str:
        """The kernel with the fault. Matching ignores layout, so reformatting breaks nothing."""
        tokens = re.findall(r"\w+|\S", self.keys["old"])
        pattern = r"(?:\s|\\\n)*".join(map(re.escape, tokens))
        source = self.kernel().read_text(encoding="utf-8")
        text, count = re.subn(pattern, lambda _: self.keys["new"].replace("\n", " "), source)
        if count != 1:
            raise StaleError(f"{self.name}: {self.keys['file']} has the old text {count} times")
        return text

    def prelude(self) -> str:
        """Source that replaces built-ins. Functions come first, so they call the real ones."""
        lines = []
        if "function" in self.keys:
            overload = "__attribute__((overloadable)) " + self.keys["function"]
            widths = WIDTHS if "{n}" in overload else WIDTHS[:1]
            lines += [overload.replace("{n}", n) for n in widths]
        for define in self.keys["define"].splitlines():
            for macro in dict.fromkeys(define.replace("{n}", n) for n in WIDTHS):
                # PoCL renames built-ins by macros, so a pasted name comes out with this prefix.
                for named in (macro, "_cl_" + macro):
                    lines += ["#undef " + re.split(r"\W", named)[0], "#define " + named]
        return "\n".join(lines)

    def environment(self) -> dict[str, str]:
        """What steers the fault layer."""
        keys = dict(self.keys)
        if "ulps" in keys:
            keys.update(beyond_limit(keys["builtin"], int(keys["ulps"])))
        if "define" in keys:
            keys.update(fault="prelude", text=Mutant(self.name, self.kind, keys).prelude())
        steering = {f"OPCERT_FAULT_{k.upper()}": keys[k] for k in ("text", "launch") if k in keys}
        return {"OPCERT_FAULT": keys["fault"], **steering}


def beyond_limit(call: str, ulps: int) -> dict[str, str]:
    """Moves a built-in's ordinary results away from zero. `call` is like "pow(x, y)"."""
    arguments = call[call.index("(") :]
    parameters = re.sub(r"\w+", r"float{n} \g<0>", arguments)
    body = (
        f"float{{n}} r = {call};"
        f" return isnormal(r) && fabs(r) < 0x1p127f ? as_float{{n}}(as_int{{n}}(r) + {ulps}) : r;"
    )
    return {
        "function": f"float{{n}} wrong{parameters} {{ {body} }}",
        "define": f"{call} wrong{arguments}",
    }


def load() -> list[Mutant]:
    mutants = []
    for path in [HERE / "kernels.ini", *sorted(HERE.glob("ops/*.ini")), HERE / "drivers.ini"]:
        kind = "driver" if path.name == "drivers.ini" else "kernel"
        parser = configparser.ConfigParser(interpolation=None, comment_prefixes=("#",))
        parser.read_string(path.read_text(encoding="utf-8"))
        mutants += [Mutant(name, kind, dict(parser[name])) for name in parser.sections()]
    return mutants
