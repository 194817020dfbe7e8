"""Files appear whole or not at all, and a failed write is reported."""

import os
import resource

import numpy as np
import pytest

ARGUMENTS = {
    "jit-dump": ["sum", "--shape", "100"],
    "jit-run": ["sum", "x.npy"],
    "jit-bench": ["sum", "--shape", "100", "--time", "1"],
}


@pytest.fixture(autouse=True)
def _input(tmp_path):
    np.save(tmp_path / "x", np.ones((100, 2), "f4"))


def disk_with_room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_closed_pipe(tool):
    reader, writer = os.pipe()
    os.close(reader)
    message = tool.refuses(*ARGUMENTS[tool.name], stdout=writer)
    os.close(writer)
    assert "standard output: Broken pipe" in message


def test_full_standard_output(tool, tmp_path):
    with (tmp_path / "log").open("w") as log:
        message = tool.refuses(*ARGUMENTS[tool.name], stdout=log, preexec_fn=disk_with_room_for(4))
    assert "cannot write to standard output" in message


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_on_a_full_disk(tool, flag):
    with open("/dev/full", "w") as full:
        assert "No space left" in tool.refuses(flag, stdout=full)


def test_full_disk_leaves_the_old_file(tool, tmp_path):
    old = tmp_path / "out" / "sum.npy"
    old.parent.mkdir()
    old.write_text("old")
    place = old.parent if tool.name == "jit-run" else old
    message = tool.refuses(*ARGUMENTS[tool.name], "-o", place, preexec_fn=disk_with_room_for(4))
    assert "sum.npy" in message
    assert list(old.parent.iterdir()) == [old]
    assert old.read_text() == "old"


def test_no_result_is_saved_unless_all_are(run, tmp_path):
    room = disk_with_room_for(700)  # for 100 f32 maxima, but not for their i64 indices
    message = run.refuses("max,argmax", "x.npy", "--axis", 1, "-o", "out", preexec_fn=room)
    assert "argmax.npy" in message
    assert not (tmp_path / "out").exists()


def test_missing_folder(tool):
    assert "no/such" in tool.refuses(*ARGUMENTS[tool.name], "-o", "no/such")


def test_link_and_mode_are_kept(dump, tmp_path):
    real = tmp_path / "real"
    real.write_text("old")
    real.chmod(0o640)
    (tmp_path / "link").symlink_to(real)
    dump(*ARGUMENTS[dump.name], "-o", "link")
    assert real.read_text() == dump(*ARGUMENTS[dump.name])
    assert real.stat().st_mode & 0o777 == 0o640


def test_named_pipe_is_written_in_place(dump, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        dump(*ARGUMENTS[dump.name], "-o", "pipe")
        assert reader.read() == dump(*ARGUMENTS[dump.name])
