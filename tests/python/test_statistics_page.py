"""docs/statistics.md lists every statistic, with the types that the library gives."""

import re
from pathlib import Path

import numpy as np
import pytest

import redjit

PAGE = (Path(__file__).parents[2] / "docs/statistics.md").read_text()
ROWS = re.findall(r"^\| `(\w+)` \| .*? \| (.*?) \| (.*?) \| (.*?) \|$", PAGE, re.MULTILINE)
# What each phrase means for f32 or i16 data, and for u16 data.
TYPES = {
    "the same type": (None, None),
    "i64; u64 if unsigned": ("i8", "u8"),
    "unsigned, of the same width": ("u2", "u2"),
    "i64": ("i8", "i8"),
    "f64": ("f8", "f8"),
    "bool": ("?", "?"),
}


def test_the_page_has_every_statistic():
    with pytest.raises(ValueError, match="logsumexp") as refusal:
        redjit.reduce(np.ones(2), "meen")
    listed = re.search("the statistics are (.*), the pairs", str(refusal.value))
    assert [row[0] for row in ROWS] == listed[1].split(", ")


@pytest.mark.parametrize(("stat", "of_floats", "of_integers", "of_nothing"), ROWS)
def test_a_row(stat, of_floats, of_integers, of_nothing):
    wanted = [TYPES[of_floats][0], *TYPES[of_integers]]
    for source, result in zip(["f4", "i2", "u2"], wanted, strict=True):
        assert redjit.reduce(np.ones(3, source), stat)[0].dtype == (result or source)
    if of_nothing == "an error":
        with pytest.raises(ValueError, match="empty"):
            redjit.reduce(np.ones(0), stat)
    else:
        value = float({"false": "0", "true": "1"}.get(of_nothing, of_nothing))
        np.testing.assert_equal(float(redjit.reduce(np.ones(0), stat)[0]), value)
