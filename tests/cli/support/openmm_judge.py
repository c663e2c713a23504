"""Small Systems built with OpenMM itself, and its Reference platform's answers for them."""

import numpy as np
import openmm
from openmm import unit

BOX = np.diag([3.0, 3.0, 3.0])


def make_system(atoms, *forces, box=BOX, mass=40):
    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*box)
    for _ in range(atoms):
        system.addParticle(mass)
    for force in forces:
        system.addForce(force)
    return system


def pair_force(charges, method=openmm.NonbondedForce.CutoffPeriodic):
    force = openmm.NonbondedForce()
    force.setNonbondedMethod(method)
    force.setCutoffDistance(0.9)
    force.setEwaldErrorTolerance(1e-6)
    force.setUseDispersionCorrection(False)
    for charge in charges:
        force.addParticle(charge, 0.3, 0)
    return force


def bond_force(*bonds, periodic=False):
    """A bond is two atoms, a length and a stiffness."""
    force = openmm.HarmonicBondForce()
    force.setUsesPeriodicBoundaryConditions(periodic)
    for bond in bonds:
        force.addBond(*bond)
    return force


def state_of(system, positions, velocities=None, box=None, **parameters):
    context = openmm.Context(system, openmm.VerletIntegrator(0.001), openmm.Platform.getPlatform("Reference"))
    context.setPositions(np.array(positions, dtype=float))
    if velocities is not None:
        context.setVelocities(np.array(velocities, dtype=float))
    if box is not None:
        context.setPeriodicBoxVectors(*box)
    for name, value in parameters.items():
        context.setParameter(name, value)
    return context.getState(positions=True, velocities=True, energy=True, forces=True, parameters=True)


def energy_of(state):
    return state.getPotentialEnergy().value_in_unit(unit.kilojoule_per_mole)


def forces_of(state):
    return state.getForces(asNumpy=True).value_in_unit(unit.kilojoule_per_mole / unit.nanometer)


def save(folder, system, state, settings=""):
    """Returns the words that name the run file."""
    (folder / "system.xml").write_text(openmm.XmlSerializer.serialize(system))
    (folder / "state.xml").write_text(openmm.XmlSerializer.serialize(state))
    files = 'file = "system.xml"\ncoordinates = "state.xml"'
    (folder / "run.toml").write_text(f'units = "md"\nseed = 1\nprecision = "double"\n[system]\n{files}\n{settings}')
    return ("run.toml",)
