import numpy as np
import openmm
import pytest
import quadrel as package
from openmm import app, unit
from quadrel import InputError
from quadrel.openmm import from_system, run


@pytest.fixture(scope="module")
def water():
    field = app.ForceField("tip3p.xml")
    modeller = app.Modeller(app.Topology(), [])
    modeller.addSolvent(field, boxSize=[1.9, 2.0, 2.1] * unit.nanometer)
    return field, modeller.topology, modeller.positions


def without_tail(system):
    """OpenMM's counts pairs in another way: see docs/openmm.md."""
    next(force for force in system.getForces() if isinstance(force, openmm.NonbondedForce)).setUseDispersionCorrection(
        False
    )
    return system


def ask_openmm(system, positions, box=None):
    context = openmm.Context(system, openmm.VerletIntegrator(0.001), openmm.Platform.getPlatformByName("Reference"))
    context.setPositions(positions)
    context.setVelocitiesToTemperature(300, 1)
    if box is not None:
        context.setPeriodicBoxVectors(*box)
    return context.getState(getEnergy=True, getForces=True, getVelocities=True)


def assert_same(simulation, state):
    assert simulation.energy().total == pytest.approx(state.getPotentialEnergy()._value, rel=1e-7)
    np.testing.assert_allclose(simulation.forces(), state.getForces(asNumpy=True)._value, atol=1e-3)


@pytest.mark.parametrize("method", [app.NoCutoff, app.CutoffPeriodic])
@pytest.mark.parametrize("with_names", [False, True])
def test_it_has_the_forces_of_openmm(water, method, with_names):
    field, topology, positions = water
    system = without_tail(field.createSystem(topology, nonbondedMethod=method, nonbondedCutoff=0.9))
    simulation = from_system(
        system, positions, topology=topology if with_names else None, device="cpu", precision="double"
    )
    assert_same(simulation, ask_openmm(system, positions))


def test_a_state_in_other_units_with_a_box_of_its_own(water):
    field, topology, positions = water
    system = without_tail(field.createSystem(topology, nonbondedMethod=app.CutoffPeriodic, nonbondedCutoff=0.9))
    state = ask_openmm(system, positions, np.diag([2.2, 2.3, 2.4]))
    given = {"velocities": state.getVelocities(), "box": state.getPeriodicBoxVectors()}
    simulation = from_system(system, positions.in_units_of(unit.angstrom), **given, device="cpu", precision="double")
    assert_same(simulation, state)
    np.testing.assert_allclose(simulation.velocities(), state.getVelocities(asNumpy=True)._value, atol=1e-12)


def test_it_steps_with_the_names_of_the_topology(water):
    field, topology, positions = water
    system = field.createSystem(topology, nonbondedMethod=app.PME, nonbondedCutoff=0.9)
    settings = {"system": {"temperature": 300, "frozen": "resid 1"}, "stage": [{"steps": 5, "dt": 0.001}]}
    simulation = from_system(system, positions, settings, topology=topology, device="cpu")
    simulation.advance(5)
    assert list(np.flatnonzero(~simulation.velocities().any(axis=1))) == [0, 1, 2]


def test_a_force_that_is_missing_is_refused_by_name(water):
    field, topology, positions = water
    system = field.createSystem(topology)
    system.addForce(openmm.GayBerneForce())
    with pytest.raises(InputError, match="GayBerneForce"):
        from_system(system, positions, device="cpu")


def test_a_system_runs_and_is_extended(water, tmp_path):
    field, topology, positions = water
    system = without_tail(field.createSystem(topology, nonbondedMethod=app.CutoffPeriodic, nonbondedCutoff=0.9))
    options = {"topology": topology, "device": "cpu", "precision": "double"}
    for steps in 4, 6:
        settings = {"seed": 1, "stage": [{"steps": steps, "dt": 0.001}], "output": {"trajectory_every": 2}}
        summary = run(system, positions, settings, out=tmp_path, **options).summary
    assert [leg["last_step"] for leg in summary["legs"]] == [4, 6]
    assert "HOH" in (tmp_path / "trajectory.pdb").read_text()

    simulation = from_system(system, positions, settings, **options)
    simulation.advance(6)
    assert summary["energy"]["total"] == simulation.energy().total


def test_a_system_stands_for_the_atoms_if_the_settings_name_coordinates(water, tmp_path):
    field, topology, positions = water
    system = field.createSystem(topology)
    with (tmp_path / "water.pdb").open("w") as file:
        app.PDBFile.writeFile(topology, positions, file)
    settings = {"system": {"coordinates": tmp_path / "water.pdb"}, "stage": [{"steps": 2, "dt": 0.001}]}
    summary = package.run(settings, system, out=tmp_path / "out", device="cpu").summary
    assert (summary["atoms"], summary["steps"]) == (system.getNumParticles(), 2)
    with pytest.raises(InputError, match=r"quadrel\.openmm\.run"):
        package.run(system, positions, out=tmp_path / "out")
