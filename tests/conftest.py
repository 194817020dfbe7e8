"""Turns the kernel folder off, here and in every process that a test starts.

So no test touches the user's cache, and none depends on what an earlier run compiled.
"""

import os

os.environ["REDJIT_CACHE_DIR"] = ""
