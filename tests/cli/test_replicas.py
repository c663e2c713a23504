"""Sets of replicas: their folders, their exchanges and their restarts."""

import json
import random
import shutil
import signal
import subprocess
import time

import launcher
import numpy as np
import pytest
from results_folders import results
from test_ranks import require

LIQUID = """units = "reduced"
seed = 3
system = { lattice = { kind = "fcc", cells = [3, 3, 3], density = 0.7 }, temperature = 1.5 }
forces = { cutoff = 2, shift = true }
type = [{ name = "A", mass = 1, sigma = 1, epsilon = 1 }]
output = { thermo_every = 10, trajectory_every = 50 }
[[stage]]
name = "run"
steps = 200
dt = 0.005
thermostat = { kind = "langevin", temperature = 1.5, friction = 2 }
"""
BAROSTAT = "barostat = { pressure = 2, every = 5 }\n"
WATER = """units = "md"
seed = 5
system = { water = { model = "tip3p", molecules = 64 }, temperature = 300 }
forces = { cutoff = 0.5, coulomb = "pme" }
output = { thermo_every = 3, trajectory_every = 5, checkpoint_every = 14 }
replicas = { temperatures = [300, 304, 308, 312], exchange_every = 4 }
[[stage]]
minimize.max_force = 1000
[[stage]]
steps = 150
dt = 0.002
thermostat = { kind = "langevin", temperature = 300, friction = 20 }
barostat = { pressure = 1, every = 5 }
"""


def write(folder, replicas, text=LIQUID):
    (folder / "run.toml").write_text(f"{text}[replicas]\n{replicas}\n")


def rows(folder):
    return np.genfromtxt(folder / "thermo.csv", delimiter=",", names=True)


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


@pytest.mark.parametrize("device", ["cpu", "opencl", "cuda"])
def test_a_replica_follows_the_same_run_alone(quadrel, tmp_path, device):
    require(quadrel, device)
    options = ["--device", device, "--precision", "double"]
    write(tmp_path, 'vary = { "stage.run.barostat.pressure" = [1, 2, 4] }', LIQUID + BAROSTAT)
    assert quadrel.json("run", "run.toml", *options)["replicas"] == 3
    last = tmp_path / "run.out/replica-002"
    (tmp_path / "alone.toml").write_text(LIQUID + BAROSTAT.replace("2", "4"))
    quadrel("run", "alone.toml", "--seed", str(summary(last)["seed"]), *options)
    assert rows(last)["potential"] == pytest.approx(rows(tmp_path / "alone.out")["potential"], rel=1e-8)


@pytest.mark.parametrize("device", ["cpu", "opencl", "cuda"])
def test_replicas_exchange_with_no_box(quadrel, tmp_path, device):
    require(quadrel, device)
    (tmp_path / "pair.xyz").write_text("2\n\nA 0 0 0\nA 0 0 1.12\n")
    start = LIQUID.splitlines()[2]
    pair = LIQUID.replace(start, 'system = { file = "pair.xyz", temperature = 1.5 }').replace("on = 1 }", "on = 30 }")
    write(tmp_path, "temperatures = [1.5, 1.6]\nexchange_every = 5", pair)
    assert quadrel.json("run", "run.toml", "--device", device)["exchange"]["acceptance"][0] > 0.5
    assert rows(tmp_path / "run.out/replica-000")["potential"].max() < -15


def test_the_noise_of_replicas_is_unrelated_within_a_set_and_between_seeds(quadrel, tmp_path):
    write(tmp_path, "count = 3")
    velocities = []
    for seed in ("3", "4"):
        quadrel("run", "run.toml", "--device", "cpu", "--seed", seed, "--out", seed)
        for folder in sorted((tmp_path / seed).glob("replica-*")):
            velocities.append(np.loadtxt(folder / "final.xyz", skiprows=2, usecols=(4, 5, 6)).ravel())
    correlations = np.corrcoef(velocities)[np.triu_indices(6, 1)]
    assert np.abs(correlations).max() < 4 / np.sqrt(len(velocities[0]))


def test_the_others_go_on_if_one_replica_blows_up(quadrel, tmp_path):
    write(tmp_path, "vary.stage.run.dt = [0.005, 0.2, 0.004]")
    messages = quadrel("run", "run.toml", "--device", "cpu", status=1).stderr
    assert "replica 1:" in messages and "shorten dt" in messages and "these have failed: 1" in messages
    assert [summary(tmp_path / f"run.out/replica-00{k}")["steps"] for k in (0, 2)] == [200, 200]
    assert (tmp_path / "run.out/replica-001/last_good.xyz").exists()
    quadrel("report", "run.out")
    assert "Replica 1 has failed" in (tmp_path / "run.out/report.html").read_text()


