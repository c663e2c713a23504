"""A bilayer of 128 two-tailed lipids of twelve beads in a solvent of single beads, built and run in OpenMM.

The beads are of Martini's size and strength, but have no charges. The pair force is switched off smoothly, so that a
barostat that weighs energies and one that weighs virials sample the same ensemble.
"""

import itertools
from pathlib import Path
from typing import Any

import numpy as np

LIPIDS_IN_LEAFLET = 64
TEMPERATURE = 323
DT = 0.02
SIGMA = 0.47
SPACING = 0.8  # of the lipids at the start
HEIGHT = 10.0

# In kJ/mol, between solvent, head, glycerol and tail.
EPSILONS = np.array([[4.5, 5.6, 4.0, 2.0], [5.6, 4.5, 4.0, 2.0], [4.0, 4.0, 4.0, 2.7], [2.0, 2.0, 2.7, 3.5]])

# A lipid's beads: the type, the shift across the plane, and the layer from the middle of the bilayer.
LIPID = [(1, 0, 6), (1, 0, 5), (2, 0, 4), (2, 1, 4), *((3, side, layer) for side in (0, 1) for layer in (3, 2, 1, 0))]
CHAINS = [(0, 1, 2, 4, 5, 6, 7), (3, 8, 9, 10, 11)]


def beads() -> tuple[list[int], list[tuple[float, float, float]]]:
    types, positions = [], []
    for leaflet, i, j in itertools.product((1, -1), range(8), range(8)):
        for kind, side, layer in LIPID:
            types.append(kind)
            height = HEIGHT / 2 + leaflet * (0.22 + 0.4 * layer)
            positions.append(((i + side / 2) * SPACING, (j + side / 2) * SPACING, height))
    for i, j, k in itertools.product(range(13), range(13), range(-4, 5)):
        types.append(0)
        positions.append((i * 8 * SPACING / 13, j * 8 * SPACING / 13, 0.48 * k))
    return types, positions


def make_system(openmm: Any, types: list[int], tension: float) -> Any:
    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*np.diag([8 * SPACING, 8 * SPACING, HEIGHT]))
    pairs = openmm.CustomNonbondedForce(f"4*depth(type1, type2)*(({SIGMA}/r)^12 - ({SIGMA}/r)^6)")
    pairs.addTabulatedFunction("depth", openmm.Discrete2DFunction(4, 4, EPSILONS.ravel()))
    pairs.addPerParticleParameter("type")
    pairs.setNonbondedMethod(pairs.CutoffPeriodic)
    pairs.setCutoffDistance(1.1)
    pairs.setUseSwitchingFunction(True)
    pairs.setSwitchingDistance(0.7)
    for kind in types:
        system.addParticle(72)
        pairs.addParticle([kind])

    bonds, angles = openmm.HarmonicBondForce(), openmm.HarmonicAngleForce()
    for first in range(0, 2 * LIPIDS_IN_LEAFLET * len(LIPID), len(LIPID)):
        for a, b in [(2, 3), *(pair for chain in CHAINS for pair in itertools.pairwise(chain))]:
            bonds.addBond(first + a, first + b, SIGMA, 1250)
            pairs.addExclusion(first + a, first + b)
        for chain in CHAINS:
            for a, b, c in zip(chain, chain[1:], chain[2:], strict=False):
                angles.addAngle(first + a, first + b, first + c, np.pi, 4)

    kind = openmm.MonteCarloMembraneBarostat
    barostat = kind(1, tension, TEMPERATURE, kind.XYIsotropic, kind.ZFree, 10)
    for force in (pairs, bonds, angles, barostat):
        system.addForce(force)
    return system


def write_start(folder: Path, tension: float) -> None:
    """Saves the System and the minimised State."""
    import openmm

    types, positions = beads()
    system = make_system(openmm, types, tension)
    context = openmm.Context(system, openmm.VerletIntegrator(DT))
    context.setPositions(positions)
    openmm.LocalEnergyMinimizer.minimize(context, 10, 200)
    (folder / "system.xml").write_text(openmm.XmlSerializer.serialize(system))
    (folder / "state.xml").write_text(openmm.XmlSerializer.serialize(context.getState(positions=True)))


def areas_in_openmm(folder: Path, steps: int, every: int) -> list[float]:
    """The area per lipid in nm^2, every so many steps from where Quadrel's run in `folder` has ended."""
    import openmm

    system = openmm.XmlSerializer.deserialize((folder / "system.xml").read_text())
    integrator = openmm.LangevinMiddleIntegrator(TEMPERATURE, 1, DT)
    context = openmm.Context(system, integrator)
    final = folder / "run.out/final.xyz"  # in angstroms
    lattice = final.read_text().split('Lattice="')[1].split('"')[0]
    context.setPeriodicBoxVectors(*np.array(lattice.split(), float).reshape(3, 3) / 10)
    context.setPositions(np.loadtxt(final, skiprows=2, usecols=(1, 2, 3)) / 10)
    context.setVelocitiesToTemperature(TEMPERATURE)
    areas = []
    for _ in range(steps // every):
        integrator.step(every)
        box = context.getState().getPeriodicBoxVectors(asNumpy=True).value_in_unit(openmm.unit.nanometer)
        areas.append(box[0, 0] * box[1, 1] / LIPIDS_IN_LEAFLET)
    return areas
