import csv
import gc
import logging
import os
import signal
import threading
import time
import weakref

import numpy as np
import pytest
import quadrel as package
from quadrel import Atoms, InputError, RunError, Simulation

DEVICES = [device.name for device in package.devices() if device.usable]
ARGON = {"name": "A", "mass": 1, "sigma": 1, "epsilon": 1}
PLAIN = {"units": "reduced", "seed": 3, "type": [ARGON], "stage": [{"steps": 20, "dt": 0.005}]}
LATTICE = {"kind": "fcc", "cells": [4, 4, 4], "density": 0.8442}
MELT = PLAIN | {"system": {"lattice": LATTICE, "temperature": 1.44}, "forces": {"cutoff": 2.5, "shift": True}}
ENDLESS = MELT | {"stage": [{"steps": 10**9, "dt": 0.005}]}
PAIR = [[0, 0, 0], [1.1, 0, 0]]


def melt(device="cpu"):
    return Simulation(MELT, device=device, precision="double")


def press_control_c_soon():
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()


@pytest.mark.parametrize("device", DEVICES)
def test_two_atoms_from_arrays_feel_lennard_jones_and_coulomb(device):
    atoms = Atoms(PAIR, charges=[1, -2])
    simulation = Simulation(PLAIN, atoms, device=device, precision="double")
    energy, r = simulation.energy(), 1.1
    push = 24 * (2 * r**-13 - r**-7) - 2 / r**2
    assert energy.terms["lj"] == pytest.approx(4 * (r**-12 - r**-6), rel=1e-12)
    assert energy.terms["coulomb"] == pytest.approx(-2 / r, rel=1e-12)
    assert energy.virial[0, 0] == pytest.approx(r * push, rel=1e-12)
    np.testing.assert_allclose(simulation.forces(), [[-push, 0, 0], [push, 0, 0]], rtol=1e-12)


@pytest.mark.parametrize("device", DEVICES)
def test_fields_give_each_spheres_time_since_its_last_collision(device):
    spheres = {
        "units": "reduced",
        "type": [{"name": "A", "mass": 1, "diameter": 1}],
        "stage": [{"steps": 1, "dt": 0.25}],
    }
    atoms = Atoms([[0, 0, 0], [0, 9, 0], [2, 0, 0]], velocities=[[1, 0, 0], [0, 0, 0], [-1.5, 0, 0]])
    simulation = Simulation(spheres, atoms, device=device)
    simulation.advance(4)
    first, lonely, second = simulation.fields()["collision_age"]
    assert first == second == pytest.approx(0.6, abs=1e-12)
    assert lonely > 1e100
    assert melt(device).fields() == {}


def test_arrays_come_back_as_they_were_given():
    random = np.random.default_rng(1)
    positions = np.asfortranarray(2 * np.indices((2, 2, 2)).reshape(3, -1).T)
    velocities = random.normal(size=(8, 3)).astype(np.float32)
    names, masses = list("BABBAABA"), random.uniform(1, 2, 8)
    settings = PLAIN | {"type": [ARGON, ARGON | {"name": "B"}], "forces": {"cutoff": np.float32(2)}}
    atoms = Atoms(positions, velocities=velocities, species=names, masses=masses, box=[4, 5, 6], periodic=[1, 0, 1])
    simulation = Simulation(settings, atoms, device="cpu", precision="double")
    np.testing.assert_allclose(simulation.positions(), positions, atol=1e-14)
    np.testing.assert_array_equal(simulation.velocities(), velocities)
    np.testing.assert_array_equal(simulation.masses(), masses)
    np.testing.assert_array_equal(simulation.box(), np.diag([4, 5, 6]))
    assert [simulation.species()[index] for index in simulation.types()] == names
    assert (len(simulation), simulation.periodic(), simulation.units) == (8, [True, False, True], "reduced")


def test_a_file_a_dict_and_the_command_give_the_same_bits(quadrel, crystal, tmp_path):
    quadrel("run", crystal(), "--device", "cpu", "--precision", "double")
    *_, row = csv.DictReader((tmp_path / "run.out/thermo.csv").read_text().splitlines())
    for simulation in melt(), Simulation(tmp_path / "run.toml", device="cpu", precision="double"):
        simulation.advance(20)
        assert (simulation.thermo().total, simulation.thermo().pressure) == (
            float(row["total"]),
            float(row["pressure"]),
        )


