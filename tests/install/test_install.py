import re
import shlex

import numpy as np
import pytest

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]

INFERENCE_ALONE = """
#include <redjit_shape.h>
#include <stdio.h>

int main(void) {
    rj_op op = RJ_OP(.stats = RJ_STATS(RJ_MEAN), .axes = RJ_AXES(0));
    rj_tensor x = RJ_TENSOR(.dtype = RJ_U8, .shape = RJ_DIMS(5, 7));
    rj_inference result = RJ_INFERENCE();
    if (rj_infer(&op, &x, 1, &result) != RJ_OK)
        return 1;
    printf("%s %d", rj_dtype_name(result.dtypes[0]), (int)result.shape.at[0]);
}
"""

BOTH_LIBRARIES = """
#include <redjit.h>
#include <stdio.h>

int main(void) {
    rj_context_create(NULL, NULL);
    printf("%s", rj_last_error());
}
"""


@pytest.fixture
def build_with_pkg_config(prefix, shell, tmp_path):
    def build(source, package, compiler):
        (tmp_path / "example.c").write_text(source)
        flags = shell(
            "pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=prefix / "lib/pkgconfig"
        )
        link = [*shlex.split(flags), f"-Wl,-rpath,{prefix / 'lib'}"]
        shell(*compiler, tmp_path / "example.c", *link, "-o", tmp_path / "example")
        return tmp_path / "example"

    return build


@pytest.fixture
def build_with_cmake(prefix, shell, tmp_path):
    def build(source, lists):
        (tmp_path / "example.c").write_text(source)
        (tmp_path / "CMakeLists.txt").write_text(lists)
        shell("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
        shell("cmake", "--build", tmp_path / "build")
        return tmp_path / "build/example"

    return build


@pytest.mark.parametrize("tool", ["jit-dump", "jit-run", "jit-bench"])
def test_tool_loads_the_installed_library(prefix, shell, tool):
    assert re.search(
        rf"libredjit\.so\S* => {re.escape(str(prefix))}/", shell("ldd", prefix / "bin" / tool)
    )


def test_it_carries_the_notice_of_xxhash(prefix):
    notice = (prefix / "share/doc/redjit/licenses/xxhash/LICENSE").read_text()
    assert "Yann Collet" in notice
    assert "Redistributions in binary form" in notice


def test_jit_dump_runs(prefix, shell):
    request = ["var_mean", "--shape", "8x1000", "--axes", "1"]
    assert "@rj_var_mean_f32_row_" in shell(prefix / "bin/jit-dump", *request, "--emit", "ir")


def test_jit_run_runs(prefix, shell, tmp_path):
    np.save(tmp_path / "x.npy", np.array([[1, 2, 3, 4], [10, 10, 14, 14]], np.float32))
    shell(prefix / "bin/jit-run", "var_mean", tmp_path / "x.npy", "--axes", "1", "-o", tmp_path)
    assert np.load(tmp_path / "var.npy").tolist() == [1.25, 4]
    assert np.load(tmp_path / "mean.npy").tolist() == [2.5, 12]


def test_jit_bench_runs(prefix, shell):
    assert "GB/s" in shell(prefix / "bin/jit-bench", "sum", "--shape", "8x1000", "--axes", "1")


def test_readme_example_through_pkg_config(build_with_pkg_config, readme_block, shell):
    program = build_with_pkg_config(readme_block("c"), "redjit", ["cc", "-std=c11", *WARNINGS])
    assert shell(program) == readme_block("text")


def test_inference_alone_needs_no_llvm(build_with_cmake, readme_block, shell):
    lists = readme_block("cmake").replace("redjit::redjit", "redjit::shape")
    program = build_with_cmake(INFERENCE_ALONE, lists)
    assert shell(program) == "f64 7"
    assert "LLVM" not in shell("ldd", program)


def test_both_libraries_share_the_last_error(build_with_cmake, readme_block, shell):
    lists = readme_block("cmake").replace("redjit::redjit", "redjit::shape redjit::redjit")
    assert shell(build_with_cmake(BOTH_LIBRARIES, lists)) == "context is NULL"


def test_headers_and_macros_work_in_cpp(build_with_pkg_config, shell):
    source = "#include <redjit.h>" + INFERENCE_ALONE
    compiler = ["g++", "-std=c++17", *WARNINGS]
    assert shell(build_with_pkg_config(source, "redjit_shape", compiler)) == "f64 7"
