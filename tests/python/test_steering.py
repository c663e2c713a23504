"""Changing a Simulation between steps, recording it, and giving it a force from Python."""

import os
import signal

import ase.build
import numpy as np
import pytest
import quadrel as package
from ase.calculators.lj import LennardJones
from quadrel import Atoms, Force, InputError, Simulation
from quadrel.ase import calculator_force

DEVICES = [device.name for device in package.devices() if device.usable]
BATH = {"kind": "langevin", "temperature": 1, "friction": 5}
LIQUID = {
    "units": "reduced",
    "seed": 3,
    "system": {"lattice": {"kind": "fcc", "cells": [4, 4, 4], "density": 0.8}, "temperature": 1},
    "forces": {"cutoff": 2.5, "shift": True},
    "type": [{"name": "A", "mass": 1, "sigma": 1, "epsilon": 1}],
    "stage": [{"steps": 40, "dt": 0.005, "thermostat": BATH}],
}
TIED = LIQUID | {"restraint": [{"name": "all", "atoms": "all", "stiffness": 30}]}
OUTPUT = {"output": {"thermo_every": 5, "trajectory_every": 10, "trajectory_format": "xtc"}}


def simulate(settings, atoms=None, device="cpu", **options):
    return Simulation(settings, atoms, device=device, precision="double", **options)


def springs(stiffness=30):
    homes = simulate(LIQUID).positions()

    def function(positions, forces, box):
        forces -= stiffness * (positions - homes)
        return stiffness / 2 * np.sum((positions - homes) ** 2)

    return function


def test_what_is_set_between_steps_acts_as_a_second_stage_would():
    first = {"steps": 20, "dt": 0.005, "thermostat": BATH, "barostat": {"pressure": 1, "every": 5}}
    changes = {
        "thermostat": BATH | {"temperature": 2},
        "barostat": {"pressure": 9, "every": 5},
        "restraints": {"all": 3},
    }
    staged, steered = simulate(TIED | {"stage": [first, first | changes]}), simulate(TIED | {"stage": [first]})
    staged.advance(60)
    steered.advance(20)
    before = steered.energy().terms["restraint"]
    steered.set_temperature(2), steered.set_pressure(9), steered.set_stiffness("all", 3)
    assert steered.energy().terms["restraint"] == pytest.approx(before / 10)
    steered.advance(40)
    np.testing.assert_allclose(steered.positions(), staged.positions(), atol=1e-10)


@pytest.mark.parametrize("device", DEVICES)
def test_a_new_box_takes_the_atoms_with_it(device):
    simulation = simulate(LIQUID, device=device)
    simulation.advance(10)
    positions, edges = simulation.positions() * [0.9, 1, 1.3], np.diag(simulation.box()) * [0.9, 1, 1.3]
    simulation.set_box(edges)
    np.testing.assert_allclose(simulation.positions(), positions, atol=1e-12)
    expected = simulate(LIQUID | {"system": {}}, Atoms(positions, box=edges)).energy().total
    assert simulation.energy().total == pytest.approx(expected)
    simulation.advance(10)
    assert simulation.thermo().box_lengths == pytest.approx(edges)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda now: now.set_pressure(1), "has no barostat"),
        (lambda now: now.set_temperature(-1), "zero or positive"),
        (lambda now: now.set_stiffness("none", 1), 'has name = "none"'),
        (lambda now: now.set_box(4), "twice the cutoff"),
        (lambda now: now.set_box([[7, 0, 0], [1, 7, 0], [0, 0, 7]]), "cannot be sheared"),
        (lambda now: now.set_box(np.nan), "stretched or shrunk"),
        (lambda now: now.save("state.dcd"), "must end in"),
    ],
)
def test_a_wrong_change_is_refused_and_changes_nothing(change, message):
    simulation, untouched = simulate(TIED), simulate(TIED)
    with pytest.raises(InputError, match=message):
        change(simulation)
    simulation.advance(5), untouched.advance(5)
    np.testing.assert_array_equal(simulation.positions(), untouched.positions())


def test_a_recording_has_the_files_of_a_run_and_is_taken_for_none(tmp_path):
    whole = package.run(LIQUID | OUTPUT, out=tmp_path / "run", device="cpu", precision="double").folder
    simulation = simulate(LIQUID | OUTPUT)
    with simulation.recording(tmp_path / "steps") as folder:
        for steps in (7, 3, 30):
            simulation.advance(steps)
    simulation.save(tmp_path / "saved.xyz")
    for name in ("thermo.csv", "trajectory.xtc", "final.xyz"):
        assert (folder / name).read_bytes() == (whole / name).read_bytes()
    assert (tmp_path / "saved.xyz").read_bytes() == (whole / "final.xyz").read_bytes()
    assert package.report(folder).exists()

    with pytest.raises(InputError, match="holds results already"), simulation.recording(folder):
        pass
    with pytest.raises(InputError, match="a different run"):
        package.run(LIQUID | OUTPUT, out=folder)
    with simulation.recording(folder, overwrite=True):
        simulation.advance(10)
    assert np.loadtxt(folder / "thermo.csv", delimiter=",", skiprows=1)[:, 0].tolist() == [40, 45, 50]


