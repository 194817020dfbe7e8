import pytest

REQUEST = ["var_mean", "--shape", "6x40x100", "--axes", "0,2"]


@pytest.mark.parametrize(
    ("stage", "sign"), [("plan", "row"), ("ir", "define"), ("opt", "define"), ("ASM", ".text")]
)
def test_stages(dump, tmp_path, stage, sign):
    text = dump(*REQUEST, "--emit", stage)
    assert sign in text
    assert dump(*REQUEST, "--emit", stage, "-o", "stage") == ""
    assert (tmp_path / "stage").read_text() == text


def test_plan_is_the_default(dump):
    assert dump(*REQUEST) == dump(*REQUEST, "--emit", "plan")


def test_object(dump, tmp_path):
    dump(*REQUEST, "--emit", "obj", "-o", "kernel.o")
    assert (tmp_path / "kernel.o").read_bytes().startswith(b"\x7fELF")


def test_cpu_chooses_the_instructions(dump):
    assert "ymm" in dump(*REQUEST, "--emit", "asm", "--cpu", "haswell")
    assert "ymm" not in dump(*REQUEST, "--emit", "asm", "--cpu", "x86-64")


def test_order_of_axes_does_not_matter(dump):
    reordered = [*REQUEST[:-1], "-1,0"]
    assert dump(*reordered, "--emit", "ir") == dump(*REQUEST, "--emit", "ir")
