"""Plants each fault in turn, and prints the first level that catches it."""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from catalogue import Mutant, StaleError, load

LEVELS = ("smoke", "standard")
SMOKE_SHARE = 0.9
LAYER = "evidence/mutants/.libs/fault_layer.so"
UNTESTED = 77


class NotRunError(Exception):
    """The device cannot run the kernel that holds the fault."""


class NoVerdictError(Exception):
    """A run says nothing about detection: the mutant did not build, or crashed."""


@dataclass(frozen=True)
class Outcome:
    level: str  # or "SURVIVED", "INVALID" or "skipped"
    detail: str = ""


@dataclass(frozen=True)
class Trial:
    """One mutant, and a folder of its own."""

    options: argparse.Namespace
    mutant: Mutant
    folder: Path

    def failures(self, selection: list[str], *, planted: bool) -> list[dict[str, str]]:
        """Without the fault, the run still goes through the kernel's copy or the fault layer."""
        mutant, options = self.mutant, self.options
        out = Path(tempfile.mkdtemp(dir=self.folder))
        command = [str(options.build / "opcert"), "run", *selection, "--out", str(out / "results")]
        command += ["--op", mutant.op, "--variant", mutant.variant]
        command += ["--jobs", "1", "--reduce-seconds", "0"]
        env = {k: v for k, v in os.environ.items() if not k.startswith("OPCERT_FAULT")}
        env.setdefault("POCL_CACHE_DIR", str(self.folder.parent / "cache"))
        env["POCL_MAX_PTHREAD_COUNT"] = "1"  # or its own race could count as a catch
        env.update(OPCERT_FAULT_DRIVER=options.icd, OPCERT_SIMULATE=options.simulate)
        layered = mutant.kind == "driver" or options.simulate
        command += ["--icd", str(options.build / LAYER) if layered else options.icd]
        if mutant.kind == "kernel":
            text = mutant.mutated() if planted else mutant.kernel().read_text(encoding="utf-8")
            (out / "kernels").mkdir()
            (out / "kernels" / mutant.keys["file"]).write_text(text, encoding="utf-8")
            command += ["--kernel-dir", str(out / "kernels")]
        elif planted:
            env.update(mutant.environment())
        done = subprocess.run(command, env=env, capture_output=True, check=False)
        if done.returncode == 0:
            return []
        if done.returncode == UNTESTED:
            raise NotRunError
        if done.returncode == 1:
            with (out / "results" / "results.jsonl").open(encoding="utf-8") as lines:
                failed = [c for c in map(json.loads, lines) if c["status"] not in ("pass", "skip")]
            if failed:
                return failed
        said = done.stderr.decode(errors="replace").strip()
        raise NoVerdictError(f"opcert exited with status {done.returncode}: {said}")

    def is_catch(self, failure: dict[str, str]) -> bool:
        """Only a wrong answer counts, and only if the same check passes without the fault."""
        if failure["status"] not in ("fail", "flaky"):
            raise NoVerdictError(f"{failure['status']} on {failure['case']}: {failure['reason']}")
        control = [failure["case"], "--build", failure["build"].split("-")[0]]
        if failure["build"].endswith("opt-disable"):
            control.append("--build-options=-cl-opt-disable")
        if self.failures(control, planted=False):
            return False
        named = self.mutant.keys.get("verdict", failure["cause"])
        if failure["cause"] != named:
            raise NoVerdictError(f"the verdict is '{failure['cause']}', and must be '{named}'")
        return True

    def first_catch(self, level: str) -> dict[str, str] | None:
        selection = ["--level", level]
        if self.options.seed:
            selection += ["--seed", self.options.seed]
        failed = self.failures([*selection, "--fail-fast"], planted=True)
        catch = next(filter(self.is_catch, failed), None)
        if failed and not catch:  # a fault of the real driver stopped the run early
            catch = next(filter(self.is_catch, self.failures(selection, planted=True)), None)
        return catch

    def outcome(self) -> Outcome:
        if self.mutant.is_beyond(self.options.simulate):
            return Outcome("skipped", "it needs larger work-groups, or subnormals")
        try:
            for level in LEVELS:
                failure = self.first_catch(level)
                if failure:
                    case = f": {failure['case']}" if self.options.verbose else ""
                    return Outcome(level, failure["cause"] + case)
        except NotRunError:
            return Outcome("skipped", "the device cannot run this variant")
        except (NoVerdictError, StaleError) as error:
            return Outcome("INVALID", str(error))
        return Outcome("SURVIVED")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda text: Path(text).resolve(), help="the build folder")
    parser.add_argument("--quick", action="store_true", help="only the subset for CI")
    parser.add_argument("--only", default="", metavar="REGEX", help="only mutants with such names")
    parser.add_argument("--icd", default="/etc/OpenCL/vendors/pocl.icd", help="the real driver")
    parser.add_argument("--simulate", default="", metavar="LIMITS", help="as OPCERT_SIMULATE")
    parser.add_argument("--seed", help="the levels' seed")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--verbose", action="store_true", help="show the case that caught each")
    return parser.parse_args()


def summarise(levels: Counter[str]) -> bool:
    """Prints the figures, and says whether they meet the targets."""
    total, smoke = sum(levels.values()) - levels["skipped"], levels["smoke"]
    caught = smoke + levels["standard"]
    if levels["skipped"]:
        print(f"\nThe device cannot run {levels['skipped']} faults' kernels.")
    if not total:
        return False
    print(f"\nOf {total} faults, smoke catches {smoke} ({smoke / total:.0%}), standard {caught}.")
    return caught == total and smoke >= SMOKE_SHARE * total


def main() -> int:
    options = parse_options()
    mutants = [m for m in load() if re.search(options.only, m.name)]
    mutants = [m for m in mutants if "quick" in m.keys or not options.quick]
    if not mutants:
        print(f"no mutant's name matches '{options.only}'", file=sys.stderr)
        return 2
    width = max(len(mutant.name) for mutant in mutants)
    levels: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        trials = [Trial(options, m, Path(tempfile.mkdtemp(dir=scratch))) for m in mutants]
        for index, outcome in enumerate(pool.map(Trial.outcome, trials)):
            levels[outcome.level] += 1
            mutant = mutants[index]
            row = f"{mutant.kind}  {mutant.name:{width}}  {outcome.level:8}  {outcome.detail}"
            print(row.rstrip(), flush=True)
    return 0 if summarise(levels) else 1


if __name__ == "__main__":
    sys.exit(main())
