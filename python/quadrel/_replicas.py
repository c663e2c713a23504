"""Many copies of one system on one device."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from quadrel import _core
from quadrel._arrays import Reals, reals
from quadrel._input import GivenSystem, Settings, core_input


def _stacked(values: ArrayLike, name: str) -> Reals:
    array = reals(values, name)
    if array.ndim != 3 or array.shape[2] != 3 or array.size == 0:
        raise _core.InputError(f"{name} must have the shape (copies, atoms, 3), not {array.shape}")
    return array


class Replicas(_core.Replicas):
    """The replicas that "replicas" in the settings asks for, to step together and to look at. It writes no files.

    Arrays are replica x atom x 3. With exchange, a replica keeps its temperature and other settings, and the
    configurations move.
    """

    def __init__(
        self,
        settings: Settings,
        atoms: GivenSystem = None,
        *,
        device: str | None = None,
        precision: str | None = None,
        threads: int | None = None,
    ) -> None:
        with core_input(settings, atoms) as given:
            super().__init__(given, _core.Options(device, precision, threads))

    def positions(self) -> Reals:
        """A new array, not wrapped into the boxes."""
        return self._positions().reshape(len(self), -1, 3)

    def velocities(self) -> Reals:
        """A new array."""
        return self._velocities().reshape(len(self), -1, 3)

    def forces(self) -> Reals:
        """A new array."""
        return self._forces().reshape(len(self), -1, 3)

    def boxes(self) -> Reals:
        """Each replica's three vectors, as rows."""
        return np.array(self._boxes())

    def set_state(self, positions: ArrayLike | None = None, velocities: ArrayLike | None = None) -> None:
        """Replaces either or both. The next `advance` puts them on the constraints.

        Raises InputError, and changes nothing, if any replica could not start so.
        """
        self._set_state(self._checked(positions, "positions"), self._checked(velocities, "velocities"))

    def _checked(self, values: ArrayLike | None, name: str) -> Reals | None:
        array = None if values is None else _stacked(values, name)
        if array is not None and array.shape != (len(self), self.atoms, 3):
            raise _core.InputError(f"{name} must have the shape {(len(self), self.atoms, 3)}, not {array.shape}")
        return array


@dataclass(frozen=True)
class Conformations:
    """What `evaluate` gives."""

    energies: Reals
    """The potential energy of each. It is infinite for one with atoms on top of each other."""
    forces: Reals | None
    """Conformation x atom x 3, if they were asked for."""


def evaluate(
    settings: Settings,
    positions: ArrayLike,
    atoms: GivenSystem = None,
    *,
    forces: bool = False,
    device: str | None = None,
    precision: str | None = None,
    threads: int | None = None,
) -> Conformations:
    """The energies of any number of conformations of one system, conformation x atom x 3, in the system's own box.

    They are taken as they are, and not put on the constraints; only virtual sites are placed.
    """
    given_positions = _stacked(positions, "positions")
    with core_input(settings, atoms) as given:
        energies, rows = _core.evaluate(given, given_positions, forces, _core.Options(device, precision, threads))
    if len(energies) != len(given_positions):
        raise _core.InputError(f"each conformation has {given_positions.shape[1]} atoms, and the system has others")
    return Conformations(energies, rows.reshape(given_positions.shape) if forces else None)
