"""A force that a Python function computes."""

import importlib
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from quadrel import _core
from quadrel._arrays import Reals, reals

_NO_VIRIAL = [[0.0] * 3] * 3


@dataclass(frozen=True, eq=False)
class Force:
    """A force from a function, such as a machine-learned potential. It adds to the forces of the settings.

    `function(positions, forces, box)` is called in every step. It reads `positions`, writes into `forces`, which are
    zero when it is called, and returns the energy. Both arrays are N x 3 in float64, in the order of the input; the
    positions are not wrapped into the box. `box` is a NumPy array with the box's vectors as rows.
    """

    function: Callable[[Any, Any, Reals], Any]
    _: KW_ONLY
    arrays: Literal["numpy", "torch", "cupy"] = "numpy"
    """Whose arrays the function takes. On CUDA, those of PyTorch and CuPy stay on the GPU, and nothing is copied."""
    virial: bool = False
    """The function returns the energy and the 3 x 3 sum of r (x) f. A pressure and a barostat need that."""
    conserves_momentum: bool = False
    """The forces add up to zero, so that the centre of mass is no degree of freedom."""


def core_force(force: Force) -> _core.CustomForce:
    if not isinstance(force, Force):
        raise _core.InputError(f"force must be a quadrel.Force, not a {type(force).__name__}")
    if force.arrays not in ("numpy", "torch", "cupy"):
        raise _core.InputError(f'arrays must be "numpy", "torch" or "cupy", not {force.arrays!r}')

    def bind(device: str, atoms: int) -> tuple[Any, Any, Callable[[Reals], tuple[float, Any]]]:
        positions, forces = _zeros(force.arrays, device, atoms), _zeros(force.arrays, device, atoms)

        def compute(box: Reals) -> tuple[float, Any]:
            # PyTorch gets views of its own, so that autograd remembers nothing from one step to the next.
            views = (positions.detach(), forces.detach()) if force.arrays == "torch" else (positions, forces)
            views[1][...] = 0
            return _energy_and_virial(force.function(*views, box), force.virial)

        return positions, forces, compute

    return _core.CustomForce(bind, force.virial, force.conserves_momentum)


def _zeros(arrays: str, device: str, atoms: int) -> Any:
    library = importlib.import_module(arrays)
    is_cuda = device.startswith("cuda")
    if arrays == "torch":
        return library.zeros((atoms, 3), dtype=library.float64, device=device if is_cuda else "cpu")
    if arrays == "cupy" and is_cuda:
        with library.cuda.Device(int(device.removeprefix("cuda:"))):
            return library.zeros((atoms, 3))
    return library.zeros((atoms, 3))


def _energy_and_virial(returned: Any, has_virial: bool) -> tuple[float, Any]:
    wanted = "the energy and a 3 x 3 virial" if has_virial else "the energy alone, and write the forces into its array"
    try:
        energy, virial = returned if has_virial else (returned, _NO_VIRIAL)
        result = float(_on_host(energy)), _on_host(virial)
    except (TypeError, ValueError) as error:
        raise _core.InputError(f"the function of a force must return {wanted}: {error}") from None
    if has_virial and reals(result[1], "the virial").shape != (3, 3):
        raise _core.InputError(f"the virial must be 3 x 3, not of the shape {np.shape(result[1])}")
    return result


def _on_host(values: Any) -> Any:
    """The arrays of all three libraries have `tolist`."""
    return values.tolist() if hasattr(values, "tolist") else values
