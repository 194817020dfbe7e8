"""The project's own C assumes no x86. Linking it too would take an LLVM for Arm."""

from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
FLAGS = ["-std=c11", "-D_GNU_SOURCE", "-fopenmp", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]


@pytest.mark.parametrize(
    "folder", ["shape", "jit", "runtime", "tools/common", "tools/dump", "tools/run", "tools/bench"]
)
def test_compiles_for_arm(shell, monkeypatch, tmp_path, folder):
    llvm = shell("llvm-config-19", "--includedir").strip()
    includes = [f"-I{CHECKOUT / name}" for name in [".", "include", "tools"]]
    sources = sorted((CHECKOUT / folder).rglob("*.c"))
    monkeypatch.chdir(tmp_path)
    shell("aarch64-linux-gnu-gcc", *FLAGS, *includes, "-isystem", llvm, "-c", *sources)
    assert "AArch64" in shell("readelf", "--file-header", f"{sources[0].stem}.o")
