"""No command destroys an input or a result."""

import os
import subprocess

import numpy as np
import pytest
from mock_libraries import build
from test_restarts import start

PAIR = """
units = "reduced"
system.file = "{}"
type = [{{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }}]
stage = [{{ steps = 4, dt = 0.001 }}]
output.trajectory_every = 2
"""


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def finished_run(quadrel, tmp_path):
    (tmp_path / "pair.xyz").write_text("2\n\nA 0 0 0\nA 0 0 1.2\n")
    (tmp_path / "run.toml").write_text(PAIR.format("pair.xyz"))
    quadrel("run", "run.toml", "--device", "cpu")
    quadrel("report", "run.out")


@pytest.mark.parametrize(
    "command",
    [
        ["energy", "run.toml", "--forces"],
        ["probe", "rsqrt", "--html"],
        ["beamform", "scan.toml", "--out"],
        ["beamform", "scan.toml", "--png"],
    ],
)
def test_an_option_that_names_an_input_or_a_result_is_refused(quadrel, finished_run, tmp_path, command):
    (tmp_path / "link.npy").symlink_to("run.out/trajectory.dcd")
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    results = ["run.out/trajectory.dcd", "run.out/report.html", "run.out/msd.csv", "link.npy"]
    for victim in ["run.toml", "run.out/../pair.xyz", "notes.txt", *results]:
        assert "would overwrite" in quadrel(*command, victim, status=2).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("pair.npy", ["energy", "run.toml", "--forces"]),
        ("pair.html", ["report", "run.out", "--out"]),
        ("pair.toml", ["init", "pair.toml", "--overwrite", "--out"]),
    ],
)
def test_an_input_is_safe_even_with_the_ending_of_the_output(quadrel, tmp_path, name, command):
    (tmp_path / name).write_text("2\n\nA 0 0 0\nA 0 0 1.2\n")
    (tmp_path / "run.toml").write_text(PAIR.format(name))
    quadrel("run", "run.toml", "--device", "cpu")
    before = contents(tmp_path)
    assert "would overwrite the input" in quadrel(*command, name, status=2).stderr
    assert contents(tmp_path) == before


def test_a_page_replaces_only_its_own_runs_report(quadrel, finished_run):
    quadrel("run", "run.toml", "--device", "cpu", "--out", "other")
    assert "a result of a run" in quadrel("report", "other", "--out", "run.out/report.html", status=2).stderr
    quadrel("report", "run.out", "--out", "./run.out/report.html")


@pytest.mark.parametrize("name", ["forces.npy", "forces", "run.out/forces.npy"])
def test_an_earlier_output_is_replaced(quadrel, finished_run, tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        np.save(file, np.zeros(1))
    quadrel("energy", "run.toml", "--forces", name)
    assert np.load(tmp_path / name).shape == (2, 3)


@pytest.fixture
def network_disk(tmp_path):
    return os.environ | {"LD_PRELOAD": str(build("locks.c", tmp_path / "mock/locks.so"))}


def test_two_runs_cannot_share_a_folder_on_a_network_disk(quadrel, crystal, tmp_path, network_disk):
    command = ["run", crystal(steps=10**12), "--device", "cpu", "--threads", "1"]
    quadrel(*command, "--time-limit", "0.01s")
    first = start(quadrel, *command, env=network_disk)
    try:
        second = quadrel(*command, "--overwrite", "--time-limit", "0.01s", env=network_disk, status=2)
        assert "another run is writing" in second.stderr
    finally:
        first.kill()
        first.communicate()
    assert "resuming" in quadrel(*command, "--time-limit", "0.01s", env=network_disk).stderr


def test_a_disk_without_locks_is_warned_of(quadrel, crystal, network_disk):
    messages = quadrel("run", crystal(), "--device", "cpu", env=network_disk | {"MOCK_NO_LOCKS": "1"}).stderr
    assert messages.count("has no locks") == 1


def test_several_tasks_may_write_the_same_file_at_once(quadrel, finished_run, tmp_path):
    before = contents(tmp_path)
    tasks = [subprocess.Popen([quadrel.path, "report", "run.out"], cwd=tmp_path) for _ in range(8)]
    assert [task.wait() for task in tasks] == 8 * [0]
    assert contents(tmp_path) == before