@pytest.mark.parametrize("device", DEVICES)
def test_reversed_velocities_retrace_the_path(device):
    simulation = melt(device)
    start = simulation.positions()
    simulation.advance(30)
    simulation.set_state(velocities=-simulation.velocities())
    simulation.advance(30)
    np.testing.assert_allclose(simulation.positions(), start, atol=1e-10)
    assert simulation.step == 60


@pytest.mark.parametrize("device", DEVICES)
def test_new_positions_give_the_forces_of_a_new_simulation(device):
    simulation = melt(device)
    simulation.advance(5)
    random = np.random.default_rng(2)
    moved = random.permutation(simulation.positions()) + random.integers(-2, 3, (256, 3)) @ simulation.box()
    velocities = simulation.velocities()
    simulation.set_state(moved)
    expected = Simulation(MELT, Atoms(moved), device="reference").forces()
    np.testing.assert_allclose(simulation.forces(), expected, atol=1e-9)
    np.testing.assert_allclose(simulation.velocities(), velocities, atol=1e-14)


def test_a_new_state_is_put_on_its_constraints():
    water = {"water": {"model": "tip4p-ew", "molecules": 27}, "temperature": 300}
    settings = {"units": "md", "system": water, "forces": {"cutoff": 0.4}, "stage": [{"steps": 1, "dt": 0.001}]}
    simulation = Simulation(settings, device="cpu")
    simulation.advance(2)
    simulation.set_state(1.01 * simulation.positions())
    simulation.advance(0)
    molecules = simulation.positions().reshape(27, 4, 3)
    np.testing.assert_allclose(np.linalg.norm(molecules[:, 1] - molecules[:, 0], axis=1), 0.09572, rtol=1e-8)


def test_callbacks_come_at_their_steps_and_change_nothing():
    watched, plain, seen = melt(), melt(), []

    def every_third(simulation):
        seen.append((3, simulation.thermo().step))

    watched.add_callback(every_third, every=3)
    watched.add_callback(lambda simulation: seen.append((4, simulation.step)), every=4)
    for steps in 0, 4, 0, 3:
        watched.advance(steps)
    watched.remove_callback(every_third)
    watched.advance(6)
    plain.advance(13)
    assert seen == [(3, 3), (4, 4), (3, 6), (4, 8), (4, 12)]
    np.testing.assert_array_equal(watched.positions(), plain.positions())


def test_a_callback_that_holds_its_simulation_does_not_leak_it():
    simulation = melt()
    simulation.add_callback(lambda _, held=simulation: held.step, every=1)
    reference = weakref.ref(simulation)
    del simulation
    gc.collect()
    assert reference() is None


def test_control_c_stops_the_steps_and_they_can_go_on():
    simulation, plain = melt(), melt()
    press_control_c_soon()
    with pytest.raises(KeyboardInterrupt):
        simulation.advance(10**9)
    simulation.advance(10)
    plain.advance(simulation.step)
    np.testing.assert_array_equal(simulation.positions(), plain.positions())


def test_other_threads_run_meanwhile_and_are_turned_away():
    simulation, refusals = melt(), []

    def meddle():
        while not refusals:
            time.sleep(0.1)
            try:
                simulation.positions()
            except package.Error as error:
                refusals.append(str(error))
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=meddle, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        simulation.advance(10**9)
    assert refusals == ["this object is in use by another thread"]


