"""Quadrel as a calculator of ASE, and ASE's calculators as forces. It needs `pip install quadrel[ase]`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import ase
import ase.units
import numpy as np
from ase.calculators.calculator import BaseCalculator
from ase.stress import full_3x3_to_voigt_6_stress

from quadrel._arrays import Reals
from quadrel._core import InputError
from quadrel._force import Force
from quadrel._input import Atoms
from quadrel._simulation import Simulation

# Quadrel's units of length, energy and pressure, in ASE's.
_UNITS = {"md": (ase.units.nm, ase.units.kJ / ase.units.mol, ase.units.bar), "reduced": (1.0, 1.0, 1.0)}
_SOURCES = {"file", "lattice", "pack", "water"}


def calculator_force(atoms: ase.Atoms, units: Literal["md", "reduced"] = "md") -> Force:
    """The force of `atoms.calc`, for a simulation of the same atoms in the same order.

    `units` are the simulation's; "reduced" stands for Å and eV. If the atoms are periodic and the calculator gives a
    stress, the force has a virial, and a barostat can be used.
    """
    calculator, frame = atoms.calc, atoms.copy()
    if calculator is None:
        raise InputError("the atoms have no calculator; set `atoms.calc`")
    frame.calc, frame.constraints = calculator, []
    length, energy, _ = _UNITS[units]
    has_stress = bool(frame.pbc.all()) and "stress" in calculator.implemented_properties

    def function(positions: Reals, forces: Reals, box: Reals) -> Any:
        if len(positions) != len(frame):
            raise InputError(f"the simulation has {len(positions)} atoms, and the calculator {len(frame)}")
        frame.positions, frame.cell = positions * length, box * length
        forces[:] = frame.get_forces() * (length / energy)
        potential = frame.get_potential_energy() / energy
        return (potential, -frame.get_stress(voigt=False) * frame.get_volume() / energy) if has_stress else potential

    return Force(function, virial=has_stress, conserves_momentum=True)


class Quadrel(BaseCalculator):
    """Energy, forces and stress under `settings`, a dict with the keys of a run file.

    If the settings name a system, such as a prmtop, ASE gives only its positions and cell. Otherwise ASE gives the
    atoms too, with their initial charges, and each element needs a type. Under `units = "reduced"`, the numbers in the
    settings are taken as Å and eV.
    """

    def __init__(
        self,
        settings: Mapping[str, Any],
        *,
        device: str | None = None,
        precision: str | None = "double",
        threads: int | None = None,
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.implemented_properties = ["energy", "free_energy", "forces", "stress"]
        self._settings = settings
        self._options: dict[str, Any] = {"device": device, "precision": precision, "threads": threads}
        self._simulation: Simulation | None = None

    def calculate(self, atoms: ase.Atoms, properties: Sequence[str], system_changes: Sequence[str]) -> None:
        """Called by ASE. New positions are cheap; any other change builds the system anew."""
        length, energy, pressure = _UNITS["md" if str(self._settings.get("units")).lower() == "md" else "reduced"]
        kept, self._simulation = self._simulation, None  # so that a failure leaves none for other atoms
        if kept is None or set(system_changes) - {"positions"}:
            kept = Simulation(self._settings, self._atoms_of(atoms, length), **self._options)
        kept.set_state(atoms.positions / length, np.zeros((len(atoms), 3)))
        self._simulation = kept

        self.results["energy"] = self.results["free_energy"] = kept.energy().total * energy
        self.results["forces"] = kept.forces() * (energy / length)
        if "stress" in properties and atoms.pbc.all():
            self.results["stress"] = full_3x3_to_voigt_6_stress(-kept.pressure_tensor() * pressure)

    def _atoms_of(self, atoms: ase.Atoms, length: float) -> Atoms:
        box = atoms.cell.complete().array / length if atoms.pbc.any() else None
        frame: dict[str, Any] = {"positions": atoms.positions / length, "box": box, "periodic": atoms.pbc}
        if _SOURCES & set(self._settings.get("system", ())):
            return Atoms(**frame)
        charges = atoms.get_initial_charges()
        return Atoms(**frame, species=list(atoms.symbols), masses=atoms.get_masses(), charges=charges)
