"""What pip installs, in a new environment outside the checkout. It takes minutes: `make test-install` runs it."""

import json
import os
import shutil
import subprocess
import sys

import amber_files
import numpy as np
import pytest
import small_mixture as mixture

CELL = [30.0, 31.0, 32.0, 90.0, 90.0, 90.0]
SCRIPT = """
import importlib.resources, json, quadrel
assert all((importlib.resources.files("quadrel") / name).is_file() for name in ["py.typed", "_core.pyi"])
simulation = quadrel.Simulation("liquid.toml", device="cpu")
simulation.advance(json.load(open("liquid.out/summary.json"))["steps"])
quadrel.Simulation("run.toml", device="cpu")
print(json.dumps({"potential": simulation.thermo().potential, "libraries": open("/proc/self/maps").read().split()}))
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_runs_from_the_command_line_and_from_python(source, examples, tmp_path):
    def call(*words):
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        return subprocess.run(words, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, check=True).stdout

    root = examples.parent
    call(sys.executable, "-m", "venv", "fresh")
    call("fresh/bin/pip", "install", next(root.glob("dist/*.whl")) if source == "wheel" else f"git+{root.as_uri()}")

    shutil.copy(examples / "liquid.toml", tmp_path)
    summary = json.loads(call("fresh/bin/quadrel", "run", "liquid.toml", "--device", "cpu", "--json"))
    call("fresh/bin/quadrel", "report", "liquid.out")
    (tmp_path / "a.prmtop").write_text(amber_files.prmtop(amber_files.sections(cell=CELL)))
    amber_files.write_netcdf(tmp_path / "a.ncrst", mixture.POSITIONS, np.zeros_like(mixture.POSITIONS), CELL)
    call("fresh/bin/quadrel", "init", "a.prmtop")

    found = json.loads(call("fresh/bin/python", "-c", SCRIPT))
    assert found["potential"] == summary["energy"]["total"]
    if source == "wheel":
        for name in "libhdf5", "libnetcdf", "libfftw3", "libgomp":
            paths = {word for word in found["libraries"] if name in word}
            assert paths and all(path.startswith(str(tmp_path)) for path in paths), paths
