"""Includes point one way, as the map in docs/architecture.md has them."""

import graphlib
import re
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
PAGE = (CHECKOUT / "docs/architecture.md").read_text()
MAP = PAGE.split("\n## The folders\n")[1].split("\n## ")[0]
# A folder may use itself and those before it.
FOLDERS = re.findall(r"^\| `([\w/]*)/` \|", MAP, re.MULTILINE)


def read_all(*tops):
    paths = (path for top in tops for path in sorted((CHECKOUT / top).rglob("*.[ch]")))
    return {path.relative_to(CHECKOUT): path.read_text() for path in paths}


LIBRARY = read_all("include", "shape", "jit", "runtime")
TOOLS = read_all("tools")


def includes(text):
    names = re.findall(r'^# *include "(.*)"', text, re.MULTILINE)
    return [Path(name if "/" in name else f"include/{name}") for name in names]


def backward_includes(files):
    return [
        f"{path} includes {header}"
        for path, text in files.items()
        for header in includes(text)
        if FOLDERS.index(str(header.parent)) > FOLDERS.index(str(path.parent))
    ]


def check_for_circles(files):
    """x.c and x.h count as one module, so two that call each other make a circle too."""
    sorter = graphlib.TopologicalSorter()
    for path, text in files.items():
        module = path.with_suffix("")
        sorter.add(module, *{header.with_suffix("") for header in includes(text)} - {module})
    sorter.prepare()


def test_the_map_has_every_folder():
    assert sorted(FOLDERS) == sorted({str(path.parent) for path in LIBRARY})


def test_no_folder_uses_a_later_one():
    assert backward_includes(LIBRARY) == []


def test_no_modules_make_a_circle():
    check_for_circles(LIBRARY)


def test_only_jit_sees_llvm():
    users = {path.parts[0] for path, text in (LIBRARY | TOOLS).items() if "<llvm-c/" in text}
    assert users == {"jit"}


def test_the_tools_share_only_the_lowest_folders():
    installed = (text for path, text in TOOLS.items() if path.parts[1] != "stock")
    used = {header for text in installed for header in includes(text)} & LIBRARY.keys()
    assert {str(header.parent) for header in used} <= {"include", "shape/base", "shape/op"}


def test_every_file_opens_with_its_job():
    assert [path for path, text in (LIBRARY | TOOLS).items() if not text.startswith("/*")] == []


def test_the_page_names_only_files_that_exist():
    named = set(re.findall(r"`(\w+/[\w/.]*)`", PAGE))
    assert len(named) > len(FOLDERS)
    assert [path for path in named if not (CHECKOUT / path).exists()] == []


def test_a_backward_include_is_found():
    files = {Path("shape/plan/plan.c"): '#include "shape/schedule/schedule.h"'}
    assert backward_includes(files) == ["shape/plan/plan.c includes shape/schedule/schedule.h"]


def test_a_circle_is_found():
    files = {Path("jit/a.c"): '#include "jit/b.h"', Path("jit/b.c"): '#include "jit/a.h"'}
    with pytest.raises(graphlib.CycleError):
        check_for_circles(files)
