"""Replicas and the energies of many conformations, from Python."""

import numpy as np
import pytest
import quadrel

LIQUID = {
    "units": "reduced",
    "seed": 1,
    "precision": "double",
    "device": "cpu",
    "system": {"lattice": {"kind": "fcc", "cells": [3, 3, 3], "density": 0.7}, "temperature": 1.5},
    "forces": {"cutoff": 2},
    "type": [{"name": "A", "mass": 1, "sigma": 1, "epsilon": 1}],
    "stage": [{"dt": 0.005, "steps": 10, "thermostat": {"kind": "langevin", "temperature": 1.5, "friction": 1}}],
}


def test_arrays_go_by_replica_and_the_first_is_the_simulation_alone():
    replicas = quadrel.Replicas(LIQUID | {"replicas": {"count": 3}})
    alone = quadrel.Simulation(LIQUID)
    for each in (replicas, alone):
        each.advance(30)
    assert (len(replicas), replicas.atoms, replicas.step, replicas.boxes().shape) == (3, 108, 30, (3, 3, 3))
    for name in ("positions", "velocities", "forces"):
        assert getattr(replicas, name)()[0] == pytest.approx(getattr(alone, name)(), abs=1e-9)

    energies = [row.potential for row in replicas.thermo()]
    replicas.set_state(replicas.positions()[::-1])
    assert [row.potential for row in replicas.thermo()] == pytest.approx(energies[::-1])
    with pytest.raises(quadrel.InputError, match=r"shape \(3, 108, 3\)"):
        replicas.set_state(replicas.positions()[:2])


def test_exchanges_do_not_depend_on_how_the_steps_are_split():
    settings = LIQUID | {"replicas": {"temperatures": [1.5, 1.55, 1.6], "exchange_every": 5}}
    whole, pieces = quadrel.Replicas(settings), quadrel.Replicas(settings)
    whole.advance(60)
    for steps in (5, 0, 7, 3, 45):
        pieces.advance(steps)
    assert (whole.positions() == pieces.positions()).all() and whole.walkers() == pieces.walkers()
    assert min(whole.acceptance()) > 0


def test_many_conformations_have_the_energies_of_each_alone():
    alone = quadrel.Simulation(LIQUID)
    positions = alone.positions() + np.random.default_rng(1).normal(0, 0.05, (27, 108, 3))
    positions[4, 1] = positions[4, 0]
    found = quadrel.evaluate(LIQUID, positions, forces=True)
    assert found.energies[4] == np.inf
    for index in (0, 7, 26):
        alone.set_state(positions[index])
        assert found.energies[index] == pytest.approx(alone.energy().total)
        assert found.forces[index] == pytest.approx(alone.forces())
    with pytest.raises(quadrel.InputError, match="108 atoms"):
        quadrel.evaluate(LIQUID, positions[:, :101])
