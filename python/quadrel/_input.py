"""What a simulation is made from."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import tomli_w
from numpy.typing import ArrayLike

from quadrel import _core
from quadrel._arrays import Reals, column, reals, rows

Settings = str | os.PathLike[str] | Mapping[str, Any]
"""The path of a run file, or a dict with the same keys. A dict's paths start from the working folder."""


@dataclass(frozen=True, eq=False)
class Atoms:
    """Atoms as arrays, in the units of the settings.

    They are the system, unless the settings name one. They then take the place of its coordinates, and have nothing
    but positions, velocities and a box.
    """

    positions: ArrayLike
    """N x 3."""
    _: KW_ONLY
    velocities: ArrayLike | None = None
    box: ArrayLike | None = None
    """Three vectors as rows, three edges, or the edge of a cube."""
    periodic: bool | Sequence[bool] = True
    """Along each vector of the box."""
    species: ArrayLike | None = None
    """The name of each atom's type. By default they are all "A"."""
    masses: ArrayLike | None = None
    """This and the next two have a value for each atom, or one for all. They take the place of those of the types."""
    charges: ArrayLike | None = None
    diameters: ArrayLike | None = None


def core_input(settings: Settings, atoms: Atoms | None) -> _core.Input:
    given = None if atoms is None else _core_atoms(atoms)
    if isinstance(settings, Mapping):
        return _core.Input("settings", tomli_w.dumps(_plain(settings, "settings")), given)
    return _core.Input(settings, None, given)


def _plain(value: Any, name: str) -> Any:
    """In the types of TOML. A key whose value is None is left out."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item, f"{name}[{key!r}]") for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [_plain(item, f"{name}[{index}]") for index, item in enumerate(value)]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, str | int | float):
        return value
    raise _core.InputError(f"{name} must be a number, a text, a list or a dict, not a {type(value).__name__}")


def _box_vectors(box: ArrayLike | None) -> Reals:
    given = reals(0 if box is None else box, "box")
    if given.shape not in [(), (3,), (3, 3)]:
        raise _core.InputError(f"box must be 3 x 3, three edges or one, not of the shape {given.shape}")
    return given if given.ndim == 2 else np.diag(np.broadcast_to(given, 3))


def _core_atoms(atoms: Atoms) -> _core.Atoms:
    positions = rows(atoms.positions, "positions")

    def for_each_atom(values: ArrayLike) -> ArrayLike:
        return np.full(len(positions), values) if np.ndim(values) == 0 else values

    def numbers(values: ArrayLike | None, name: str) -> Reals:
        return np.empty(0) if values is None else column(for_each_atom(values), name)

    if np.shape(atoms.periodic) not in [(), (3,)]:
        raise _core.InputError(f"periodic must be one truth value or three, not {atoms.periodic!r}")
    names = np.asarray([] if atoms.species is None else for_each_atom(atoms.species), dtype=str)
    species, types = np.unique(names, return_inverse=True)
    return _core.Atoms(
        positions,
        np.empty(0) if atoms.velocities is None else rows(atoms.velocities, "velocities"),
        species.tolist(),
        types.astype(np.uint32),
        numbers(atoms.masses, "masses"),
        numbers(atoms.charges, "charges"),
        numbers(atoms.diameters, "diameters"),
        _box_vectors(atoms.box).tolist(),
        np.full(3, atoms.periodic, dtype=bool).tolist(),
    )
