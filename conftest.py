"""Fixtures and settings for every test."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# The tests' tensors are tiny, and OpenMP threads that spin on a busy machine take minutes.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if not os.environ.get("TELLAPART_DATA"):
        pytest.skip("TELLAPART_DATA is unset")
    return Path(os.environ["TELLAPART_DATA"])


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""
    from tellapart.cli.app import run

    def invoke(*arguments):
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        lines = [line for line in err.splitlines(keepends=True) if "compiling" not in line]
        return Outcome(status, out, "".join(lines))

    return invoke
