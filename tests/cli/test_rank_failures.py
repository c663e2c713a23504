"""Checkpoints and errors on several ranks."""

import os
import re
import signal
import subprocess
import time

import h5py
import launcher
import numpy as np
import pytest
import rank_cases
from launcher import LAUNCHERS, launch
from results_folders import results
from test_ranks import assert_close, final_state


def write(folder, case, steps=None):
    text = getattr(rank_cases, case)(folder)
    if steps is not None:
        text = re.sub(r"steps = \d+", f"steps = {steps}", text)
    (folder / "run.toml").write_text("output = { thermo_every = 10, checkpoint_every = 10 }\n" + text)
    return "run", "run.toml", "--device", "cpu"


def errors_in(messages):
    return [line for line in messages.splitlines() if line.startswith("error: ")]


@pytest.mark.parametrize(
    "case",
    ["colliding_crystal", "flying_droplet", "kicked_liquid", "long_chains", "solvated_peptide", "falling_peptide"],
)
def test_the_same_ranks_resume_bit_for_bit(quadrel, tmp_path, case):
    launch(quadrel, 3, *write(tmp_path, case, 60), "--out", "alone")
    launch(quadrel, 3, *write(tmp_path, case, 30))
    assert "resuming" in launch(quadrel, 3, *write(tmp_path, case, 60))[1]
    assert results(tmp_path / "run.out") == results(tmp_path / "alone")


@pytest.mark.parametrize("case", ["colliding_crystal", "ions_in_vacuum", "solvated_peptide"])
def test_a_checkpoint_resumes_on_any_ranks(quadrel, tmp_path, case):
    quadrel(*write(tmp_path, case, 50), "--precision", "double", "--out", "alone")
    for ranks, steps in [(1, 20), (4, 30), (2, 40), (1, 50)]:
        launch(quadrel, ranks, *write(tmp_path, case, steps), "--precision", "double")
    assert_close(final_state(tmp_path / "run.out"), final_state(tmp_path / "alone"), 1e-8)


def test_borders_follow_a_droplet_and_leave_some_ranks_empty(quadrel, tmp_path):
    owners = []
    for steps in (10, 20, 30):
        launch(quadrel, 12, *write(tmp_path, "flying_droplet", steps))
        with h5py.File(tmp_path / "run.out/checkpoint.h5") as file:
            owners.append(tuple(file["decomposition/owners"]))
            assert len(np.unique(file["positions"], axis=0)) == 27
    assert len(set(owners)) > 1
    assert min(len(set(each)) for each in owners) < 12


def start_long_run(quadrel, tmp_path, ranks, mpi="Open MPI"):
    process = launcher.start(quadrel, ranks, *write(tmp_path, "tilted_liquid", 10**9), mpi=mpi)
    deadline = time.monotonic() + 60
    while not (tmp_path / "run.out/checkpoint.h5").exists():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return process


@pytest.mark.parametrize("victim", [0, 2])
def test_a_killed_rank_loses_nothing(quadrel, tmp_path, victim):
    process = start_long_run(quadrel, tmp_path, 3)
    os.kill(launcher.ranks_of(process)[victim], signal.SIGKILL)
    launcher.finish(process, status=None)
    with h5py.File(tmp_path / "run.out/checkpoint.h5") as file:
        command = write(tmp_path, "tilted_liquid", int(file.attrs["step"]) + 30)
    assert "resuming" in launch(quadrel, 3, *command)[1]
    launch(quadrel, 3, *command, "--out", "alone")
    assert results(tmp_path / "run.out") == results(tmp_path / "alone")


@pytest.mark.parametrize("mpi", LAUNCHERS)
def test_a_lost_rank_ends_the_job_with_one_message_and_fewer_ranks_go_on(quadrel, tmp_path, mpi):
    process = start_long_run(quadrel, tmp_path, 3, mpi)
    os.kill(launcher.ranks_of(process)[1], signal.SIGKILL)
    output = "".join(launcher.finish(process, status=None))
    assert len(re.findall("exited on signal|BAD TERMINATION", output)) == 1 and not errors_in(output), output
    with h5py.File(tmp_path / "run.out/checkpoint.h5") as file:
        command = write(tmp_path, "tilted_liquid", int(file.attrs["step"]) + 30)
    assert "resuming" in launch(quadrel, 2, *command, mpi=mpi)[1]


