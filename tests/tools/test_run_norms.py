"""jit-run's normalisations, against NumPy in long double."""

import numpy as np
import pytest
from textbook_norms import EPS, normalise

SHAPE = (7, 10, 13)
OPS = [*EPS, "softmax", "log_softmax"]


def draw(shape=SHAPE, seed=7):
    return np.random.default_rng(seed).normal(3, 2, shape)


def check(folder, expected, dtype="f8", tolerance=1e-10):
    assert {path.stem for path in folder.iterdir()} == set(expected)
    for name, values in expected.items():
        found = np.load(folder / f"{name}.npy")
        np.testing.assert_allclose(
            found, values.astype(dtype), tolerance, tolerance, err_msg=name, strict=True
        )


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize(
    ("order", "byte_order", "axes", "size"),
    [("C", "<", (2,), "32M"), ("F", ">", (0, 2), 2000), ("C", ">", (1,), 700)],
    ids=str,
)
def test_any_cut_with_a_mask(run, tmp_path, op, order, byte_order, axes, size):
    mask = draw((7, 1, 13), 8) > 2
    x = np.where(mask, draw(), np.inf)
    np.save(tmp_path / "x", x.astype(f"{byte_order}f8", order))
    np.save(tmp_path / "m", mask)
    flags = ["--axes", axes, "--where", "m.npy", "--piece-bytes", size, "-o", "out"]
    run(op, "x.npy", *flags, *["--with-stats"] * (op in EPS))
    check(tmp_path / "out", normalise(op, x, axes, where=mask))


@pytest.mark.parametrize("size", ["32M", 3000])
def test_weights_bias_and_gaps(run, tmp_path, size):
    x = np.where(draw(seed=9) > 0, draw(), np.nan)
    weights, bias = draw((10, 13), 1).astype("f4"), draw((7, 1, 1), 2).astype("i2")
    np.save(tmp_path / "x", x)
    np.save(tmp_path / "w", weights.astype(">f4", "F"))
    np.save(tmp_path / "b", bias)
    flags = f"--axis 1 --weights w.npy --bias b.npy --skip-nan --eps 0.5 --piece-bytes {size}"
    run("layer_norm", "x.npy", *flags.split(), "--with-stats", "-o", "out")
    check(tmp_path / "out", normalise("layer_norm", x, 1, weights=weights, bias=bias, eps=0.5))


@pytest.mark.parametrize(
    ("typed", "op", "axes", "attributes"),
    [
        ("softmax --scale -0.25", "softmax", 2, {"scale": -0.25}),
        ("normalize --p 1 --axis 0", "normalize", 0, {"p": 1}),
        ("v1:rms_norm(axes=[1],eps=2)", "rms_norm", 1, {"eps": 2}),
        ("LayerNormalization --dialect onnx --axis 1", "layer_norm", (1, 2), {}),
        ("layer_norm --dialect torch --weights ones.npy", "layer_norm", (1, 2), {}),
    ],
)
def test_attributes_and_dialects_hold_in_pieces(run, tmp_path, typed, op, axes, attributes):
    np.save(tmp_path / "x", draw())
    np.save(tmp_path / "ones", np.ones(SHAPE[1:]))
    run(*typed.split(), "x.npy", "--piece-bytes", 3500, "-o", "out")
    check(tmp_path / "out", {op: normalise(op, draw(), axes, **attributes)[op]})


@pytest.mark.parametrize(
    ("flags", "dtype", "tolerance"), [([], "f4", 1e-6), (["--out-dtype", "f16"], "f2", 1e-3)]
)
def test_pixels_become_floats(run, tmp_path, flags, dtype, tolerance):
    pixels = np.random.default_rng(3).integers(256, size=SHAPE, dtype="u1")
    np.save(tmp_path / "x", pixels)
    run("layer_norm", "x.npy", "--axes", "0,1", "--piece-bytes", 600, *flags, "-o", "out")
    expected = normalise("layer_norm", pixels, (0, 1))["layer_norm"]
    check(tmp_path / "out", {"layer_norm": expected}, dtype, tolerance)


