"""One of ONNX's node tests, and what the translators share.

A translator gives the case line that means what the node does, less its types, and that case's
inputs. It may replace the node's output by the same values in the case's order.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any
Translation = tuple[str, list[Array]]


class Inexpressible(Exception):
    """No case line means what this test means."""


@dataclass
class Node:
    op: str
    attributes: dict[str, Any]
    inputs: list[Array]  # None for one that is left out
    output: Array

    def optional(self, position: int, default: Any) -> Array:
        given = position < len(self.inputs) and self.inputs[position] is not None
        return self.inputs[position] if given else np.array(default)

    def axis(self, default: int) -> int:
        return int(self.attributes.get("axis", default) % self.inputs[0].ndim)


Translators = dict[str, Callable[[Node], Translation]]


def sizes(numbers: Iterable[int]) -> str:
    return "x".join(map(str, numbers)) or "1"


def listed(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))
