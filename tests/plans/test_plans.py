"""Pins the schedules of a few requests, so that a change to one shows in a diff.

plans.txt has commands, each followed by what it prints. `tools/dev plans` runs this file, which
writes the output anew. To pin another request, add its command and do that.
"""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

PLANS = Path(__file__).with_name("plans.txt")
PINNED = dict(entry.partition("\n")[::2] for entry in ("\n" + PLANS.read_text()).split("\n$ ")[1:])


def output_of(command):
    tool, *arguments = shlex.split(command)
    path = Path(os.environ["REDJIT_BIN"]) / tool
    return subprocess.run([path, *arguments], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("command", PINNED)
def test_the_schedule_is_as_pinned(command):
    assert output_of(command) == PINNED[command], "if this is meant, run tools/dev plans"


if __name__ == "__main__":
    PLANS.write_text("\n".join(f"$ {command}\n{output_of(command)}" for command in PINNED))
