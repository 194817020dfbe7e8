"""Every statistic and flag reaches the library from jit-run."""

import numpy as np
import pytest

REFERENCES = {
    **{
        name: getattr(np, name)
        for name in ["sum", "prod", "mean", "var", "std", "min", "max", "argmin", "argmax"]
    },
    "any": np.any,
    "all": np.all,
    "count": lambda x, axis: np.ones_like(x).sum(axis),
    "count_nonzero": np.count_nonzero,
    "l1": lambda x, axis: abs(x).sum(axis),
    "l2": lambda x, axis: np.sqrt((x * x).sum(axis)),
    "sum_square": lambda x, axis: (x * x).sum(axis),
    "abs_max": lambda x, axis: abs(x).max(axis),
    "log_sum": lambda x, axis: np.log(x.sum(axis)),
    "logsumexp": lambda x, axis: np.log(np.exp(x).sum(axis)),
    "weight_sum": lambda x, axis: np.ones_like(x).sum(axis),
}


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2", "u1"])
def test_every_statistic(run, tmp_path, dtype):
    x = (np.random.default_rng(2).random((5, 9, 7)) * 4).astype(dtype)
    np.save(tmp_path / "x", x)
    run(",".join(REFERENCES), "x.npy", "--axis", -2, "-o", "out")
    assert len(list((tmp_path / "out").iterdir())) == 20
    for name, reference in REFERENCES.items():
        expected = reference(x.astype(np.longdouble), axis=1).astype("f8")
        found = np.load(tmp_path / "out" / f"{name}.npy")
        tolerance = 3e-7 if dtype == "f4" else 1e-10
        np.testing.assert_allclose(found.astype("f8"), expected, tolerance, err_msg=name)


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("max", "# max f32 ()\nnan\n"),
        ("max --skip-nan", "# max f32 ()\n5\n"),
        ("nanargmax --axis 1", "# argmax i64 (2)\n1 2\n"),
        ("nanargmax --axis 1 --last-index --keepdims", "# argmax i64 (2, 1)\n2\n2\n"),
        ("nanvar_mean --axis 1 --correction 1", "# var f32 (2)\n3 2\n# mean f32 (2)\n4 2\n"),
        ("nansum --out-dtype f64 --threads 2 --cpu x86-64", "# sum f64 ()\n16\n"),
        ("tile --multiples 1,2", "# tile f32 (2, 6)\n2 5 5 2 5 5\n1 nan 3 1 nan 3\n"),
    ],
)
def test_flags(run, tmp_path, typed, text):
    np.save(tmp_path / "x", np.float32([[2, 5, 5], [1, np.nan, 3]]))
    op, *flags = typed.split()
    assert run(op, "x.npy", *flags) == text


def test_scalar_in_and_out(run, tmp_path):
    np.save(tmp_path / "x", np.float64(2.5))
    run("sum", "x.npy", "-o", ".")
    found = np.load(tmp_path / "sum.npy")
    assert (found.shape, found) == ((), 2.5)


@pytest.mark.parametrize("request_", ["sum --axis 1", "tile --multiples 2,2"])
def test_a_bad_cpu_is_noticed_with_an_empty_result(run, tmp_path, request_):
    np.save(tmp_path / "empty", np.ones((0, 3)))
    assert "pentium9" in run.refuses(*request_.split(), "empty.npy", "--cpu", "pentium9")
