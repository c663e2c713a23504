"""A simulation or a run from OpenMM's objects. It needs `pip install quadrel[openmm]`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import openmm
import openmm.app
from openmm import unit

from quadrel import _simulation
from quadrel._arrays import Reals, rows
from quadrel._core import InputError
from quadrel._force import Force
from quadrel._input import Atoms, naming_openmm_system
from quadrel._simulation import RunResult, Simulation


def from_system(
    system: openmm.System,
    positions: Any,
    settings: Mapping[str, Any] | None = None,
    *,
    velocities: Any = None,
    box: Any = None,
    topology: openmm.app.Topology | None = None,
    force: Force | None = None,
    device: str | None = None,
    precision: str | None = None,
    threads: int | None = None,
) -> Simulation:
    """The forces, masses and constraints of `system`. A force that Quadrel lacks is refused by name.

    `settings` has the other keys of a run file, such as "stage". Arrays have OpenMM's units, or else are in nm and ps.
    The box is by default the system's. A topology gives the atoms names, for selections and messages.
    """
    with _settings_and_atoms(system, positions, settings or {}, velocities, box, topology) as given:
        return Simulation(*given, force=force, device=device, precision=precision, threads=threads)


def run(
    system: openmm.System,
    positions: Any,
    settings: Mapping[str, Any],
    *,
    velocities: Any = None,
    box: Any = None,
    topology: openmm.app.Topology | None = None,
    **options: Any,
) -> RunResult:
    """As `quadrel.run`, whose `options` it takes, for the system that `from_system` makes. It needs `out`."""
    with _settings_and_atoms(system, positions, settings, velocities, box, topology) as given:
        return _simulation.run(*given, **options)


@contextmanager
def _settings_and_atoms(
    system: openmm.System,
    positions: Any,
    settings: Mapping[str, Any],
    velocities: Any,
    box: Any,
    topology: openmm.app.Topology | None,
) -> Iterator[tuple[dict[str, Any], Atoms]]:
    """The settings name temporary files, which last as long as the context."""
    if box is None and system.usesPeriodicBoundaryConditions():
        box = [_numbers(vector) for vector in system.getDefaultPeriodicBoxVectors()]
    positions = rows(_numbers(positions), "positions")
    atoms = Atoms(
        positions,
        velocities=None if velocities is None else _numbers(velocities),
        box=None if box is None else _numbers(box),
    )

    with naming_openmm_system(settings, system) as whole:
        table = whole["system"]
        if "coordinates" in table:
            raise InputError("settings: [system] cannot have 'coordinates', since the positions take their place")
        if topology is not None:
            table["coordinates"] = table["file"].with_name("topology.pdb")
            with table["coordinates"].open("w", encoding="utf-8") as pdb:
                openmm.app.PDBFile.writeModel(topology, 0 * positions * unit.nanometer, pdb, keepIds=True)
        yield whole, atoms


def _numbers(values: Any) -> Reals:
    """In OpenMM's system of units, which is Quadrel's "md"."""
    if unit.is_quantity(values):
        values = values.value_in_unit_system(unit.md_unit_system)
    elif isinstance(values, list | tuple) and any(map(unit.is_quantity, values)):
        values = [_numbers(value) for value in values]
    return np.asarray(values)
