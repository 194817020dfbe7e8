"""Turns the kernel folder off, here and in every process that a test starts.

So no test touches the user's cache, and none depends on what an earlier run compiled.
"""

import os

import pytest

os.environ["REDJIT_CACHE_DIR"] = ""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps the tests of a file in one process, and so too all that share an install."""
    for item in items:
        folder, file = item.path.parent.name, item.path.stem
        shares_install = folder in ("install", "wheel") and file != "test_subproject"
        item.add_marker(pytest.mark.xdist_group(folder if shares_install else file))