def test_a_signal_to_every_rank_saves_and_stops(quadrel, tmp_path):
    process = start_long_run(quadrel, tmp_path, 2)
    for rank in launcher.ranks_of(process):
        os.kill(rank, signal.SIGTERM)
    assert "with a checkpoint" in launcher.finish(process, status=1)[1]


def test_too_many_ranks_are_told_how_many_would_do(quadrel, crystal):
    (error,) = errors_in(launch(quadrel, 9, "energy", crystal(), "--device", "cpu", status=2)[1])
    assert "9 ranks are too many" in error
    assert error.endswith("use at most 8")
    launch(quadrel, 8, "energy", crystal(), "--device", "cpu")


def test_wrong_input_is_one_message(quadrel, crystal, tmp_path):
    (tmp_path / "wrong.toml").write_text('units = "reduced"\nsytem = 1')
    (error,) = errors_in(launch(quadrel, 4, "run", "wrong.toml", status=2)[1])
    assert "sytem" in error
    (error,) = errors_in(launch(quadrel, 2, "run", crystal(), "--device", "reference", status=2)[1])
    assert "one rank only" in error


@pytest.mark.parametrize("mpi", LAUNCHERS)
def test_an_error_on_one_rank_ends_all(quadrel, crystal, tmp_path, mpi):
    """The last rank starts in a folder that lacks the input."""
    (tmp_path / "elsewhere").mkdir()
    command = ["run", crystal(), "--device", "cpu"]
    last = [":", "-np", "1", "-wdir", tmp_path / "elsewhere", quadrel.path, *command]
    (error,) = errors_in(launch(quadrel, 2, *command, *last, status=2, mpi=mpi)[1])
    assert "on rank 2" in error
    assert "run.toml" in error


def test_a_blow_up_has_the_cause_that_one_rank_finds(quadrel, crystal, tmp_path):
    command = ["run", crystal(steps=1000, dt=0.05), "--device", "cpu", "--precision", "double", "--overwrite"]
    alone = quadrel(*command, status=1).stderr
    messages = launch(quadrel, 3, *command, status=1)[1]
    assert errors_in(messages) == errors_in(alone)
    assert "cause: " in messages
    assert (tmp_path / "run.out/last_good.xyz").exists()


def test_a_late_blow_up_is_diagnosed_with_the_input_that_was_packed_away(quadrel, tmp_path):
    system = rank_cases.solvated_peptide(tmp_path).split("[[stage]]")[0]
    (tmp_path / "run.toml").write_text(system + "stage = [{ steps = 5, dt = 0.001 }, { steps = 99, dt = 0.02 }]")
    command = ["run", "run.toml", "--device", "cpu", "--precision", "double", "--overwrite"]
    alone = quadrel(*command, status=1).stderr
    (cause,) = re.findall(r"cause: .*\(\w+ of .*", alone)
    assert cause in launch(quadrel, 2, *command, status=1)[1]


def test_constraints_that_fail_are_named_as_on_one_rank(quadrel, tmp_path):
    command = [*write(tmp_path, "falling_peptide"), "--precision", "double", "--set", "system.temperature=3e6"]
    (alone,) = errors_in(quadrel(*command, status=1).stderr)
    assert "constraints between" in alone
    assert errors_in(launch(quadrel, 3, *command, "--overwrite", status=1)[1]) == [alone]


@pytest.mark.parametrize(("family", "name"), [("on", "MPICH"), ("openmpi", "Open MPI")])
def test_a_launcher_that_the_library_does_not_know_is_refused(quadrel, crystal, family, name):
    command = [quadrel.path, "run", crystal()]
    environment = os.environ | {"PMI_SIZE": "2", "QUADREL_MPI": family}
    done = subprocess.run(command, cwd=quadrel.folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert f"{name} sees 1" in done.stderr
