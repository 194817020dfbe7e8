"""Where jit-bench's workloads come from: suite files and the sweep."""

import csv
import math
from pathlib import Path

import pytest

SUITE = Path(__file__).parents[2] / "tools" / "bench" / "suite.tsv"
CLEAN = (
    "name\top\tdtype\tshape\taxes\tlayout\n"
    "1\tvar_mean\tf32\t4x5x6\t0,2\torder:0,2,1\n"
    "2\ttile\tu8\t4x5\t3,3\tc\n"
    "3\tsum\tf64\t100\t0\tc\n"
)
LISTED = (
    "1\tvar,mean --dtype f32 --shape 4x5x6 --axes 0,2 --strides 30,1,5\n"
    "2\ttile --dtype u8 --shape 4x5 --multiples 3,3\n"
    "3\tsum --dtype f64 --shape 100 --axes 0\n"
)
VARIANTS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte order mark": "\ufeff" + CLEAN,
    "blank lines and comments": CLEAN.replace("\n", "\n\n \t\n# note\n"),
    "no last newline": CLEAN.rstrip(),
    "no heading": CLEAN.split("\n", 1)[1],
    "no layout": CLEAN.replace("\tc\n", "\n"),
    "upper case": CLEAN.upper(),
    "padded": CLEAN.replace("\t", "  \t ").replace("\n", "\t\n"),
    "commas": CLEAN.replace("\t", ","),
    "commas and spaces": CLEAN.replace("\t", ", "),
    "semicolons": CLEAN.replace("\t", ";"),
    "quoted": '"' + CLEAN.replace("\t", '","').replace("\n", '"\n"')[:-1],
    "title above the heading": "Workloads, March\n\n" + CLEAN,
    "two files joined": CLEAN.replace(
        "3\tsum\tf64", "op\tname\tdtype\tshape\taxes\tlayout\nsum\t3\tf64"
    ),
    "heading of four": CLEAN.replace("\taxes\tlayout", ""),
    "axis for axes": CLEAN.replace("axes", "Axis"),
    "empty quoted row": CLEAN + '"","",""\n',
    "tuples": CLEAN.replace("\t", ",").replace("4x5x6", "(4, 5, 6)"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_files_as_people_save_them(bench, tmp_path, variant):
    (tmp_path / "suite").write_bytes(VARIANTS[variant].encode())
    assert bench("--suite", "suite", "--list") == LISTED


NOTES = ["notes; misc", 'slow :( on a 5" board', "see [1], then; 2", ""]


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    "order",
    ["543210", "102345", "012435", "0123456", "6012345", "0123645", "70123456", "012347586"],
)
def test_columns_are_read_by_the_heading(bench, tmp_path, order, quoting, delimiter):
    """Column 6 holds notes, 7 is pandas' untitled index, and 8 holds numbers."""
    extras = zip(NOTES, ["", 0, 1, 2], ["runs", 5, 5, 5], strict=True)
    lines = zip(CLEAN.splitlines(), extras, strict=True)
    rows = [[*line.split("\t"), *extra] for line, extra in lines]
    with (tmp_path / "suite").open("w", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
        writer.writerows([row[int(column)] for column in order] for row in rows)
    assert bench("--suite", "suite", "--list") == LISTED


def test_notes_typed_without_quotes_hide_no_column(bench, tmp_path):
    (tmp_path / "suite").write_text('name,op,dtype,shape,notes,axes\na,sum,f32,2x3x4,5" :(,0,2\n')
    assert bench("--suite", "suite", "--list") == "a\tsum --dtype f32 --shape 2x3x4 --axes 0,2\n"


def test_op_text_as_a_spreadsheet_quotes_it(bench, tmp_path):
    (tmp_path / "suite").write_text('a,"sum(axes=[0], label=""b"")",f32,4\n')
    assert 'label="b"' in bench("--suite", "suite", "--list")


BAD_FILES = {
    "no workload": b"",
    "UTF-16": CLEAN.encode("utf-16"),
    "not UTF-8": "caf\u00e9\tsum\tf32\t4\n".encode("latin-1"),
    "line 3: unknown type 'u9'": CLEAN.replace("u8", "u9").replace("\n", "\r\n").encode(),
    "line 4: shape: '1e2'": CLEAN.replace("100", "1e2").encode(),
    "line 1: no column is headed 'name'": CLEAN.replace("name", "title").encode(),
    "columns 4 and 6 are both headed shape": CLEAN.replace("layout", "shape").encode(),
    "'0,2' in column 5 could be the axes": CLEAN.replace("axes", "dims").encode(),
    "'order:0,2,1' in column 6 could be the layout": CLEAN.replace("layout", "order").encode(),
    "'keepdims' would not be applied": CLEAN.replace("layout", "layout\tkeepdims").encode(),
    "give any other column a heading": b"a\tsum\tf32\t4\t0\tc\tnote\n",
    "line 2: too many columns": b"name,op,dtype,axes,shape\na,sum,f32,0,1,4x5\n",
    "'\"two' is not closed on its line": b'name,op,dtype,shape,notes\na,sum,f32,4,"two\nlines"\n',
    "'a (b,0' is not closed": b"op,dtype,shape,name,axes\nsum,f32,4x5,a (b,0\n",
    "line 1: its shape is missing": b"a\tsum\tf32\nb\tsum\tf32\t4\n",
    "parted by tabs or commas": CLEAN.replace("\t", " ").encode(),
    "double quotes": b"a,tile,f32,4,5,3,3\n",
    "limit is 4096": b"x" * 5000,
    "longer than 63": b"x" * 64 + b"\tsum\tf32\t4\n",
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_bad_files_say_why(bench, tmp_path, cause):
    (tmp_path / "suite").write_bytes(BAD_FILES[cause])
    assert cause in bench.refuses("--suite", "suite")


def test_a_workload_may_be_named_like_a_column(bench, tmp_path):
    (tmp_path / "suite").write_text("name\tsum\tf32\t4\n")
    assert bench("--suite", "suite", "--list") == "name\tsum --dtype f32 --shape 4\n"


def test_a_column_states_the_kind_of_data(bench, tmp_path):
    heading = "name,op,dtype,shape,data_kind\n"
    (tmp_path / "suite").write_text(heading + "a,var,f32,9,Offset\nb,var,f32,9,\n")
    assert bench("--suite", "suite", "--list").splitlines() == [
        "a\tvar --dtype f32 --shape 9 --data offset",
        "b\tvar --dtype f32 --shape 9",
    ]
    assert bench("--suite", "suite", "--list", "--data", "zero").count("--data zero") == 2
    (tmp_path / "suite").write_text(heading + "a,var,f32,9,kelvin\n")
    assert "'kelvin' is none of noise" in bench.refuses("--suite", "suite")


def test_own_suite_and_filter(bench):
    assert len(bench("--suite", SUITE, "--list").splitlines()) == 40
    assert len(bench("--suite", SUITE, "--list", "--filter", "BatchNorm").splitlines()) == 3
    assert len(bench("--suite", SUITE, "--list", "--filter", "dtype u8").splitlines()) == 2
    assert "none of the 40" in bench.refuses("--suite", SUITE, "--filter", "nothing")


def test_sweep_is_seeded(bench):
    sweep = bench("--sweep", 20, "--seed", 5, "--list")
    assert bench("--sweep", 30, "--seed", 5, "--list").startswith(sweep)
    assert bench("--sweep", 20, "--seed", 6, "--list") != sweep


def test_sweep_covers_the_tables(bench):
    rows = [line.split()[1:] for line in bench("--sweep", 1000, "--list").splitlines()]
    shapes = [[int(n) for n in row[4].split("x")] for row in rows]
    assert len({name for row in rows for name in row[0].split(",")}) == 20 + 1 + 5
    assert len({row[2] for row in rows}) == 13
    assert {len(shape) for shape in shapes} == {1, 2, 3, 4, 5, 6}
    assert {n for shape in shapes for n in shape} >= {2, 3, 5, 13, 49, 197, 1023, 1025}
    assert {word for row in rows for word in row} >= {"--strides", "--offset", "--skip-nan"}
    assert 2**24 < max(map(math.prod, shapes)) <= 2**26


def test_sweep_rows_paste_back(bench, dump):
    for line in bench("--sweep", 15, "--list").splitlines():
        arguments = line.split("\t")[1]
        assert bench("--list", *arguments.split()) == f"request\t{arguments}\n"
        assert dump(*arguments.split())
