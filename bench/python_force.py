#!/usr/bin/env python3
"""Ties the atoms of a liquid to their starting points, by a restraint and by the same force from a Python function.

It prints how far the two trajectories part, and the time of a step. Exits with status 1 if they part by more than
round-off. It needs the package quadrel, and takes a device's name and then any of numpy, torch and cupy.
"""

import importlib
import sys
import time
from typing import Any

import numpy as np
import quadrel

STIFFNESS = 30
COMPARED_STEPS = 200
LARGEST_GAP = 1e-8
LIQUID = {
    "units": "reduced",
    "seed": 1,
    "forces": {"cutoff": 2.5, "shift": True},
    "type": [{"name": "A", "mass": 1, "sigma": 1, "epsilon": 1}],
    "stage": [{"steps": COMPARED_STEPS, "dt": 0.005}],
}
SITES = 1.06 * np.indices((40, 40, 40)).reshape(3, -1).T
ATOMS = quadrel.Atoms(SITES, velocities=np.random.default_rng(1).normal(size=SITES.shape), box=1.06 * 40)


def springs(arrays: Any, device: str) -> quadrel.Force:
    """With PyTorch, the forces come from autograd, as a model's do."""
    library = importlib.import_module(arrays)
    homes = library.asarray(SITES, device=device) if arrays == "torch" else library.asarray(SITES)

    def function(positions: Any, forces: Any, _box: Any) -> Any:
        offsets = (positions.requires_grad_() if arrays == "torch" else positions) - homes
        energy = STIFFNESS / 2 * (offsets**2).sum()
        forces -= library.autograd.grad(energy, positions)[0] if arrays == "torch" else STIFFNESS * offsets
        return energy

    return quadrel.Force(function, arrays=arrays)


def positions_and_pace(simulation: quadrel.Simulation) -> tuple[Any, float]:
    """The positions after the compared steps, and the µs that each later step takes."""
    simulation.advance(COMPARED_STEPS)
    positions, start = simulation.positions(), time.perf_counter()
    while time.perf_counter() < start + 1:
        simulation.advance(COMPARED_STEPS)
    return positions, 1e6 * (time.perf_counter() - start) / (simulation.step - COMPARED_STEPS)


def main() -> int:
    device, *libraries = sys.argv[1:]
    tied = LIQUID | {"restraint": [{"atoms": "all", "stiffness": STIFFNESS}]}
    expected, pace = positions_and_pace(quadrel.Simulation(tied, ATOMS, device=device, precision="double"))
    print(f"built in: {pace:.1f} µs per step")
    gaps = []
    for arrays in libraries:
        simulation = quadrel.Simulation(LIQUID, ATOMS, force=springs(arrays, device), device=device, precision="double")
        positions, pace = positions_and_pace(simulation)
        gaps.append(np.abs(positions - expected).max())
        print(f"{arrays}: {pace:.1f} µs per step; after {COMPARED_STEPS} steps, positions differ by {gaps[-1]:.1e}")
    return int(max(gaps) > LARGEST_GAP)


if __name__ == "__main__":
    sys.exit(main())
