"""What users give, as arrays of the shapes that the C++ API takes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from quadrel._core import InputError

Reals = NDArray[np.float64]


def reals(values: ArrayLike, name: str) -> Reals:
    try:
        return np.asarray(values).astype(np.float64, order="C", casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from None


def column(values: ArrayLike, name: str) -> Reals:
    array = reals(values, name)
    if array.ndim != 1:
        raise InputError(f"{name} must have one axis, not the shape {array.shape}")
    return array


def rows(values: ArrayLike, name: str) -> Reals:
    array = reals(values, name)
    if array.ndim != 2 or array.shape[1] != 3 or len(array) == 0:
        raise InputError(f"{name} must have the shape (N, 3), with N at least 1, not {array.shape}")
    return array
