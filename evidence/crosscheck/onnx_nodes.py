"""Judges the outputs stored in ONNX's node tests with libopcert.

Usage: onnx_nodes.py LIBOPCERT NODE_TESTS_FOLDER...

Every test of an operator that we share is either judged or listed with the reason why no case
line can express it. The modules in onnx_ops/ translate the operators.
"""

# mypy: disable-error-code="import-not-found, import-untyped"
import ctypes
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from onnx_ops import elements, moves, rows, sums
from onnx_ops.node import Array, Inexpressible, Node

TRANSLATORS = elements.TRANSLATORS | moves.TRANSLATORS | rows.TRANSLATORS | sums.TRANSLATORS
TYPES = {"float32": "f32", "float16": "f16", "int32": "s32", "int8": "s8", "uint8": "u8"}
# Debian 12 has the tests of ONNX 1.12, which lacks these operators.
NEWER = {"Attention", "GroupNormalization", "RMSNormalization", "RotaryEmbedding"}
# Tests, by the start of their names, whose stored outputs are not what ONNX specifies.
MISTAKEN = {
    "test_averagepool_2d_ceil_last_window_starts_on_pad": "its values have only four decimals",
    "test_qlinearmatmul_2D_int8": "its output wraps, and should saturate",
    "test_qlinearmatmul_3D_int8": "its output wraps, and should saturate",
}
BF16 = np.dtype([("bfloat16", np.uint16)])


def type_name(array: Array) -> str:
    if array.dtype in (bool, BF16):
        return "u8" if array.dtype == bool else "bf16"
    if array.dtype.name not in TYPES:
        raise Inexpressible(f"type {array.dtype.name}")
    return TYPES[array.dtype.name]


def read_tensor(path: Path, op: str) -> Array:
    tensor = onnx.load_tensor(str(path))
    if tensor.data_type > TensorProto.BFLOAT16:
        raise Inexpressible("floats of 8 bits or types of fewer")
    # Older tests of Cast store a bfloat16 as a uint16.
    if tensor.data_type == TensorProto.BFLOAT16 or (
        op == "Cast" and tensor.data_type == TensorProto.UINT16
    ):
        tensor.data_type = TensorProto.UINT16
        return numpy_helper.to_array(tensor).view(BF16)
    return numpy_helper.to_array(tensor)


def read_node(folder: Path) -> Node | None:
    """None unless the test is one node, of an operator that we share."""
    nodes = onnx.load(str(folder / "model.onnx")).graph.node
    if len(nodes) != 1 or nodes[0].op_type not in TRANSLATORS:
        return None
    op, data = nodes[0].op_type, folder / "test_data_set_0"
    stored = (read_tensor(data / f"input_{i}.pb", op) for i in range(len(nodes[0].input)))
    return Node(
        op,
        {a.name: onnx.helper.get_attribute_value(a) for a in nodes[0].attribute},
        [next(stored) if name else None for name in nodes[0].input],
        read_tensor(data / "output_0.pb", op),
    )


def judge(library: ctypes.CDLL, node: Node) -> tuple[str, str | None]:
    """Our op, and what is wrong with the node's output in the portable profile."""
    source_type = type_name(node.inputs[0])
    if not node.inputs[0].size or not node.output.size:
        raise Inexpressible("an empty tensor")
    line, inputs = TRANSLATORS[node.op](node)
    line = f"{line} type={source_type} dst_type={type_name(node.output)}"
    buffers = (ctypes.c_char_p * len(inputs))(*(x.tobytes() for x in inputs))
    output = node.output.tobytes()
    case, result = ctypes.c_void_p(), ctypes.c_void_p()
    failed = (
        library.opc_case_parse(line.encode(), ctypes.byref(case))
        or library.opc_reference(case, buffers, 0, ctypes.byref(result))
        or library.opc_judge(result, output, ctypes.c_size_t(len(output)))
    )
    library.opc_result_free(result)
    library.opc_case_free(case)
    return line.split()[0], f"{line}: {library.opc_error().decode()}" if failed else None


def check_folder(library: ctypes.CDLL, nodes: str) -> bool:
    agreed: Counter[str] = Counter()
    operators = set()
    left_out: Counter[str] = Counter()
    failures = []
    for folder in sorted(Path(nodes).iterdir()):
        try:
            node = read_node(folder)
            if node is None:
                continue
            op, fault = judge(library, node)
        except Inexpressible as reason:
            left_out[str(reason)] += 1
            continue
        why = next((why for name, why in MISTAKEN.items() if folder.name.startswith(name)), None)
        if fault and why:
            print(f"ONNX: {folder.name} disagrees, since {why}")
        elif fault:
            failures.append(f"{folder.name}: {fault}")
        else:
            agreed[op] += 1
            operators.add(node.op)
    failures += [f"no test of {op} agrees" for op in TRANSLATORS.keys() - operators - NEWER]

    print(f"ONNX: {agreed.total()} tests of {len(operators)} operators in {nodes} agree")
    print("  " + ", ".join(f"{op} {count}" for op, count in sorted(agreed.items())))
    for lack, count in sorted(left_out.items()):
        print(f"  Left out: {count}, since no case line has {lack}")
    if NEWER - operators:
        print(f"  No test here agrees on {', '.join(sorted(NEWER - operators))}: see ONNX 1.20")
    for failure in failures:
        print(f"FAILED {failure}", file=sys.stderr)
    return not failures


def main(library_path: str, *folders: str) -> int:
    library = ctypes.CDLL(str(Path(library_path).resolve()))
    library.opc_error.restype = ctypes.c_char_p
    verdicts = [check_folder(library, folder) for folder in folders]
    return not (verdicts and all(verdicts))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