def test_exchanges_are_written_and_reported(quadrel, tmp_path):
    write(tmp_path, "temperatures = [1.5, 1.55, 1.6]\nexchange_every = 2")
    exchange = quadrel.json("run", "run.toml", "--device", "cpu")["exchange"]
    history = np.loadtxt(tmp_path / "run.out/exchange.csv", delimiter=",", skiprows=1, dtype=int)
    assert list(history[:, 0]) == list(range(0, 200, 2))
    walkers = history[:, 1:]
    assert (np.sort(walkers) == [0, 1, 2]).all() and list(walkers[-1]) == exchange["walkers"]
    changed = np.diff(walkers, axis=0) != 0
    assert exchange["acceptance"] == pytest.approx([changed[::2, 0].mean(), changed[1::2, 2].mean()])
    ends = "".join("b" if row[0] == 0 else "t" if row[2] == 0 else "" for row in walkers)
    assert exchange["round_trips"][0] == ends.count("tb") > 0

    means = quadrel.json("report", "run.out")["stages"]
    assert [stage["replica"] for stage in means] == [0, 1, 2]
    assert f"{100 * exchange['acceptance'][1]:.1f}%" in (tmp_path / "run.out/report.html").read_text()


GAS = """units = "reduced"
seed = 1
system = { lattice = { kind = "fcc", cells = [1, 1, 1], density = 0.01 }, temperature = 1 }
forces.cutoff = 0.1
type = [{ name = "A", mass = 1, sigma = 1, epsilon = 0 }]
output = { thermo_every = 10, checkpoint_every = 0 }
"""
GAS_STAGE = '[[stage]]\nsteps = 40000\ndt = 0.05\nthermostat = { kind = "langevin", temperature = 1, friction = 1 }\n'
SPRINGS = '[[restraint]]\natoms = "all"\nstiffness = 4\n'


@pytest.mark.parametrize(
    ("text", "replicas", "column", "expected"),
    [
        (GAS + SPRINGS + GAS_STAGE, "temperatures = [1, 1.6, 2.5]", "potential", [6, 9.6, 15]),
        (GAS + SPRINGS + GAS_STAGE, "vary.restraint.1.stiffness = [2, 3, 5]", "potential", [6, 6, 6]),
        (
            GAS.replace("[1, 1, 1]", "[2, 2, 2]") + GAS_STAGE + "barostat = { pressure = 0.01, every = 1 }\n",
            "temperatures = [1, 1.2, 1]\nvary.stage.1.barostat.pressure = [0.01, 0.01, 0.011]",
            "volume",
            [3300, 3960, 3000],
        ),
    ],
    ids=["temperature", "potential", "pressure"],
)
def test_each_state_keeps_its_own_ensemble(quadrel, tmp_path, text, replicas, column, expected):
    """Four atoms on springs have the energy 6 kT, and 32 of an ideal gas the volume 33 kT / P."""
    write(tmp_path, f"exchange_every = 10\n{replicas}", text)
    acceptance = quadrel.json("run", "run.toml", "--device", "cpu")["exchange"]["acceptance"]
    assert min(acceptance) > 0.1 and max(acceptance) < 0.9
    means = [stage["means"][column]["mean"] for stage in quadrel.json("report", "run.out")["stages"]]
    assert means == pytest.approx(expected, rel=0.04)


def start(quadrel, ranks, *words):
    """Returns when the program has read its input."""
    if ranks > 1:
        process = launcher.start(quadrel, ranks, *words)
    else:
        process = subprocess.Popen([quadrel.path, *words], cwd=quadrel.folder, stderr=subprocess.PIPE, text=True)
    while (line := process.stderr.readline()) and "seed" not in line:
        pass
    return process


@pytest.mark.parametrize(("device", "ranks"), [("cpu", 1), ("cuda", 1), ("cpu", 2)])
def test_ten_kills_of_an_exchanging_set_change_no_byte(quadrel, tmp_path, device, ranks):
    require(quadrel, device)
    (tmp_path / "run.toml").write_text(WATER)
    command = ["run", "run.toml", "--device", device]
    quadrel(*command, "--out", "alone")
    process = start(quadrel, ranks, *command, "--out", "timed")
    began = time.monotonic()
    process.communicate()
    seconds = time.monotonic() - began
    assert min(summary(tmp_path / "alone")["exchange"]["acceptance"]) > 0

    dice = random.Random(1)
    kills = 10
    while kills > 0:
        process = start(quadrel, ranks, *command)
        time.sleep(dice.uniform(0, seconds * dice.choice([0.1, 0.3, 0.6])))
        subprocess.run(["kill", "-KILL", *map(str, launcher.ranks_of(process) if ranks > 1 else [process.pid])])
        messages = process.communicate()[1]
        assert "error:" not in messages and (ranks > 1 or process.returncode in (0, -signal.SIGKILL)), messages
        if (tmp_path / "run.out/summary.json").exists():
            shutil.rmtree(tmp_path / "run.out")
        else:
            kills -= 1
    assert start(quadrel, ranks, *command).communicate() and summary(tmp_path / "run.out")["ranks"] == ranks
    assert results(tmp_path / "run.out") == results(tmp_path / "alone")


