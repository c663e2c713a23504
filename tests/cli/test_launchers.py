"""Which commands start MPI, and ranks that were not given the same work."""

import json
import os
import shutil
import subprocess

import launcher
import pytest
from launcher import launch
from test_rank_failures import errors_in

OTHER_LAUNCHER = os.environ | {"PMI_SIZE": "4"}


def test_commands_that_use_no_ranks_start_no_mpi(quadrel, crystal, examples):
    quadrel("run", crystal(), "--device", "cpu")
    for command in (
        ["--version"],
        ["run", "--help"],
        ["devices"],
        ["report", "run.out"],
        ["init", examples / "droplet.xyz", "--out", "new.toml"],
    ):
        assert quadrel(*command, env=OTHER_LAUNCHER).stdout


def test_mpi_can_be_switched_off(quadrel, crystal):
    command = ["energy", crystal(), "--device", "cpu"]
    assert "--no-mpi" in quadrel(*command, env=OTHER_LAUNCHER, status=2).stderr
    alone = quadrel(*command).stdout
    assert quadrel(*command, "--no-mpi", env=OTHER_LAUNCHER).stdout == alone
    assert quadrel(*command, env=OTHER_LAUNCHER | {"QUADREL_MPI": "OFF"}).stdout == alone
    assert "on or off" in quadrel(*command, env=OTHER_LAUNCHER | {"QUADREL_MPI": "of"}, status=2).stderr


def test_one_task_of_a_job_may_call_it(quadrel, crystal, tmp_path):
    script = f'"$0" run {crystal()} --device cpu --no-mpi && "$0" report run.out'
    command = [*launcher.MPIRUN, "-np", "1", "true", ":", "-np", "1", "sh", "-c", script, quadrel.path]
    subprocess.run(command, cwd=tmp_path, env=launcher.ENVIRONMENT, check=True, timeout=300)
    assert (tmp_path / "run.out/report.html").exists()


def test_ranks_with_run_files_of_their_own_are_refused_or_run_apart(quadrel, crystal, tmp_path):
    shutil.copy(tmp_path / crystal(steps=30), tmp_path / "other.toml")
    first, second = ["run", crystal(), "--device", "cpu"], ["run", "other.toml", "--device", "cpu"]
    (error,) = errors_in(launch(quadrel, 1, *first, ":", "-np", "1", quadrel.path, *second, status=2)[1])
    assert all(words in error for words in ("on rank 1", "run.toml", "other.toml", "--no-mpi"))
    assert not list(tmp_path.glob("*.out"))

    launch(quadrel, 1, *first, "--no-mpi", ":", "-np", "1", quadrel.path, *second, "--no-mpi")
    for name, steps in ("run", 20), ("other", 30):
        summary = json.loads((tmp_path / f"{name}.out/summary.json").read_text())
        assert (summary["steps"], summary["ranks"]) == (steps, 1)


@pytest.mark.parametrize("has_own_run_file", [True, False])
def test_ranks_in_folders_of_their_own_are_refused(quadrel, crystal, tmp_path, has_own_run_file):
    """Only the first would get results."""
    (tmp_path / "second").mkdir()
    shutil.copy(tmp_path / crystal(), tmp_path / "second")
    command = ["run", "--device", "cpu", *(["run.toml"] if has_own_run_file else [tmp_path / "run.toml", "--out", "x"])]
    second = [":", "-np", "1", "-wdir", tmp_path / "second", quadrel.path, *command]
    (error,) = errors_in(launch(quadrel, 1, *command, *second, status=2)[1])
    assert str(tmp_path / "second") in error


def test_ranks_that_read_different_atoms_are_refused(quadrel, tmp_path):
    """As on machines with disks of their own, one path leads each rank to another file."""
    (tmp_path / "run.toml").write_text("""
        units = "reduced"
        system.file = "/proc/self/cwd/pair.xyz"
        type = [{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }]
    """)
    (tmp_path / "second").mkdir()
    (tmp_path / "pair.xyz").write_text("2\n\nA 0 0 0\nA 0 0 1.2\n")
    (tmp_path / "second/pair.xyz").write_text("2\n\nA 0 0 0\nA 0 0 1.3\n")
    command = ["energy", tmp_path / "run.toml", "--device", "cpu"]
    second = [":", "-np", "1", "-wdir", tmp_path / "second", quadrel.path, *command]
    (error,) = errors_in(launch(quadrel, 1, *command, *second, status=2)[1])
    assert "pair.xyz" in error and "on rank 1" in error
