"""Checks some of ONNX Runtime's kernels. Usage: with_onnxruntime.py [CASES]"""

import sys
from functools import cache
from typing import Any

import onnxruntime
import opcert
from onnx import TensorProto, helper


@cache
def session(op: str, inputs: tuple[str, ...], **attributes: Any) -> Any:
    """A model of one node, which takes any sizes."""
    infos = [helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in (*inputs, "dst")]
    node = helper.make_node(op, inputs, ["dst"], **attributes)
    graph = helper.make_graph([node], op, infos[:-1], infos[-1:])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def run(op: str, inputs: dict[str, Any], **attributes: Any) -> Any:
    return session(op, tuple(inputs), **attributes).run(None, inputs)[0]


def matmul(case: opcert.Case, **inputs: Any) -> Any:
    return run("MatMul", inputs)


def conv(case: opcert.Case, **inputs: Any) -> Any:
    p = case.params
    return run("Conv", inputs, strides=tuple(p["stride"]), pads=(*p["pad"], *p["pad_end"]))


def softmax(case: opcert.Case, **inputs: Any) -> Any:
    return run("Softmax", inputs)


cases = int(sys.argv[1]) if sys.argv[1:] else 200
reports = [
    opcert.check(matmul, "matmul src=2x4x64 weights=64x8", cases=cases),
    opcert.check(conv, "conv src=1x3x16x16 weights=8x3x3x3", vary=["stride", "pad"], cases=cases),
    opcert.check(softmax, "softmax src=4x100", cases=cases),
]
sys.exit(not all(reports))
