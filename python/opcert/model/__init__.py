"""An ONNX or GGUF model as case lines: `python -m opcert.model FILE [--dim NAME=SIZE]...`"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from .._case import Case
from .._errors import Error
from .._search import Domain


@dataclass(frozen=True)
class Step:
    """A node of a graph, or a tensor of a GGUF file: its case line, or why it has none."""

    name: str
    line: str = ""
    reason: str = ""
    computes: bool = True  # False for constants, views and arithmetic on shapes


class Inexpressible(Exception):
    """No case line means what the node means."""


def sizes(numbers: Iterable[int]) -> str:
    return "x".join(str(int(number)) for number in numbers) or "1"


def _read(path: str, dims: Mapping[str, int]) -> tuple[str, list[Step]]:
    with open(path, "rb") as file:
        kind = "gguf" if file.read(4) == b"GGUF" or path.lower().endswith(".gguf") else "onnx"
    try:
        if kind == "gguf":
            from . import gguf_file

            return "steps", list(gguf_file.steps(path, dims))
        from . import onnx_graph

        return "nodes", list(onnx_graph.steps(path, dims))
    except ModuleNotFoundError as error:
        wanted = {"onnx": "onnx>=1.16", "gguf": "gguf>=0.16"}[kind]
        raise Error(f"{error}; pip install '{wanted}' gives it") from None


def _comment(text: str) -> str:
    """A name in a model may hold anything, and must not start a line of its own."""
    return "# " + "".join(c if c.isprintable() else "?" for c in text[:1000])


def lines(path: str | os.PathLike[str], dims: Mapping[str, int] | None = None) -> Iterator[str]:
    """A model's distinct case lines with their twins, and a comment for each node without one."""
    noun, steps = _read(os.fspath(path), dims or {})
    family = cache(lambda line: Domain(Case(line), "", None).draw(0, 0))
    seen: set[str] = set()
    count: Counter[str] = Counter()
    for step in steps:
        reason = step.reason
        try:
            cases = family(step.line) if step.line else []
        except Error as error:
            cases, reason = [], str(error)
        count["expressed" if cases else "lacking" if step.computes else "idle"] += 1
        if not cases:
            yield _comment(f"{step.name}: {reason}")
        yield from (case.line for case in cases if case not in seen)
        seen.update(cases)
    working = count["expressed"] + count["lacking"]
    yield _comment(
        f"{len(seen)} lines, twins included, express {count['expressed']} of the {working} {noun} "
        f"that compute ({100 * count['expressed'] / max(working, 1):.1f}%)."
        + (f" Another {count['idle']} need no kernel." if count["idle"] else "")
    )