@pytest.mark.parametrize("device", DEVICES)
def test_a_python_force_gives_the_path_of_the_same_force_built_in(device):
    given = simulate(TIED)
    start = {"system": {}}, Atoms(given.positions(), velocities=given.velocities(), box=given.box())
    built_in = simulate(TIED | start[0], start[1], device)
    custom = simulate(LIQUID | start[0], start[1], device, force=Force(springs()))
    built_in.advance(50), custom.advance(50)
    np.testing.assert_allclose(custom.positions(), built_in.positions(), atol=1e-10)
    assert custom.energy().terms["custom"] == pytest.approx(built_in.energy().terms["restraint"])


@pytest.mark.parametrize("device", ["cpu", "reference"])
def test_a_force_whose_parameter_has_changed_is_asked_again(device):
    function = [springs(1)]
    simulation = simulate(LIQUID, device=device, force=Force(lambda *arrays: function[0](*arrays)))
    simulation.advance(5)
    energy, forces = simulation.energy().terms["custom"], simulation.forces()
    function[0] = springs(100)
    assert simulation.energy().terms["custom"] == pytest.approx(100 * energy)
    function[0] = springs(1)
    np.testing.assert_allclose(simulation.forces(), forces)


def test_a_recording_goes_on_past_the_stages_and_through_wrapped_positions(tmp_path, quadrel):
    simulation = simulate(LIQUID | OUTPUT | {"analysis": {"msd": {"every": 100}}})
    simulation.advance(100)
    with simulation.recording(tmp_path) as folder:
        simulation.set_temperature(3)
        simulation.advance(300)
        simulation.set_state(positions=simulation.positions() % simulation.box()[0, 0])
        simulation.advance(100)
    assert np.genfromtxt(folder / "msd.csv", delimiter=",", names=True)["msd"].max() < 2
    means = quadrel.json("report", folder)["stages"][0]["means"]
    assert means["temperature"]["mean"] == pytest.approx(3, abs=0.2)


def test_an_ase_calculator_drives_a_barostat_as_the_same_potential_built_in_does():
    crystal = ase.build.bulk("Ar", a=1.6, cubic=True).repeat(4)
    crystal.calc = LennardJones(rc=2.5)
    stage = LIQUID["stage"][0] | {"barostat": {"pressure": 1, "every": 2}}
    settings = LIQUID | {"system": {"temperature": 1}, "stage": [stage]}
    atoms = Atoms(crystal.positions, box=crystal.cell.array)
    ideal = settings | {"type": [{"name": "A", "mass": 1}], "forces": {}}
    built_in, custom = simulate(settings, atoms), simulate(ideal, atoms, force=calculator_force(crystal, "reduced"))
    built_in.advance(12), custom.advance(12)
    assert custom.thermo().volume != pytest.approx(crystal.get_volume())
    np.testing.assert_allclose(custom.positions(), built_in.positions(), atol=1e-9)
    assert custom.thermo().pressure == pytest.approx(built_in.thermo().pressure)


def test_what_a_force_cannot_do_is_refused():
    stage = LIQUID["stage"][0] | {"barostat": {"pressure": 1}}
    with pytest.raises(InputError, match="needs the virial of the custom force"):
        simulate(LIQUID | {"stage": [stage]}, force=Force(springs()))
    with pytest.raises(InputError, match="must return the energy alone"):
        simulate(LIQUID, force=Force(lambda positions, forces, box: (0, forces))).energy()
    with pytest.raises(ZeroDivisionError):
        simulate(LIQUID, force=Force(lambda *_: 1 / 0)).advance(1)


def test_control_c_within_a_force_leaves_a_checkpoint_and_the_same_bytes(tmp_path):
    function, calls = springs(), iter(range(10**6))

    def interrupted(*arrays):
        if next(calls) == 15:
            os.kill(os.getpid(), signal.SIGINT)
        return function(*arrays)

    with pytest.raises(KeyboardInterrupt):
        package.run(LIQUID | OUTPUT, force=Force(interrupted), out=tmp_path / "cut", device="cpu")
    for name in ("cut", "whole"):
        result = package.run(LIQUID | OUTPUT, force=Force(function), out=tmp_path / name, device="cpu")
        assert len(result.summary["legs"]) == (2 if name == "cut" else 1)
    assert (tmp_path / "cut/final.xyz").read_bytes() == (tmp_path / "whole/final.xyz").read_bytes()
