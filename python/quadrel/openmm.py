"""A simulation from OpenMM's objects. It needs `pip install quadrel[openmm]`."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import openmm
import openmm.app
from openmm import unit

from quadrel._arrays import Reals, rows
from quadrel._core import InputError
from quadrel._input import Atoms
from quadrel._simulation import Simulation


def from_system(
    system: openmm.System,
    positions: Any,
    settings: Mapping[str, Any] | None = None,
    *,
    velocities: Any = None,
    box: Any = None,
    topology: openmm.app.Topology | None = None,
    device: str | None = None,
    precision: str | None = None,
    threads: int | None = None,
) -> Simulation:
    """The forces, masses and constraints of `system`. A force that Quadrel lacks is refused by name.

    `settings` has the other keys of a run file, such as "stage". Arrays have OpenMM's units, or else are in nm and ps.
    The box is by default the system's. A topology gives the atoms names, for selections and messages.
    """
    settings = {"units": "md", **(settings or {})}
    if taken := {"file", "coordinates"} & set(settings.get("system", ())):
        raise InputError(f"settings: [system] cannot have {min(taken)!r}, since the OpenMM System takes its place")
    if box is None and system.usesPeriodicBoundaryConditions():
        box = [_numbers(vector) for vector in system.getDefaultPeriodicBoxVectors()]
    positions = rows(_numbers(positions), "positions")
    atoms = Atoms(
        positions,
        velocities=None if velocities is None else _numbers(velocities),
        box=None if box is None else _numbers(box),
    )

    with tempfile.TemporaryDirectory() as folder:
        files = {"file": Path(folder, "system.xml")}
        files["file"].write_text(openmm.XmlSerializer.serialize(system), encoding="utf-8")
        if topology is not None:
            files["coordinates"] = Path(folder, "topology.pdb")
            with files["coordinates"].open("w", encoding="utf-8") as pdb:
                openmm.app.PDBFile.writeModel(topology, 0 * positions * unit.nanometer, pdb, keepIds=True)
        settings["system"] = {**settings.get("system", {}), **files}
        return Simulation(settings, atoms, device=device, precision=precision, threads=threads)


def _numbers(values: Any) -> Reals:
    """In OpenMM's system of units, which is Quadrel's "md"."""
    if unit.is_quantity(values):
        values = values.value_in_unit_system(unit.md_unit_system)
    elif isinstance(values, list | tuple) and any(map(unit.is_quantity, values)):
        values = [_numbers(value) for value in values]
    return np.asarray(values)
