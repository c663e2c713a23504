"""What a simulation is made from."""

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import tomli_w
from numpy.typing import ArrayLike

from quadrel import _core
from quadrel._arrays import Reals, column, reals, rows
from quadrel._force import Force, core_force

if TYPE_CHECKING:
    import openmm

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


GivenSystem: TypeAlias = "Atoms | openmm.System | None"
"""What a program gives beside the settings. An OpenMM System takes its positions from `coordinates` in [system]."""


@contextmanager
def core_input(settings: Settings, atoms: GivenSystem, force: Force | None = None) -> Iterator[_core.Input]:
    """It may name temporary files, which last as long as the context."""
    if _is_openmm_system(settings):
        raise _core.InputError(
            "the settings come first, and an OpenMM System is none; give it with its positions to "
            "quadrel.openmm.run or quadrel.openmm.from_system"
        )
    if not isinstance(settings, str | os.PathLike | Mapping):
        raise _core.InputError(f"settings must be a path or a dict, not a {_type_name(settings)}")
    if _is_openmm_system(atoms):
        with naming_openmm_system(settings, atoms) as whole, core_input(whole, None, force) as made:
            yield made
        return
    if atoms is not None and not isinstance(atoms, Atoms):
        raise _core.InputError(f"atoms must be quadrel.Atoms or an OpenMM System, not a {_type_name(atoms)}")

    given = None if atoms is None else _core_atoms(atoms)
    custom = None if force is None else core_force(force)
    if isinstance(settings, Mapping):
        yield _core.Input("settings", tomli_w.dumps(_plain(settings, "settings")), given, custom)
    else:
        yield _core.Input(settings, None, given, custom)


@contextmanager
def naming_openmm_system(settings: Settings, system: "openmm.System") -> Iterator[dict[str, Any]]:
    """A copy of the settings whose `file` is `system`, saved in a temporary folder of its own."""
    import openmm

    if not isinstance(settings, Mapping):
        raise _core.InputError("settings that go with an OpenMM System must be a dict")
    table = settings.get("system", {})
    if not isinstance(table, Mapping):
        raise _core.InputError(f"settings['system'] must be a dict, not a {_type_name(table)}")
    if "file" in table:
        raise _core.InputError("settings: [system] cannot have 'file', since the OpenMM System takes its place")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "system.xml")
        file.write_text(openmm.XmlSerializer.serialize(system), encoding="utf-8")
        yield {"units": "md", **settings, "system": {**table, "file": file}}


def _is_openmm_system(value: object) -> bool:
    """OpenMM is optional, and whoever has a System has imported it."""
    return "openmm" in sys.modules and isinstance(value, sys.modules["openmm"].System)


def _type_name(value: object) -> str:
    return f"{type(value).__module__}.{type(value).__name__}".removeprefix("builtins.")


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


def box_vectors(box: ArrayLike | None) -> Reals:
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
        box_vectors(atoms.box).tolist(),
        np.full(3, atoms.periodic, dtype=bool).tolist(),
    )
