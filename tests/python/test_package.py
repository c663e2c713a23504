import inspect
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import quadrel as package

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(package.__file__).parents[1])}


def python(*words, **options):
    return subprocess.run([sys.executable, *words], env=ENVIRONMENT, capture_output=True, text=True, **options)


def test_the_stub_is_that_of_the_module(tmp_path, examples):
    python("-m", "nanobind.stubgen", "-P", "-m", "quadrel._core", "-o", tmp_path / "fresh.pyi", check=True)
    stored = examples.parent / "python/quadrel/_core.pyi"
    assert stored.read_text() == (tmp_path / "fresh.pyi").read_text(), "run `make stubs`"


@pytest.mark.parametrize("module", [package, package.ultrasound])
def test_what_is_public_has_a_docstring(module):
    assert all(inspect.getdoc(getattr(module, name)) for name in module.__all__)


def test_the_extras_are_not_imported_and_nothing_is_said_at_exit(examples):
    done = python(
        "-c",
        f"import quadrel, sys; kept = quadrel.Simulation({str(examples / 'liquid.toml')!r}, device='cpu');"
        "print({'ase', 'openmm'} & set(sys.modules))",
    )
    assert (done.stdout, done.stderr, done.returncode) == ("set()\n", "", 0)


def test_the_module_is_the_command(quadrel, crystal, tmp_path):
    assert python("-m", "quadrel", "--version").stdout == f"quadrel {package.__version__}\n"
    done = python("-m", "quadrel", "run", "missing.toml", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (2, quadrel("run", "missing.toml", status=2).stderr)

    command = [sys.executable, "-m", "quadrel", "run", crystal(steps=10**9), "--device", "cpu"]
    with subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "seed" in line)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode in (1, -signal.SIGINT)
