"""The package comes from PYTHONPATH, which tools/dev points at the build."""

import os

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
    max_examples=400 if os.environ.get("REDJIT_FULL") == "1" else 40,
)
settings.load_profile("seeded")
