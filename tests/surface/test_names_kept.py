"""The tools' flags and the Python package's names are kept for good: these lists only grow."""

import importlib
import inspect
import os
import re
import subprocess
from pathlib import Path

import pytest

import redjit
import redjit.dask
import redjit.xarray

EVERY_TOOL = (
    "--dialect= --axes= --keepdims --correction= --skip-nan --last-index --multiples= --out-dtype= "
    "--index-dtype= --dtype= --cpu= -o --output= -h --help --version "
    "--initial= --where= --weights= --weights-dtype= --bias= --bias-dtype= "
    "--eps= --scale= --p= --with-stats --q= --method="
)
INPUT = (
    "--shape= --strides= --layout= --offset= --byte-swapped --where-strides= --weights-strides= "
    "--bias-strides= --out-strides= --in-place"
)
FLAGS = {
    "jit-dump": f"{INPUT} --emit= --symbol= --parallel-symbol= --candidate= --data=",
    "jit-run": "--piece-bytes= --threads=",
    "jit-bench": f"{INPUT} --threads= --suite= --sweep= --seed= --filter= --list --versus= "
    "--cache-hit --time= --json --sizes= --candidate= --data= --regret",
}


def run(tool, *arguments):
    command = [Path(os.environ["REDJIT_BIN"]) / tool, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("tool", FLAGS)
def test_flags(tool):
    shown = set()
    pattern = r"^  (?:(-\w), )?(--[\w-]+)( [A-Z])?"
    for letter, name, value in re.findall(pattern, run(tool, "--help").stdout, re.M):
        shown |= {letter, f"{name}=" if value else name}
    assert shown - {""} == set(f"{EVERY_TOOL} {FLAGS[tool]}".split())


@pytest.mark.parametrize("tool", FLAGS)
@pytest.mark.parametrize(("alias", "flag"), [("--axis", "--axes"), ("--ddof", "--correction")])
def test_aliases(tool, alias, flag):
    assert run(tool, alias).stderr == f"{tool}: {flag} needs a value\n"


@pytest.mark.parametrize("tool", FLAGS)
def test_one_version(tool):
    assert run(tool, "--version").stdout == f"{tool} {redjit.__version__}\n"
    assert redjit.__version__.startswith("1.")


def describe(name, value):
    """A line for the name, with a function's parameters, and one for each member of a class."""
    if inspect.isroutine(value):
        parameters = inspect.signature(value).parameters.values()
        bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
        yield f"{name}{inspect.Signature(bare)}"
        return
    yield name
    if inspect.isclass(value):
        own = [base for base in value.__mro__ if base.__module__.startswith("redjit")]
        for member in sorted({member for base in own for member in vars(base)}):
            if not member.startswith("_") or member == "__init__":
                yield from describe(f"{name}.{member}", getattr(value, member))


def python_surface(modules=(redjit, redjit.dask, redjit.xarray)):
    return [
        line
        for module in modules
        for name in sorted(module.__all__)
        for line in describe(f"{module.__name__}.{name}", getattr(module, name))
    ]


def test_python_names():
    listed = Path(__file__).with_name("python_surface.txt").read_text()
    assert python_surface() == listed.splitlines()


def torch_surface():
    """The schemas too, since saved programs hold the ops."""
    torch = pytest.importorskip("torch")
    names = python_surface([importlib.import_module("redjit.torch")])
    schemas = map(str, torch._C._jit_get_all_schemas())
    return names + sorted(schema for schema in schemas if schema.startswith("redjit::"))


def test_pytorch_names():
    assert torch_surface() == Path(__file__).with_name("torch_surface.txt").read_text().splitlines()