@pytest.mark.parametrize("exchange", ["", "exchange_every = 20"])
def test_a_set_is_stopped_resumed_and_extended_by_one_command(quadrel, tmp_path, exchange):
    write(tmp_path, f"temperatures = [1.5, 1.6, 1.7]\n{exchange}", LIQUID.replace("seed = 3", ""))
    command = ["run", "run.toml", "--device", "cpu"]
    assert quadrel.json(*command, "--time-limit", "0.000001s")["state"] == "stopped"
    seed = quadrel.json(*command)["seed"]
    assert "finished already" in quadrel(*command).stderr
    quadrel(*command, "--set", "stage.run.steps=300")
    quadrel(*command, "--set", "stage.run.steps=300", "--seed", str(seed), "--out", "whole", "--threads", "1")
    # exchange.json names the checkpoint before the last, which only the run in legs has had.
    legs, whole = (results(tmp_path / folder, "exchange.json") for folder in ("run.out", "whole"))
    assert legs == whole
    assert "a different run" in quadrel(*command, "--set", "replicas.temperatures=[1, 2, 3]", status=2).stderr


@pytest.mark.parametrize(
    ("replicas", "cause"),
    [
        ("", "needs a `count`"),
        ("count = 1001", "at most 1000"),
        ("count = 3\ntemperatures = [1, 2]", "has 2 values, but count is 3"),
        ("temperatures = [1, 2]\nvary.forces.cutoff = [2, 2, 2]", "has 3 values, but temperatures has 2"),
        ("vary.system.lattice.cells = [[3, 3, 3], [4, 4, 4]]", '"system.lattice.cells" gives replica 1 another number'),
        ("vary.forces.cutof = [2, 2]", 'did you mean "cutoff"'),
        ("vary.forces.cutoff = [2, 20]", "replica 1: "),
        ("vary.stage.heat.dt = [1, 2]", 'there is no stage "heat"'),
        ('vary.device = ["cpu", "cuda"]', "cannot differ between replicas"),
        ("temperatures = [1, 2]\nvary.stage.run.thermostat.temperature = [3, 4]", "does not go with `temperatures`"),
        ("vary.seed = [1, 2, 1]", "two replicas would be the same"),
        ("count = 1\nexchange_every = 5", "needs two replicas"),
        ("exchange_every = 5\nvary.stage.run.steps = [5, 6]", "other numbers of steps"),
        ("exchange_every = 5\nvary.system.lattice.density = [0.7, 0.8]", "another box"),
        ("exchange_every = 5\nvary.stage.run.thermostat.friction = [1, 0]", "needs a thermostat"),
    ],
)
def test_what_cannot_be_a_set_is_refused_before_anything_is_written(quadrel, tmp_path, replicas, cause):
    write(tmp_path, replicas)
    assert cause in quadrel("run", "run.toml", "--device", "cpu", status=2).stderr
    assert not (tmp_path / "run.out").exists()


def test_a_temperature_on_the_command_line_is_not_lost_under_a_ladder(quadrel, tmp_path):
    write(tmp_path, "temperatures = [1, 2]")
    assert "no effect" in quadrel("run", "run.toml", "--set", "stage.run.thermostat.temperature=3", status=2).stderr


def test_overwriting_a_set_leaves_none_of_its_replicas_but_spares_other_files(quadrel, tmp_path):
    write(tmp_path, "count = 4")
    command = ["run", "run.toml", "--device", "cpu", "--overwrite"]
    quadrel(*command)
    (tmp_path / "run.out/replica-003/mine.txt").write_text("notes")
    own_input = "system.state=run.out/replica-002/final.xyz"
    assert "its own input" in quadrel(*command, "--set", "replicas.count=2", "--set", own_input, status=2).stderr
    quadrel(*command, "--set", "replicas.count=2")
    assert [each.name[-1] for each in sorted(tmp_path.glob("run.out/replica-*"))] == ["0", "1", "3"]
    (tmp_path / "run.toml").write_text(LIQUID)
    quadrel(*command)
    assert [each.name for each in tmp_path.glob("run.out/replica-*/*")] == ["mine.txt"]


def test_a_replica_that_fails_at_once_does_not_block_the_report(quadrel, tmp_path):
    (tmp_path / "run.toml").write_text(
        WATER.replace("exchange_every = 4", "vary.stage.2.dt = [2e-3, 0.02, 2e-3, 2e-3]")
    )
    assert "note: replica 1: " in quadrel("run", "run.toml", "--device", "cpu", status=1).stderr
    quadrel("report", "run.out")
    assert "Replica 1 has failed" in (tmp_path / "run.out/report.html").read_text()


def test_too_many_replicas_are_refused_with_the_number_that_fits(quadrel, tmp_path):
    write(tmp_path, "count = 1000", LIQUID.replace("[3, 3, 3]", "[100, 100, 100]"))
    assert "would fit" in quadrel("run", "run.toml", "--device", "cpu", status=2).stderr


def test_bench_times_a_step_of_the_whole_set(quadrel, tmp_path):
    write(tmp_path, "count = 3\nexchange_every = 100")
    assert quadrel.json("bench", "run.toml", "--device", "cpu")["us_per_step"] > 0
