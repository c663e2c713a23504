"""The built program, for tests that call it as a user would. QUADREL names it if it is not build/quadrel."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def pytest_configure():
    # A shell starts its background jobs with Ctrl-C ignored, and the tests that press it would wait for ever.
    signal.signal(signal.SIGINT, signal.default_int_handler)


class Program:
    path = Path(os.environ.get("QUADREL", ROOT / "build" / "quadrel")).resolve()

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *words, status=0, **options):
        done = subprocess.run([self.path, *words], cwd=self.folder, capture_output=True, timeout=600, **options)
        done.stderr = done.stderr.decode(errors="replace")
        assert done.returncode == status, done.stderr
        return done

    def json(self, *words):
        return json.loads(self(*words, "--json").stdout.decode())


@pytest.fixture
def quadrel(tmp_path):
    """Runs the program in the test's own folder, and checks its exit status."""
    return Program(tmp_path)


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture
def crystal(tmp_path):
    """Writes run.toml: 256 Lennard-Jones atoms, and the stage that the arguments give."""

    def write(steps=20, dt=0.005):
        (tmp_path / "run.toml").write_text(f"""
            units = "reduced"
            seed = 3
            system = {{ lattice = {{ kind = "fcc", cells = [4, 4, 4], density = 0.8442 }}, temperature = 1.44 }}
            forces = {{ cutoff = 2.5, shift = true }}
            type = [{{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }}]
            stage = [{{ steps = {steps}, dt = {dt} }}]
            output = {{ thermo_every = 10, trajectory_every = 10 }}
        """)
        return "run.toml"

    return write
