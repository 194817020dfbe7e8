"""jit-run with masks and weights, against NumPy in long double."""

import numpy as np
import pytest

SHAPE = (7, 10, 13)
STATISTICS = "sum,mean,var,weight_sum"


def save(path, x, order="C", byte_order="<"):
    np.save(path, x.astype(x.dtype.newbyteorder(byte_order), order=order))


def draw(mask_shape, weights_shape):
    """The data hold NaN, inf and 1e30 under the mask."""
    random = np.random.default_rng(6)
    mask = np.asarray(random.random(mask_shape) < 0.7)
    x = np.where(mask, random.normal(100, 1, SHAPE), random.choice([np.nan, np.inf, 1e30], SHAPE))
    return x, mask, np.asarray(random.random(weights_shape) + 0.5, "f4")


def check(folder, x, mask, weights, axes):
    x = np.where(mask, x, 0).astype(np.longdouble)
    weights = np.broadcast_to(mask * weights, x.shape).astype(np.longdouble)
    total, weight_sum = (weights * x).sum(axes), weights.sum(axes)
    with np.errstate(invalid="ignore"):
        mean = total / weight_sum
        var = (weights * (x - np.expand_dims(mean, axes)) ** 2).sum(axes) / weight_sum
    for name, expected in zip(STATISTICS.split(","), [total, mean, var, weight_sum], strict=True):
        found = np.load(folder / f"{name}.npy")
        expected = np.asarray(expected, "f8")
        np.testing.assert_allclose(found, expected, 1e-10, 1e-20, err_msg=name, strict=True)


@pytest.mark.parametrize(
    ("mask_shape", "weights_shape", "orders", "byte_orders", "axes", "size"),
    [
        ((10, 13), (10, 1), "CCC", "<<", (1, 2), "32M"),
        (SHAPE, SHAPE, "FCF", ">>", (0,), "32M"),
        (SHAPE, SHAPE, "CFC", "<>", (0, 2), 2000),
        ((7, 10, 1), (13,), "FFC", "><", (1,), 2500),
        ((7, 1, 13), (), "CCC", "<>", (0, 1, 2), 600),
        ((13,), (7, 10, 1), "CCF", "><", (2,), 4000),
    ],
    ids=str,
)
def test_any_broadcast_in_pieces(
    run, tmp_path, mask_shape, weights_shape, orders, byte_orders, axes, size
):
    x, mask, weights = draw(mask_shape, weights_shape)
    save(tmp_path / "x", x, orders[0], byte_orders[0])
    save(tmp_path / "m", mask, orders[1])
    save(tmp_path / "w", weights, orders[2], byte_orders[1])
    flags = ["--where", "m.npy", "--weights", "w.npy", "--piece-bytes", size, "-o", "out"]
    run(STATISTICS, "x.npy", "--axes", axes, *flags)
    check(tmp_path / "out", x, mask, weights, axes)


@pytest.mark.parametrize("size", [1500, "32M"])
def test_operands_span_several_files(run, tmp_path, size):
    x, mask, weights = draw((10, 13), (7, 1, 1))
    for name, *form in zip("abc", np.split(x, [0, 3], 1), "CFC", "<><", strict=True):
        save(tmp_path / name, *form)
    np.save(tmp_path / "m", mask)
    np.save(tmp_path / "w", weights)
    flags = ["--where", "m.npy", "--weights", "w.npy", "--piece-bytes", size, "-o", "out"]
    run(STATISTICS, "a.npy", "b.npy", "c.npy", "--axis", 1, *flags)
    check(tmp_path / "out", x, mask, weights, (1,))


@pytest.mark.parametrize("size", [2, 1000])
@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("sum,max --where m.npy --initial 4", "# sum i64 (2)\n13 4\n# max i8 (2)\n6 4\n"),
        ("argmax,count --where m.npy", "# argmax i64 (2)\n2 -1\n# count i64 (2)\n2 0\n"),
        ("sum --weights w.npy --weights-dtype bf16 --initial 0.5", "# sum f32 (2)\n-7 1\n"),
    ],
)
def test_initial_counts_once_and_indices_count_all(run, tmp_path, typed, text, size):
    np.save(tmp_path / "x", np.int8([[3, 9, 6], [1, 2, 3]]))
    np.save(tmp_path / "m", np.array([[True, False, True], [False] * 3]))
    np.save(tmp_path / "w", np.uint16([0x3FC0, 0xC000, 0x3F80]).view("V2"))  # 1.5, -2 and 1
    op, *flags = typed.split()
    out_dtype = ["--out-dtype", "f32"] * ("--weights" in flags)
    assert run(op, "x.npy", "--axis", 1, *flags, *out_dtype, "--piece-bytes", size) == text


@pytest.mark.parametrize(
    ("flag", "operand", "words"),
    [
        ("--where", np.ones((2, 3), bool), ["(2, 3)", "(4, 3)"]),
        ("--weights", np.ones((1, 4, 3)), ["(1, 4, 3)", "(4, 3)"]),
        ("--where", np.ones(3, "u1"), ["u8", "must be bool"]),
        ("--weights", np.ones(3, "m8[s]"), ["timedelta64[s]", "must be numbers"]),
        ("--weights", np.ones(3, complex), ["<c16"]),
        ("--weights", np.zeros(3, "V2"), ["--weights-dtype bf16"]),
        ("--where", None, ["No such file"]),
    ],
)
def test_a_bad_operand_is_named_and_nothing_is_written(run, tmp_path, flag, operand, words):
    np.save(tmp_path / "x", np.ones((2, 3)))
    if operand is not None:
        np.save(tmp_path / "odd", operand)
    message = run.refuses("sum", "x.npy", "x.npy", "--axis", 0, flag, "odd.npy", "-o", "out")
    assert message.startswith("jit-run: odd.npy: ")
    assert [word for word in words if word not in message] == []
    assert not (tmp_path / "out").exists()


def test_weights_must_suit_the_op_and_their_flag(run, tmp_path):
    np.save(tmp_path / "x", np.ones(3))
    assert "max" in run.refuses("max", "x.npy", "--weights", "x.npy")
    assert "needs --weights" in run.refuses("sum", "x.npy", "--weights-dtype", "f64")
    message = run.refuses("sum", "x.npy", "--weights", "x.npy", "--weights-dtype", "f32")
    assert "holds f64, but --weights-dtype is f32" in message
