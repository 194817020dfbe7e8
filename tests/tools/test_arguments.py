"""The command line that the tools share. jit-bench --list shows what was understood."""

import re
import shlex

import numpy as np
import pytest

CLEAN = "request\tsum --dtype f32 --shape 32x64 --axes -1\n"


@pytest.mark.parametrize(
    "typed",
    [
        "sum --shape 32x64 --axes -1",
        "SUM --shape 32X64 --axes=-1 --dtype F32",
        "sum --shape 32,64 --axis -1 --dtype float32",
        "sum --shape '(32, 64)' --axis '(-1,)'",
        "sum --shape '[32,64]' --axes '[-1]'",
        "sum --shape ' 32 64 ' --axes -1 --layout C",
        "--shape '32 \u00d7 64' --axes -1 -- sum",
    ],
)
def test_spellings_give_one_request(bench, typed):
    assert bench("--list", *shlex.split(typed)) == CLEAN


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("sum --shape 0x3 --axes []", "sum --dtype f32 --shape 0x3 --axes '()'"),
        ("sum --shape '()'", "sum --dtype f32 --shape '()'"),
        ("sum --shape 2x3 --layout f", "sum --dtype f32 --shape 2x3 --strides 1,2"),
        (
            "sum --shape 2x3x4 --layout order:0,2,1",
            "sum --dtype f32 --shape 2x3x4 --strides 12,1,3",
        ),
        ("sum --shape 2x3 --layout step:-1,2", "sum --dtype f32 --shape 2x3 --strides -6,2"),
        (
            "nanvar_mean --shape 4 --ddof 1.5 --keepdims --out-dtype float64 --offset 3",
            "var,mean --dtype f32 --shape 4 --keepdims --correction 1.5 --out-dtype f64"
            " --skip-nan --offset 3",
        ),
        ("argmax --shape 4 --last-index", "argmax --dtype f32 --shape 4 --last-index"),
    ],
)
def test_requests_print_as_arguments_that_read_back(bench, typed, understood):
    assert bench("--list", *shlex.split(typed)) == f"request\t{understood}\n"
    assert bench("--list", *shlex.split(understood)) == f"request\t{understood}\n"


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("--shape 4", ["op is missing"]),
        ("sum", ["--shape is missing"]),
        ("summ --shape 4", ["summ", "logsumexp"]),
        ("sum --shape 4 --dtype f33", ["--dtype", "f33", "bf16"]),
        ("sum --shape 4 --emit elf", ["--emit", "elf", "plan, ir, opt, asm, obj"]),
        ("sum --shape 4 --colour", ["--colour", "--keepdims"]),
        ("sum -shape 4", ["'-shape'"]),
        ("sum --shape", ["--shape needs a value"]),
        ("sum --shape 4 --keepdims=no", ["--keepdims takes no value"]),
        ("sum --shape 4x", ["--shape", "4x"]),
        ("sum --shape 4,,5", ["--shape", "4,,5"]),
        ("sum --shape '(4,5'", ["--shape", "(4,5"]),
        ("sum --shape '(4)5'", ["--shape", "(4)5"]),
        ("sum --shape 1.5", ["--shape", "1.5"]),
        ("sum --shape 4x4x4 --axes 0-2", ["--axes", "0-2"]),
        ("sum --shape 99999999999999999999", ["--shape", "99999999999999999999"]),
        ("sum --shape " + "1x" * 64 + "1", ["--shape", "64"]),
        ("sum --shape 4x-5", ["shape", "-5"]),
        ("sum --shape 4x-9223372036854775808", ["shape[1]", "-9223372036854775808", "negative"]),
        ("sum --shape 4x5 --axes 2", ["2"]),
        ("sum --shape 4x5 --axes 0 1", ["unexpected argument '1'"]),
        ("sum --shape 4x5 --axis 0 --axis 1", ["--axes is given twice"]),
        ("var --shape 4 --correction one", ["--correction", "one"]),
        ("sum --shape 4x5 --layout order:0,0", ["order", "0,0"]),
        ("sum --shape 4x5 --layout step:2", ["'2'", "2 axes"]),
        ("sum --shape 4x5 --layout rows", ["rows", "order:LIST"]),
        ("sum --shape 4 --layout c --strides 1", ["--strides or --layout"]),
        ("sum --shape 4000000000x4000000000x9 --layout f", ["too large"]),
        ("tile --shape 4x3 --multiples -1,2", ["multiples", "-1"]),
        ("sum --shape 4 --cpu pentium9", ["pentium9"]),
    ],
)
def test_bad_arguments_are_named(dump, typed, words):
    message = dump.refuses(*shlex.split(typed))
    assert [word for word in words if word not in message] == []


def test_version(tool):
    assert re.fullmatch(rf"{tool.name} \d+\.\d+\.\d+\n", tool("--version"))


def test_examples_in_the_help_run(tool, tmp_path):
    for name in ["photo", "readings", "row"]:
        np.save(tmp_path / name, np.ones((4, 5, 3), "f4"))
    examples = tool("--help").split("Examples:\n")[1].splitlines()
    assert len(examples) >= 3
    for example in examples:
        name, *arguments = shlex.split(example)
        assert name == tool.name
        tool(*arguments)
