"""Runs that are killed or told to stop, as a queue system does it."""

import random
import shutil
import signal
import subprocess
import time

import MDAnalysis
import numpy as np
import pytest
from results_folders import results

WATER = """
units = "md"
seed = 5
system = { water = { model = "tip3p", molecules = 64 }, temperature = 300 }
forces = { cutoff = 0.5, coulomb = "pme" }
output = { thermo_every = 3, trajectory_every = 5, checkpoint_every = 7 }
analysis = { rdf = { every = 10, range = 0.5 }, msd = { every = 4 }, rmsd = { atoms = "all", every = 9 } }
[[stage]]
minimize.max_force = 1000
[[stage]]
steps = 200
dt = 0.002
thermostat = { kind = "langevin", temperature = 300, friction = 20 }
barostat = { pressure = 1, every = 5 }
"""


def start(quadrel, *words, env=None):
    """Returns when the program has read its input."""
    process = subprocess.Popen([quadrel.path, *words], cwd=quadrel.folder, stderr=subprocess.PIPE, text=True, env=env)
    while (line := process.stderr.readline()) and "seed" not in line:
        pass
    return process


# With ramps, and with the first frames in a file of their own. The stage that follows is in `WATER`.
PROTOCOL = """
[[restraint]]
name = "few"
atoms = "atom 1:30"
stiffness = 500
[[stage]]
name = "heat"
steps = 100
dt = 0.001
thermostat = { kind = "rescale", temperature = { from = 100, to = 300 }, time = 0.02 }
barostat = { pressure = { from = 500, to = 1 }, kind = "anisotropic", every = 5 }
restraints = { few = { from = 1000, to = 0 } }
output = { trajectory_every = 2, trajectory_atoms = "atom 1:60" }
"""


@pytest.mark.parametrize("ending", ["dcd", "xtc", "gsd", "xyz"])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_kills_at_random_moments_change_no_byte(quadrel, tmp_path, device, ending):
    if not any(each["usable"] and each["name"].startswith(device) for each in quadrel.json("devices")["devices"]):
        pytest.skip(f"there is no {device} device")
    (tmp_path / "run.toml").write_text(WATER.replace("[[stage]]\nsteps", PROTOCOL + "[[stage]]\nsteps"))
    kills = 30 if (device, ending) == ("cpu", "dcd") else 10
    command = ["run", "run.toml", "--device", device, "--set", f"output.trajectory_format={ending}"]
    quadrel(*command, "--out", "alone")
    process = start(quadrel, *command, "--out", "alone", "--overwrite")
    began = time.monotonic()
    process.communicate()
    seconds = time.monotonic() - began

    dice = random.Random(1)
    while kills > 0:
        process = start(quadrel, *command)
        time.sleep(dice.uniform(0, seconds * dice.choice([0.05, 0.2, 1])))
        process.kill()
        messages = process.communicate()[1]
        assert process.returncode in (0, -signal.SIGKILL), messages
        if (tmp_path / "run.out/summary.json").exists():
            assert results(tmp_path / "run.out") == results(tmp_path / "alone")
            shutil.rmtree(tmp_path / "run.out")
        else:
            kills -= 1
    quadrel(*command)
    assert results(tmp_path / "run.out") == results(tmp_path / "alone")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_saves_and_stops(quadrel, crystal, tmp_path, number):
    process = start(quadrel, "run", crystal(steps=10**12), "--device", "cpu")
    process.send_signal(number)
    messages = process.communicate()[1]
    assert process.returncode == 1
    assert "with a checkpoint" in messages

    quadrel("run", crystal(steps=10**12), "--device", "cpu", "--time-limit", "0.1s")
    steps = quadrel.json("run", "run.toml", "--device", "cpu", "--time-limit", "0.1s")["steps"]
    quadrel("run", crystal(steps=steps + 20), "--device", "cpu")
    rows = np.loadtxt(tmp_path / "run.out/thermo.csv", delimiter=",", skiprows=1)
    frames = MDAnalysis.Universe(tmp_path / "run.out/trajectory.psf", tmp_path / "run.out/trajectory.dcd").trajectory
    assert list(rows[: len(frames), 0]) == list(range(0, steps + 21, 10))
    assert [frame.time for frame in frames] == pytest.approx(rows[: len(frames), 1], rel=1e-5)


def test_a_time_limit_needs_its_unit(quadrel, crystal):
    assert "--time-limit" in quadrel("run", crystal(), "--time-limit", "24", status=2).stderr
