"""jit-run reads, writes and prints arrays. Tile shows the elements as they were read."""

import io

import numpy as np
import pytest

TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
COPY = ["tile", "x.npy", "--multiples", "1"]


def any_bits(dtype, shape=(3, 4, 5)):
    random = np.random.default_rng(1)
    if dtype == "?":
        return random.random(shape) < 0.5
    size = np.dtype(dtype).itemsize * np.prod(shape)
    return np.frombuffer(random.bytes(size), dtype).reshape(shape)


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode() + data


def with_shape(shape):
    return with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}")


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    ("version", "order", "byte_order"), [((1, 0), "C", "<"), ((2, 0), "F", "<"), ((3, 0), "C", ">")]
)
def test_every_kind_of_file(run, tmp_path, dtype, version, order, byte_order):
    x = any_bits(dtype)
    stored = x.astype(x.dtype.newbyteorder(byte_order), order=order)
    (tmp_path / "x.npy").write_bytes(saved(stored, version))
    assert run(*COPY, "-o", "out") == ""
    found = np.load(tmp_path / "out" / "tile.npy")
    assert (found.dtype, found.shape, found.tobytes()) == (x.dtype, x.shape, x.tobytes())


@pytest.mark.parametrize("dtype", TYPES[1:])
def test_printed_values_read_back(run, tmp_path, dtype):
    x = any_bits(dtype, (40, 50))
    np.save(tmp_path / "x", x)
    np.testing.assert_array_equal(np.loadtxt(io.StringIO(run(*COPY)), x.dtype), x)


@pytest.mark.parametrize(
    ("x", "text"),
    [
        (np.float32([0.1, -0.0, -np.inf, -np.nan]), "# tile f32 (4)\n0.1 -0 -inf nan\n"),
        (np.array([[True], [False]]), "# tile bool (2, 1)\ntrue\nfalse\n"),
        (np.zeros((0, 3)), "# tile f64 (0, 3)\n"),
    ],
)
def test_printed_form(run, tmp_path, x, text):
    np.save(tmp_path / "x", x)
    assert run(*COPY) == text


def test_bf16_is_two_byte_void(run, tmp_path):
    x = np.uint16([0x3FC0, 0xC000]).view("V2")
    np.save(tmp_path / "x", x)
    assert "--dtype bf16" in run.refuses(*COPY)
    assert run(*COPY, "--dtype", "bf16") == "# tile bf16 (2)\n1.5 -2\n"
    run(*COPY, "--dtype", "bfloat16", "-o", ".")
    assert np.load(tmp_path / "tile.npy").tobytes() == x.tobytes()


def test_header_from_another_writer_with_unaligned_data(run, tmp_path):
    header = '{"shape":(2L,),"fortran_order":False,"descr":"<f8"}\n'
    assert (10 + len(header)) % 8
    (tmp_path / "x.npy").write_bytes(with_header(header, np.array([1.5, 7], "<f8").tobytes()))
    assert run(*COPY) == "# tile f64 (2)\n1.5 7\n"


@pytest.mark.parametrize(
    "descr", [*"?bhiqBHIQefd", ">d", "=i4", "|u2", "i8", "<u1", "bool", "int8", "uint16", "float32"]
)
def test_every_way_to_name_a_type(run, tmp_path, descr):
    header = f"{{u'descr': u'{descr}', u'fortran_order': False, u'shape': (3,), }}"
    data = np.array([1, 0, 100]).astype(descr).tobytes()
    (tmp_path / "x.npy").write_bytes(with_header(header, data))
    run(*COPY, "-o", ".")
    expected = np.load(tmp_path / "x.npy")
    expected = expected.astype(expected.dtype.newbyteorder("="))
    np.testing.assert_array_equal(np.load(tmp_path / "tile.npy"), expected, strict=True)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1,) * 5, (1,) * 6, (1,) * 32])
def test_written_header_is_padded_as_the_format_says(run, tmp_path, shape):
    x = np.full(shape, 2.5, "f4")
    np.save(tmp_path / "x", x)
    run("sum", "x.npy", "--axes", "()", "-o", ".")
    file = (tmp_path / "sum.npy").read_bytes()
    start = len(file) - x.nbytes
    assert start % 64 == 0
    assert file[:start].endswith(b"\n")
    np.testing.assert_array_equal(np.load(tmp_path / "sum.npy"), x, strict=True)


WHOLE = saved(np.ones(4))
BAD_FILES = {
    "empty": b"",
    "not a .npy": b"1,2,3\n4,5,6\n",
    ".npz": b"PK\3\4",
    "version is 4.0": WHOLE[:6] + b"\4" + WHOLE[7:],
    "limit is 10000": b"\x93NUMPY\2\0\xff\xff\xff\xff",
    "<c16": saved(np.ones(2, complex)),
    "'f16'": with_header("{'descr': 'f16', 'fortran_order': False, 'shape': ()}", bytes(16)),
    "<U1": saved(np.array(["a"])),
    "|O": saved(np.array([None])),
    "structured": saved(np.ones(2, "f4,i2")),
    "damaged": WHOLE.replace(b"False", b"Maybe"),
    "lacks 'shape'": with_header("{'descr': '<f4', 'fortran_order': False}"),
    "-3": with_shape((-3,)),
    "overflows": with_shape((2**62, 4)),
    "more than 64": with_shape((1,) * 65),
    "needs 4000000000": with_shape((10**12,)),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_bad_files_say_why(run, tmp_path, cause):
    (tmp_path / "x.npy").write_bytes(BAD_FILES[cause])
    message = run.refuses("sum", "x.npy", "-o", "out")
    assert "x.npy: " in message
    assert cause in message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("size", [3, 7, 9, 10, 60, 128, len(WHOLE) - 1])
def test_cut_off_file(run, tmp_path, size):
    (tmp_path / "x.npy").write_bytes(WHOLE[:size])
    assert f"cut off: it has {size} bytes" in run.refuses("sum", "x.npy")


def test_wrong_path_or_type(run, tmp_path):
    assert "x.npy: No such file" in run.refuses("sum", "x.npy")
    assert "folder" in run.refuses("sum", ".")
    assert ".npy file is missing" in run.refuses("sum")
    np.save(tmp_path / "x", np.ones(3))
    assert "holds f64, but --dtype is f32" in run.refuses("sum", "x.npy", "--dtype", "f32")