@pytest.mark.parametrize("size", ["32M", 12])
@pytest.mark.parametrize(
    ("x", "op", "printed"),
    [
        (
            [[0, 4], [-2, 0]],
            "normalize",
            "# normalize f32 (2, 2)\n0 1\n-1 0\n# length f32 (2, 1)\n4\n2\n",
        ),
        (
            [[], [], []],
            "normalize(keepdims=false)",
            "# normalize f32 (3, 0)\n# length f32 (3)\n0 0 0\n",
        ),
        (np.empty((0, 9)), "normalize", "# normalize f32 (0, 9)\n# length f32 (0, 1)\n"),
    ],
)
def test_printed_results_have_their_own_shapes(run, tmp_path, x, op, printed, size):
    np.save(tmp_path / "x", np.float32(x))
    assert run(op, "x.npy", "--with-stats", "--piece-bytes", size) == printed


def test_the_results_may_replace_the_inputs(run, tmp_path):
    (tmp_path / "out").mkdir()
    np.save(tmp_path / "out/rms_norm", draw())
    np.save(tmp_path / "out/inverse_rms", draw(seed=1))
    flags = ["--weights", "out/inverse_rms.npy", "--with-stats", "--piece-bytes", 900]
    run("rms_norm", "out/rms_norm.npy", *flags, "-o", "out")
    check(tmp_path / "out", normalise("rms_norm", draw(), 2, weights=draw(seed=1)))


def test_the_default_piece_grows_to_hold_a_slice(run, tmp_path):
    count = 9 << 20  # of f32 results, which exceed 32M
    np.save(tmp_path / "x", np.resize(np.uint8([1, 3]), count))
    assert f"one takes {4 * count} bytes" in run.refuses("softmax", "x.npy", "--piece-bytes", "32M")
    run("layer_norm", "x.npy", "--eps", 0, "-o", "out")
    found = np.load(tmp_path / "out/layer_norm.npy").reshape(-1, 2)
    np.testing.assert_allclose([found.min(0), found.max(0)], [[-1, 1]] * 2, 5e-7)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("softmax x.npy --piece-bytes 100", ["104 bytes", "100", "--piece-bytes"]),
        ("softmax huge.npy", [f"{2**31} bytes", f"{2**30}", "--piece-bytes"]),
        ("softmax x.npy x.npy", ["takes one file"]),
        ("softmax x.npy --weights row.npy", ["softmax takes no weights"]),
        ("softmax x.npy --with-stats", ["softmax", "with_stats"]),
        ("softmax times.npy", ["softmax", "time"]),
        ("sum x.npy --bias row.npy", ["no bias"]),
        ("layer_norm row.npy --bias x.npy", ["x.npy: ", "(7, 10, 13)", "(13)"]),
        ("layer_norm x.npy --bias times.npy", ["times.npy: ", "a bias must be numbers"]),
        ("layer_norm x.npy --bias row.npy --bias-dtype f16", ["row.npy: ", "--bias-dtype is f16"]),
        ("layer_norm x.npy --bias-dtype f16", ["--bias-dtype needs --bias"]),
        ("layer_norm x.npy --eps -1", ["eps", "-1"]),
        ("layer_norm x.npy --out-dtype i32", ["i32", "floats"]),
    ],
)
def test_refusals_leave_nothing(run, tmp_path, typed, words):
    np.save(tmp_path / "x", draw())
    np.save(tmp_path / "row", np.ones(13))
    np.save(tmp_path / "times", np.zeros(13, "m8[s]"))
    np.lib.format.open_memmap(tmp_path / "huge.npy", "w+", "f8", (2**28,))
    message = run.refuses(*typed.split(), "-o", "out")
    assert [word for word in words if word not in message] == []
    assert not (tmp_path / "out").exists()
