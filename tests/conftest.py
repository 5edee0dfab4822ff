import os

from hypothesis import HealthCheck, settings

os.environ["REPORTGEN_LANG"] = "en"
os.environ["OMP_NUM_THREADS"] = "1"
settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")
