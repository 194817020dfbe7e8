import os
import re
import subprocess

import pytest

REQUEST = ["var_mean", "--shape", "2x4", "--axes", "1"]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
COMPILERS = [["gcc", "-std=c11"], ["clang-19", "-std=c11"], ["g++", "-std=c++11", "-xc++"]]

PROGRAM = """
#include "total.h"
#include "largest.h"
#include "total.h"
#include <stdio.h>

int main(void) {
    const float x[] = {1, 7, 3};
    float results[2];
    const void *inputs[] = {x};
    void *outputs[] = {results, results + 1};
    total(inputs, outputs);
    largest(inputs, outputs + 1);
    printf("%g %g", results[0], results[1]);
}
"""


@pytest.fixture
def shell(tmp_path):
    return lambda *command: subprocess.check_output(command, cwd=tmp_path, text=True)


def export(dump, symbol, *request):
    dump(*request, "--symbol", symbol, "--emit", "obj", "-o", f"{symbol}.o")
    dump(*request, "--symbol", symbol, "--emit", "header", "-o", f"{symbol}.h")


def test_header_states_the_request(dump):
    request = ["max,argmax", "--shape", "6x40", "--dtype", "bf16", "--layout", "f", "--axis", "1"]
    header = dump(*request, "--cpu", "neoverse-n1", "--symbol", "best", "--emit", "header")
    for line in [
        "op         v1:max,argmax(axes=[1])",
        "inputs[0]  bf16, shape [6,40], strides [1,6]",
        "outputs[0] bf16, shape [6], strides [1]: max",
        "outputs[1] i64, shape [6], strides [1]: argmax",
        "cpu        neoverse-n1 (AArch64 ELF)",
        "void best(const void *const *inputs, void *const *outputs);",
    ]:
        assert f"{line}\n" in header
    assert "host" not in header


def test_header_of_a_tile(dump):
    header = dump("tile", "--shape", "4x5", "--multiples", "3,2", "--emit", "header")
    assert "outputs[0] f32, shape [12,10], strides [10,1]\n" in header


def test_native_header_lists_the_features_of_the_host(dump):
    features = dump(*REQUEST, "--emit", "header").split("features of the host that made it:")[1]
    used = re.search(r'"target-features"="(.*?)"', dump(*REQUEST, "--emit", "ir"))[1]
    listed = features.split("\n *\n")[0].replace("*", " ").split()
    assert listed == re.findall(r"\+([^,]+)", used)


@pytest.mark.parametrize("symbol", [None, "_x9", "inputs", "merge", "rax", "n" * 300])
def test_object_defines_just_what_the_header_declares(dump, shell, symbol):
    request = ["logsumexp", "--shape", "3000000", *(["--symbol", symbol] if symbol else [])]
    declared = re.search(r"^void (\w+)\(", dump(*request, "--emit", "header"), re.M)[1]
    assert declared == symbol if symbol else declared.startswith("rj_logsumexp_f32_row_")
    dump(*request, "--emit", "obj", "-o", "kernel.o")
    assert shell("nm", "--extern-only", "kernel.o").split()[1:] == ["T", declared]
    assert ".note.GNU-stack" in shell("readelf", "--sections", "--wide", "kernel.o")


@pytest.mark.parametrize("compiler", COMPILERS, ids=lambda compiler: compiler[0])
def test_kernels_link_side_by_side(dump, shell, tmp_path, compiler):
    export(dump, "total", "sum", "--shape", "3")
    export(dump, "largest", "max", "--shape", "3")
    (tmp_path / "main.c").write_text(PROGRAM)
    shell(*compiler, *STRICT, "main.c", "-xnone", "total.o", "largest.o", "-o", "main")
    assert shell("./main") == "11 7"


def test_one_kernel_links_under_two_names(dump, shell):
    for symbol in ["first", "second"]:
        export(dump, symbol, "var", "--shape", "3000000")
    shell("ld", "-shared", "--no-undefined", "first.o", "second.o", "-o", "both.so")
    assert shell("nm", "--dynamic", "-j", "both.so").split() == ["first", "second"]


@pytest.mark.parametrize(
    "label", ["*/ oops /*/", r"a\\", r"*\\\n/ \n#error", "what???/", "größe \u202e", r"\xff\r%s"]
)
def test_label_stays_text(dump, shell, tmp_path, label):
    op = f'v1:sum(label="{label}")'
    export(dump, "total", op, "--shape", "3")
    (tmp_path / "main.c").write_text('#include "total.h"\n')
    for compiler in COMPILERS:
        shell(*compiler, *STRICT, "-fsyntax-only", "main.c")
    stated = re.search(r"^ \* op +(.*)$", (tmp_path / "total.h").read_text(), re.M)[1]
    drawing = ["--shape", "3", "--emit", "dot"]
    assert dump(stated, *drawing) == dump(op, *drawing)


@pytest.mark.parametrize(
    ("reason", "symbols"),
    [
        ("no C identifier", ["9lives", "a-b", "a b", "a.b", "a$", "größe", "f();", "a\nb"]),
        ("a keyword", ["int", "restrict", "class", "alignas", "xor_eq"]),
        ("reserved", ["_Bool", "__attribute__", "main", "std"]),
    ],
)
def test_bad_symbol_is_refused(dump, tmp_path, reason, symbols):
    for symbol in symbols:
        message = dump.refuses(*REQUEST, "--symbol", symbol, "--emit", "obj", "-o", "kernel.o")
        assert "symbol" in message
        assert reason in message
    assert not list(tmp_path.iterdir())


def test_object_is_not_written_to_a_terminal(dump):
    screen, terminal = os.openpty()
    try:
        assert "-o FILE" in dump.refuses(*REQUEST, "--emit", "obj", stdout=terminal)
    finally:
        os.close(screen)
        os.close(terminal)