def test_errors_have_the_words_of_the_command(quadrel, crystal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    crystal(dt=-1)
    with pytest.raises(InputError) as wrong:
        Simulation("run.toml")
    assert quadrel("run", "run.toml", status=2).stderr == f"error: {wrong.value}\n"

    crystal(dt=0.5)
    with pytest.raises(RunError) as failed:
        package.run("run.toml", device="cpu")
    assert quadrel("run", "run.toml", "--device", "cpu", "--overwrite", status=1).stderr.endswith(f"{failed.value}\n")
    with pytest.raises(RunError, match="step"):
        Simulation("run.toml", device="cpu").advance(100)


@pytest.mark.parametrize(
    ("settings", "atoms", "message"),
    [
        (MELT | {"forces": {"cutof": 2}}, None, 'settings: unknown key "cutof" in .forces.; did you mean "cutoff"'),
        (MELT | {"seed": {1}}, None, r"settings\['seed'\] must be a number"),
        (os.fsdecode(b"caf\xe9.toml"), None, r"caf\\xe9.toml"),
        (PLAIN, np.zeros((2, 3)), "atoms must be quadrel.Atoms or an OpenMM System, not a numpy.ndarray"),
        ([PLAIN], None, "settings must be a path or a dict, not a list"),
        (PLAIN, Atoms(np.zeros((3, 4))), r"positions must have the shape \(N, 3\)"),
        (PLAIN, Atoms(np.array(PAIR) * 1j), "positions must be an array of real numbers"),
        (PLAIN, Atoms([[0, 0, 0], [1, np.nan, 0]]), "position of atom 2, counting from 1, is not finite"),
        (PLAIN, Atoms(PAIR, velocities=[[1, 2, 3]]), "each of 2 atoms takes 6 numbers, and there are 3"),
        (PLAIN, Atoms(PAIR, masses=[1, 0]), "mass of atom 2, counting from 1, must be positive"),
        (PLAIN, Atoms(PAIR, charges=[1, 2, 3]), "3 of 2 atoms have a charge"),
        (PLAIN, Atoms(PAIR, species=["A", "Z"]), 'unknown species "Z"'),
        (PLAIN, Atoms(PAIR, box=[5, 5, 0]), "the box has no volume"),
        (PLAIN, Atoms(PAIR, diameters=2), "overlap"),
        (MELT, Atoms(PAIR), "2 positions, but the system has 256 atoms"),
        (MELT, Atoms(PAIR, masses=1), "give only positions, velocities and a box"),
    ],
)
def test_wrong_input_is_named(settings, atoms, message):
    with pytest.raises(InputError, match=message):
        Simulation(settings, atoms, device="cpu")


def test_a_wrong_call_changes_nothing():
    simulation = Simulation(PLAIN, Atoms(PAIR, diameters=1), device="cpu", precision="double")
    for call, message in [
        (lambda: simulation.set_state([[0, 0, 0], [0.5, 0, 0]]), "overlap"),
        (lambda: simulation.set_state(PAIR[::-1], [[np.inf] * 3] * 2), "not finite"),
        (lambda: simulation.advance(-1), "cannot take -1 steps"),
        (lambda: simulation.add_callback(print, every=0), "at least 1"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    np.testing.assert_allclose(simulation.positions(), PAIR, atol=1e-15)


def test_messages_go_to_the_logger(caplog):
    with caplog.at_level(logging.INFO, "quadrel"):
        Simulation(MELT | {"stage": [{"steps": 1, "dt": 0.05}]}, device="cpu")
    assert any("cpu" in record.message and record.levelname == "INFO" for record in caplog.records)
    assert any("too long" in record.message and record.levelname == "WARNING" for record in caplog.records)


def test_settings_that_only_a_run_acts_on_are_warned_of(quadrel, crystal, tmp_path, caplog):
    Simulation(PLAIN, Atoms(PAIR), device="cpu").advance(1)
    assert caplog.messages == []
    Simulation(PLAIN | {"output": {"trajectory_every": 5}}, Atoms(PAIR), device="cpu").advance(1)
    assert caplog.messages == [
        "warning: this Simulation writes no files, so it ignores [output]; start a recording, or use `run`"
    ]

    simulation = Simulation(tmp_path / crystal(), device="cpu")
    simulation.advance(1)
    simulation.advance(1)
    assert len(caplog.messages) == 2
    assert "warning" not in quadrel("energy", "run.toml").stderr


def test_a_run_from_arrays_writes_results_and_knows_its_atoms_again(tmp_path):
    steps = []
    result = package.run(PLAIN, Atoms(PAIR), out=tmp_path, device="cpu", on_progress=lambda *at: steps.append(at))
    assert (result.folder, result.summary["steps"], steps[-1]) == (tmp_path, 20, (20, 20))
    assert package.report(tmp_path) == tmp_path / "report.html"
    assert package.run(PLAIN, Atoms(PAIR), out=tmp_path, device="cpu") == result
    with pytest.raises(InputError, match="the set of atoms"):
        package.run(PLAIN, Atoms(PAIR[::-1]), out=tmp_path, device="cpu")
    with pytest.raises(InputError, match="need `out`"):
        package.run(MELT)


def test_control_c_leaves_a_checkpoint_that_the_run_goes_on_from(tmp_path):
    steps = []

    def interrupt(step, _):
        if not steps:
            press_control_c_soon()
        steps.append(step)

    with pytest.raises(KeyboardInterrupt):
        package.run(ENDLESS, out=tmp_path, device="cpu", on_progress=interrupt)
    assert (tmp_path / "checkpoint.h5").exists()
    summary = package.run(ENDLESS, out=tmp_path, device="cpu", time_limit=1e-3).summary
    assert not summary["finished"] and summary["steps"] > steps[-1]
