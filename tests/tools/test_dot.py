import subprocess
from xml.etree import ElementTree

import pytest


def drawn(dump, *request):
    """The lines of text in the picture that Graphviz makes."""
    dot = dump(*request, "--emit", "dot")
    done = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
    assert done.stderr == b""
    texts = ElementTree.fromstring(done.stdout).iter("{http://www.w3.org/2000/svg}text")
    return [text.text for text in texts]


def test_type_name_shapes_and_attributes(dump):
    op = 'v1:mean(dialect=mir, axes=[1,2], keepdims=true, label="pool")'
    lines = drawn(dump, op, "--shape", "2x7x7x64")
    assert {"mean (ReduceMean)", "name: pool", "axes=[1,2]", "keepdims=true"} <= set(lines)
    assert {"f32 [2,7,7,64]", "f32 [2,1,1,64]"} <= set(lines)


def test_each_output_and_the_loop_nest(dump):
    request = ["max,argmax", "--shape", "40x1000", "--axes", "1", "--cpu", "haswell"]
    lines = drawn(dump, *request)
    assert {"f32 [40]", "i64 [40]", "row form, for avx2"} <= set(lines)
    loops = [line for line in lines if "extent" in line]
    assert [loop.split(",")[0] for loop in loops] == ["kept: extent 40", "reduced: extent 1000"]
    lanes = loops[1].split(", ")[-1]
    assert lanes.endswith(" lanes")
    assert f", {lanes}\n" in dump(*request)


def test_a_normalisation_with_its_operands_and_statistics(dump):
    flags = "--shape 40x1000 --weights 1000 --bias 40x1 --bias-dtype f16 --eps 0.5 --with-stats"
    lines = drawn(dump, "layer_norm", *flags.split())
    assert {"layer_norm", "eps=0.5", "bias", "mean", "inverse_std"} <= set(lines)
    shapes = ["f32 [40,1000]", "f32 [1000]", "f16 [40,1]", "f32 [40,1]"]
    assert [lines.count(shape) for shape in shapes] == [2, 1, 1, 2]
    loops = [line.split(",")[0] for line in lines if "extent" in line]
    assert loops == ["kept: extent 40", "reduced: extent 1000"]


@pytest.mark.parametrize(
    ("op", "shape", "sign"),
    [
        ("tile(multiples=[3,1])", "1x50", "tiled: extent 3"),
        ("tile(multiples=[0,1])", "4x5", "nothing to write"),
        ("sum(axes=[1])", "0x5", "nothing to write"),
        ("sum(axes=[1])", "5x0", "f32 [5]"),
        ("sum", "()", "f32 []"),
        ("broadcast_gradient(shape=[5])", "4x5", "reduced: extent 4"),
    ],
)
def test_other_kinds_and_empty_arrays(dump, op, shape, sign):
    assert any(sign in line for line in drawn(dump, op, "--shape", shape))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"\"]; evil [label=\"x", ['"]; evil [label="x']),
        (r"\\N \\G \\l \\", ["\\N \\G \\l \\"]),
        (r"one\ntwo", ["one", "two"]),
        ("{a|<b>} &lt; &", ["{a|<b>} &lt; &"]),
        (r"é \xff\xc3 \xed\xa0\x80 \x01", [r"é \xff\xc3 \xed\xa0\x80 \x01"]),
    ],
)
def test_a_label_stays_text(dump, typed, shown):
    plain = drawn(dump, 'sum(label="x")', "--shape", "9")
    at = plain.index("name: x")
    plain[at : at + 1] = [f"name: {shown[0]}", *shown[1:]]
    assert drawn(dump, f'sum(label="{typed}")', "--shape", "9") == plain
