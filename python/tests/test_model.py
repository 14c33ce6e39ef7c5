"""python -m opcert.model. ONNX Runtime's outputs show that a node's line means what it means."""

import subprocess
import sys

import numpy as np
import opcert
import pytest
from opcert import model

onnx = pytest.importorskip("onnx", "1.16")
helper = onnx.helper


def save(path, nodes, inputs, constants=(), opset=20):
    """`inputs` has shapes by name, and `constants` arrays."""
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info(name, 1, shape) for name, shape in inputs.items()],
        [helper.make_empty_tensor_value_info("y")],
        [onnx.numpy_helper.from_array(np.array(x), name) for name, x in dict(constants).items()],
    )
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("mine", 1)]
    onnx.save(helper.make_model(graph, ir_version=10, opset_imports=opsets), path)
    return path


IMAGE, F = (2, 4, 7, 6), np.float32
# An operator, its inputs (a tuple is a shape, and anything else a constant) and its attributes.
NODES = [
    ("Sub", [(3, 1, 5), (4, 1)], {}),
    ("Pow", [IMAGE, F(2)], {}),
    ("Clip", [IMAGE, F(-0.5), F(0.25)], {}),
    ("HardSigmoid", [IMAGE], {"alpha": 2.0}),
    ("PRelu", [IMAGE, (4, 1, 1)], {}),
    ("Cast", [IMAGE], {"to": 10}),
    ("Conv", [IMAGE, (6, 2, 3, 2), (6,)], {"group": 2, "pads": [1, 0, 2, 1], "dilations": [2, 1]}),
    ("Conv", [IMAGE, (3, 4, 2, 3)], {"auto_pad": "SAME_UPPER", "strides": [2, 2]}),
    ("Conv", [IMAGE, (3, 4, 2, 3)], {"auto_pad": "SAME_LOWER", "strides": [2, 2]}),
    ("ConvTranspose", [IMAGE, (4, 3, 3, 3)], {"strides": [2, 2], "output_padding": [1, 0]}),
    ("ConvTranspose", [IMAGE, (4, 3, 3, 3)], {"strides": [2, 2], "auto_pad": "SAME_UPPER"}),
    ("MatMul", [(2, 3, 5), (5,)], {}),
    ("Gemm", [(5, 3), (4, 5), (4,)], {"transA": 1, "transB": 1}),
    ("Gemm", [(3, 5), (5, 4), (3, 4)], {"alpha": 0.5, "beta": 2.0}),
    ("MaxPool", [IMAGE], {"kernel_shape": [2, 3], "strides": [2, 2], "ceil_mode": 1}),
    ("AveragePool", [IMAGE], {"kernel_shape": [3, 3], "pads": [1] * 4, "count_include_pad": 1}),
    ("GlobalAveragePool", [IMAGE], {}),
    ("LogSoftmax", [IMAGE], {"axis": -3}),
    ("Softmax", [IMAGE], {"opset": 11}),
    ("LayerNormalization", [IMAGE, (7, 6), (7, 6)], {"axis": 2, "epsilon": 0.5}),
    ("InstanceNormalization", [IMAGE, (4,), (4,)], {}),
    ("RMSNormalization", [IMAGE, (6,)], {"opset": 23}),
    ("Attention", [(1, 4, 3, 8), (1, 2, 3, 8), (1, 2, 3, 8)], {"is_causal": 1, "opset": 23}),
    ("ReduceMean", [IMAGE, [-1, 1]], {"keepdims": 0}),
    ("ReduceMax", [IMAGE], {"axes": [2], "opset": 13}),
    ("Resize", [IMAGE, None, F([1, 1, 2, 0.5])], {}),
    ("Resize", [IMAGE, None, None, [2, 4, 9, 11]], {"mode": "linear"}),
    ("Slice", [IMAGE, [-2, 1], [-99, 99], [2, 1], [-2, 2]], {}),
    ("Pad", [IMAGE, [0, 0, 1, -2, 0, 1, 2, 3]], {}),
    ("Transpose", [IMAGE], {"perm": [2, 0, 3, 1]}),
    ("Concat", [(2, 3), (2, 5)], {"axis": -1}),
    ("Tile", [(2, 3), [2, 2]], {}),
]


