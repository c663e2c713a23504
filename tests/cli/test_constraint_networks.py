"""Constraints of any shape keep their lengths, the energy, and the ensemble."""

import itertools

import numpy as np
import openmm_judge
import pytest
from quadrel.openmm import from_system

CORNERS = 0.109 / np.sqrt(3) * np.array([[0, 0, 0], [1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
BAR = 16.605390671738466  # in a kJ/mol/nm^3
BOLTZMANN = 0.00831446261815324


def rigid_methanes(epsilon):
    """Each has all ten distances constrained, of which one is redundant."""
    pairs = openmm_judge.pair_force([])
    pairs.setUseSwitchingFunction(True), pairs.setSwitchingDistance(0.7)
    system = openmm_judge.make_system(0, pairs, box=2 * np.eye(3))
    for _ in range(64):
        atoms = [system.addParticle(mass) for mass in (12, 1, 1, 1, 1)]
        for sigma in (0.35, 0.2, 0.2, 0.2, 0.2):
            pairs.addParticle(0, sigma, epsilon)
        for a, b in itertools.combinations(range(5), 2):
            system.addConstraint(atoms[a], atoms[b], round(np.linalg.norm(CORNERS[a] - CORNERS[b]), 7))
            pairs.addException(atoms[a], atoms[b], 0, 1, 0)
    centres = 0.5 * np.indices((4, 4, 4)).reshape(3, -1).T
    return system, (centres[:, None] + CORNERS).reshape(-1, 3)


def simulate(epsilon, **stage):
    settings = {"seed": 1, "system": {"temperature": 300}, "stage": [{"steps": 1, "dt": 0.002} | stage]}
    return from_system(*rigid_methanes(epsilon), settings, device="cpu", precision="double", threads=1)


def test_rigid_bodies_keep_their_shape_and_their_energy():
    simulation = simulate(0.2)
    simulation.advance(0)
    before = simulation.thermo()
    assert before.kinetic == pytest.approx((6 * 64 - 3) / 2 * BOLTZMANN * 300, rel=1e-4)
    simulation.advance(1000)
    assert simulation.thermo().total == pytest.approx(before.total, abs=2e-3 * before.kinetic)
    atoms = simulation.positions().reshape(-1, 5, 3)
    np.testing.assert_allclose(np.linalg.norm(atoms[:, 1:] - atoms[:, :1], axis=2), 0.109, rtol=1e-8)


def test_a_gas_of_rigid_bodies_has_the_volume_and_the_pressure_of_an_ideal_one():
    bath = {"kind": "langevin", "temperature": 300, "friction": 20}
    simulation = simulate(0, thermostat=bath, barostat={"pressure": 100, "every": 1})
    rows = []
    simulation.advance(500)
    simulation.add_callback(lambda now: rows.append(now.thermo()), every=10)
    simulation.advance(6000)
    assert np.mean([row.volume for row in rows]) == pytest.approx(65 * BOLTZMANN * 300 * BAR / 100, rel=0.05)
    assert np.mean([row.pressure for row in rows]) == pytest.approx(100, rel=0.05)
    assert np.mean([row.temperature for row in rows]) == pytest.approx(300, rel=0.02)
