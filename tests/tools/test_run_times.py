"""jit-run reads, reduces, prints and writes datetime64 and timedelta64."""

import numpy as np
import pytest

COPY = ["tile", "x.npy", "--multiples", "1"]
NAT = np.iinfo("i8").min
UNITS = ["Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as", "10s", "3M"]


@pytest.mark.parametrize("unit", UNITS)
def test_dates_print_as_numpy_writes_them(run, tmp_path, unit):
    random = np.random.default_rng(7)
    ticks = random.integers(-(2**50), 2**50, 300) >> random.integers(0, 50, 300)
    x = np.append(ticks, NAT).view(f"M8[{unit}]")
    np.save(tmp_path / "x", x)
    assert run(*COPY) == f"# tile {x.dtype} (301)\n{' '.join(map(str, x))}\n"


def test_every_day_of_four_centuries(run, tmp_path):
    x = np.arange("1800", "2201", dtype="M8[D]")
    np.save(tmp_path / "x", x)
    assert run(*COPY).split()[4:] == np.datetime_as_string(x).tolist()


def test_years_beyond_64_bits(run, tmp_path):
    np.save(tmp_path / "x", np.int64([2**63 - 1, 1 - 2**63]).view("M8[1000Y]"))
    span = (2**63 - 1) * 1000
    assert run(*COPY).split()[4:] == [str(1970 + span), str(1970 - span)]


@pytest.mark.parametrize("dtype", ["m8", "m8[10s]"])
def test_durations_print_as_counts(run, tmp_path, dtype):
    x = np.int64([3, NAT, -5]).view(dtype)
    np.save(tmp_path / "x", x)
    assert run(*COPY) == f"# tile {x.dtype} (3)\n3 NaT -5\n"


@pytest.mark.parametrize(("dtype", "size"), [("<M8[ns]", "32M"), (">m8[10s]", 200)])
def test_statistics_keep_the_type(run, tmp_path, dtype, size):
    random = np.random.default_rng(8)
    ticks = random.integers(2**62, 2**63, (3, 50))
    ticks[random.random(ticks.shape) < 0.1] = NAT
    mask = random.random(50) < 0.7
    native = np.dtype(dtype).newbyteorder("=")
    np.save(tmp_path / "x", ticks.view(native).astype(dtype))
    np.save(tmp_path / "m", mask)
    flags = ["--axis", 1, "--skip-nan", "--where", "m.npy", "--piece-bytes", size, "-o", "."]
    run("min,mean,argmax,count", "x.npy", *flags)

    used = mask & (ticks != NAT)
    rows = [row[chosen].tolist() for row, chosen in zip(ticks, used, strict=True)]
    expected = {
        "min": np.array([min(row) for row in rows]).view(native),
        "mean": np.array([sum(row) // len(row) for row in rows]).view(native),
        "argmax": np.where(used, ticks, 0).argmax(1),
        "count": used.sum(1),
    }
    for name, values in expected.items():
        np.testing.assert_array_equal(np.load(tmp_path / f"{name}.npy"), values, strict=True)


def test_op_text_makes_times_of_integers(run, tmp_path):
    np.save(tmp_path / "x", np.int64([59, 365]))
    found = run('max,argmax(time_type="datetime64[D]")', "x.npy")
    assert found == "# max datetime64[D] ()\n1971-01-01\n# argmax i64 ()\n1\n"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("var days.npy", "datetime64[D]"),
        ("max days.npy hours.npy", "hours.npy: it holds datetime64[h], but days.npy holds"),
        ("max days.npy --dtype i64", "holds datetime64[D], but --dtype is i64"),
        ('max(time_type="datetime64[h]") days.npy', "but the data are datetime64[D]"),
        ("tile_gradient days.npy --multiples 2", "takes no time_type"),
        ("max odd.npy", "'<M8[x]' is not supported"),
    ],
)
def test_refusals(run, tmp_path, typed, cause):
    np.save(tmp_path / "days", np.zeros(2, "M8[D]"))
    np.save(tmp_path / "hours", np.zeros(2, "M8[h]"))
    (tmp_path / "odd.npy").write_bytes((tmp_path / "days.npy").read_bytes().replace(b"[D]", b"[x]"))
    assert cause in run.refuses(*typed.split())
