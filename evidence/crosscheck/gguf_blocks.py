"""Compares every weight of each block format with what the gguf package unpacks.

An identity matrix as the source makes matmul's output the weights themselves. The blocks are random
bytes, and also gguf's own quantisation of random values, where it has one.

Usage: gguf_blocks.py OPCERT
"""

import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import gguf
import numpy as np

FORMATS = ("q4_0", "q8_0", "q4_k", "q6_k", "mxfp4")
ROWS, TERMS = 512, 256


def unpack(opcert: str, device: str, name: str, blocks: Any) -> Any:
    case = f"matmul src={TERMS}x{TERMS} weights={len(blocks)}x{TERMS} transpose=weights"
    with tempfile.TemporaryDirectory() as folder:
        src, weights, dst = (Path(folder, f"{tensor}.npy") for tensor in ("src", "weights", "dst"))
        np.save(src, np.eye(TERMS, dtype=np.float32))
        np.save(weights, blocks)
        command = [opcert, "eval", f"{case} weights_type={name}", f"--device={device}"]
        command += [f"--input=src={src}", f"--input=weights={weights}", f"--output={dst}"]
        subprocess.run(command, check=True)
        return np.load(dst).T


def agrees(opcert: str, name: str) -> bool:
    kind = gguf.GGMLQuantizationType[name.upper()]
    rng = np.random.default_rng(1)
    blocks = rng.integers(0, 256, gguf.quant_shape_to_byte_shape((ROWS, TERMS), kind), np.uint8)
    with contextlib.suppress(NotImplementedError):
        quantised = gguf.quantize(rng.standard_normal((ROWS, TERMS), np.float32), kind)
        blocks = np.concatenate([blocks, quantised])
    with np.errstate(all="ignore"):
        theirs = gguf.dequantize(blocks, kind)
    # The source's zeros turn an Inf into a NaN in all of its row.
    finite = np.isfinite(theirs).all(axis=1)
    ours = unpack(opcert, "cpu", name, blocks)
    same = np.array_equal(ours[finite], theirs[finite]) and not np.isfinite(ours[~finite]).any()
    few = finite.nonzero()[0][:: len(blocks) // 16]
    same &= np.array_equal(unpack(opcert, "scalar", name, blocks[few]), theirs[few])
    print(f"gguf: {finite.sum() * TERMS} weights of {name} {'are equal' if same else 'DIFFER'}")
    return bool(same)


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    verdicts = [agrees(sys.argv[1], name) for name in FORMATS]
    return not all(verdicts)


if __name__ == "__main__":
    sys.exit(main())