@pytest.mark.parametrize(("op", "inputs", "attributes"), NODES)
def test_a_line_means_what_its_node_means(tmp_path, op, inputs, attributes):
    runtime = pytest.importorskip("onnxruntime")
    named = {f"x{i}": x for i, x in enumerate(inputs) if x is not None}
    shapes = {name: x for name, x in named.items() if isinstance(x, tuple)}
    attributes = dict(attributes)
    opset = attributes.pop("opset", 20)
    names = ["" if x is None else f"x{i}" for i, x in enumerate(inputs)]
    node = helper.make_node(op, names, ["y"], **attributes)
    constants = {name: x for name, x in named.items() if name not in shapes}
    path = save(tmp_path / "m.onnx", [node], shapes, constants, opset)
    first, *_, summary = model.lines(path)
    assert "1 of the 1 nodes" in summary, first

    case = opcert.Case(first)
    feeds = {n: x.reshape(shape) for (n, shape), x in zip(shapes.items(), case.inputs.values())}
    (output,) = runtime.InferenceSession(path).run(None, feeds)
    case.check(output.reshape(case.tensors["dst"].shape))


def command(*words):
    command = [sys.executable, "-m", "opcert.model", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def graph(tmp_path):
    node = helper.make_node
    nodes = [
        node("Shape", ["x"], ["shape"]),
        node("Div", ["shape", "by"], ["halved"]),
        node("Concat", ["halved", "two"], ["split"], axis=0),
        node("Reshape", ["x", "split"], ["heads"]),
        node("Relu", ["heads"], ["a"]),
        node("Relu", ["a"], ["b"]),
        node("MatMul", ["x", "weights"], ["c"]),
        node("Sign", ["b"], ["d"], name="two\nconvert src=1"),
        node("Own", ["d"], ["e"], domain="mine"),
        node("Relu", ["e"], ["y"]),
    ]
    constants = {"by": [1, 2], "two": [2], "weights": np.ones((8, 3), F)}
    return save(tmp_path / "m.onnx", nodes, {"x": ["rows", 8]}, constants)


def test_shapes_that_the_graph_computes_are_followed(graph):
    *printed, summary = command(graph, "--dim", "rows=5").stdout.splitlines()
    lines = [line for line in printed if not line.startswith("#")]
    assert lines[0] == "convert src=5x4x2 post=relu nan=either" and len(set(lines)) == len(lines)
    assert "matmul src=5x8 weights=8x3 fill=exact" in lines and "convert src=1" not in lines
    assert len(printed) - len(lines) == 7 and "express 3 of the 6 nodes" in summary


def test_bad_input_is_named(graph, tmp_path):
    assert command(graph).returncode == 2 and "give --dim rows=SIZE" in command(graph).stderr
    with pytest.raises(opcert.Error, match="no open size 'row'; it has rows"):
        list(model.lines(graph, {"row": 1}))
    for contents in b"", b"some text", graph.read_bytes()[:99], b"GGUF\3\0\0\0\xff\xff":
        (tmp_path / "bad").write_bytes(contents)
        with pytest.raises(opcert.Error, match="whole"):
            list(model.lines(tmp_path / "bad"))


def test_gguf(tmp_path):
    gguf = pytest.importorskip("gguf")
    kinds, writer = gguf.GGMLQuantizationType, gguf.GGUFWriter(tmp_path / "m.gguf", "llama")
    writer.add_block_count(1)
    writer.add_embedding_length(64)
    writer.add_head_count(4)
    writer.add_head_count_kv(2)
    writer.add_rope_dimension_count(16)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_tensor("token_embd.weight", np.zeros((10, 64), np.float16))
    writer.add_tensor("blk.0.attn_norm.weight", np.zeros(64, F))
    for name, kind in ("attn_k", kinds.Q4_0), ("attn_v", kinds.Q5_1):
        blocks = gguf.quantize(np.ones((32, 64), F), kind)
        writer.add_tensor(f"blk.0.{name}.weight", blocks, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    lines = list(model.lines(tmp_path / "m.gguf", {"tokens": 3, "context": 9}))
    for line in [
        "gather src=10x64 indices=3 type=f16 dst_type=f32",
        "matmul src=3x64 weights=10x64 transpose=weights weights_type=f16",
        "matmul src=3x64 weights=32x64 transpose=weights weights_type=q4_0 fill=exact",
        "norm src=3x64 mode=rms eps=1e-6 affine=scale",
        "attention query=1x4x3x16 key=1x2x9x16 value=1x2x9x16 causal=1",
        "rope src=1x2x3x16 mode=pairs dims=16",
    ]:
        assert opcert.Case(line) in [found.replace(" nan=either", "") for found in lines]
    assert any(line.startswith("# blk.0.attn_v.weight") and "q5_1" in line for line in lines)
