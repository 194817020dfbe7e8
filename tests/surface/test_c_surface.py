"""The C surface is kept for good. The libraries are those beside $REDJIT_BIN."""

import os
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "include"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def shell(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def lib():
    return Path(os.environ["REDJIT_BIN"]).resolve().parent / "lib"


def build_and_run(lib, folder, *arguments):
    shell(*arguments, f"-L{lib}", f"-Wl,-rpath,{lib}", "-lredjit", "-o", folder / "program")
    return shell(folder / "program")


def code(include, headers=("redjit_shape.h", "redjit.h")):
    text = "".join((include / header).read_text() for header in headers)
    return re.sub(r"/\*.*?\*/", "", text, flags=re.S)


def functions(text):
    return re.findall(r"^RJ_API [^(]*\b(rj_\w+)\(", text, re.M)


def structs(text):
    """Each struct's fields, as declaration and name."""
    return {
        name: re.findall(r"(\w[^;]*?(\w+)(?:\[\w+\])?);", body)
        for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", text, re.S)
    }


def listing(include, lib, folder):
    """One line for each function, function type, constant, field and struct."""
    text = code(include)
    prints = []
    constants = re.findall(r"^#define (RJ_\w+) [\d(I]", text, re.M)
    for name in constants + re.findall(r"\b(RJ_\w+) = ", text):
        prints.append(f'"{name} = %lld\\n", (long long){name}')
    for struct, fields in structs(text).items():
        for declaration, name in fields:
            place = f"offsetof({struct}, {name}), sizeof((({struct} *)0)->{name})"
            prints.append(f'"{struct}: {declaration} at %zu, %zu bytes\\n", {place}')
        prints.append(f'"sizeof {struct} = %zu\\n", sizeof({struct})')
    body = "".join(f"printf({arguments});\n" for arguments in prints)
    source = folder / "listing.c"
    source.write_text(f"#include <redjit.h>\n#include <stdio.h>\nint main(void) {{\n{body}}}\n")
    declarations = re.findall(r"^(?:RJ_API |(?=typedef \w+ \(\*))(.*?);", text, re.M | re.S)
    values = build_and_run(lib, folder, "cc", f"-I{include}", source).splitlines()
    return [" ".join(declaration.split()) for declaration in declarations] + values


@pytest.fixture(scope="module")
def today(lib, tmp_path_factory):
    return listing(INCLUDE, lib, tmp_path_factory.mktemp("listing"))


def test_the_headers_are_as_listed(today):
    assert today == (HERE / "c_surface.txt").read_text().splitlines()


@pytest.mark.parametrize("release", ["v1", "v1.1"])
def test_nothing_of_a_release_has_changed(today, lib, tmp_path, release):
    growing = [name for name, fields in structs(code(INCLUDE)).items() if fields[0][1] == "size"]
    may_change = tuple(f"sizeof {name} =" for name in growing)
    lost = set(listing(HERE / release, lib, tmp_path)) - set(today)
    assert {line for line in lost if not line.startswith(may_change)} == set()


def test_a_struct_that_can_grow_ends_in_no_padding(today):
    """A field that is added in the padding would leave `size` as it was."""
    text = "\n".join(today)
    growing = re.findall(r"^(\w+): size_t size at 0", text, re.M)
    assert "rj_tensor" in growing
    for name in growing:
        ending = re.search(rf"at (\d+), (\d+) bytes\nsizeof {name} = (\d+)", text)
        assert int(ending[1]) + int(ending[2]) == int(ending[3]), name


@pytest.mark.parametrize(
    ("library", "headers"),
    [("redjit", ["redjit.h", "redjit_shape.h"]), ("redjit_shape", ["redjit_shape.h"])],
)
def test_exports_and_soname(lib, library, headers):
    path = lib / f"lib{library}.so"
    exported = shell("nm", "--dynamic", "--defined-only", "-j", path).split()
    assert sorted(exported) == sorted(functions(code(INCLUDE, headers)))
    assert f"soname: [lib{library}.so.1]" in shell("readelf", "--dynamic", path)


def test_a_program_of_version_1_runs_and_calls_all_of_it(lib, tmp_path):
    compiler = ["cc", "-std=c11", "-D_DEFAULT_SOURCE", *WARNINGS, f"-I{HERE / 'v1'}"]
    assert build_and_run(lib, tmp_path, *compiler, HERE / "old_program.c") == "all is as in 1.0\n"
    imported = shell("nm", "--dynamic", "--undefined-only", "-j", tmp_path / "program").split()
    called = {name for name in imported if name.startswith("rj_")}
    assert called == set(functions(code(HERE / "v1")))


@pytest.mark.parametrize(
    "compiler",
    [f"{name} -std=c11" for name in ["gcc", "clang-19"]]
    + [f"{name} -xc++ -std=c++{year}" for name in ["g++", "clang++-19"] for year in [11, 17, 20]],
)
def test_initialisers_work_free_of_warnings(lib, tmp_path, compiler):
    command = [*compiler.split(), *WARNINGS, f"-I{INCLUDE}", HERE / "initialisers.c"]
    assert build_and_run(lib, tmp_path, *command) == ""


def test_a_program_of_version_1_1_runs(lib, tmp_path):
    compiler = ["cc", "-std=c11", "-D_DEFAULT_SOURCE", *WARNINGS, f"-I{HERE / 'v1.1'}"]
    assert build_and_run(lib, tmp_path, *compiler, HERE / "initialisers.c") == ""


def test_the_reference_has_a_row_for_each_function():
    page = (HERE.parents[1] / "docs/api.md").read_text()
    rows = re.findall(r"^\| (`rj_\w+\(.*?) \|(.*)\|$", page, re.M)
    documented = [name for calls, _ in rows for name in re.findall(r"`(rj_\w+)\(", calls)]
    assert sorted(documented) == sorted(functions(code(INCLUDE)))
    for calls, rest in rows:
        does, ownership, threads = (cell.strip() for cell in rest.split("|"))
        assert does, calls
        assert ownership, calls
        assert threads in {"any", "reads", "alone"}, calls
