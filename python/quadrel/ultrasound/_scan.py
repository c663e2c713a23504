"""All that stays the same from frame to frame."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from quadrel import _core
from quadrel._arrays import Reals, column, reals, rows

Point = tuple[float, float, float]


def _nothing() -> Reals:
    return np.empty(0)


def _point(given: ArrayLike, name: str) -> Point:
    if np.shape(given) != (3,):
        raise _core.InputError(f"{name} must be x, y and z, not {given!r}")
    x, y, z = reals(given, name).tolist()
    return x, y, z


class Probe:
    """The N x 3 positions of the elements, and the angles of their normals from +z towards +x if these are not 0."""

    def __init__(self, elements: ArrayLike, angles: ArrayLike = ()) -> None:
        self.elements = rows(elements, "elements")
        self.angles = column(angles, "angles")

    @classmethod
    def linear(cls, count: int, pitch: float) -> Self:
        """A linear or phased array, centred on the origin."""
        return cls(*_core.linear_probe(count, pitch))

    @classmethod
    def convex(cls, count: int, pitch: float, radius: float) -> Self:
        """An arc whose two ends lie at z = 0."""
        return cls(*_core.convex_probe(count, pitch, radius))

    @classmethod
    def matrix(cls, counts: tuple[int, int], pitches: tuple[float, float]) -> Self:
        """Rows along x and y, centred on the origin. y runs fastest."""
        return cls(*_core.matrix_probe(counts, pitches))


@dataclass(frozen=True, eq=False)
class Transmit:
    """When one wave reaches each point. Make it with a class method; `offset` is added to every arrival time."""

    kind: Literal["plane", "diverging", "focused", "table", "delays"]
    offset: float = 0
    angle: float = 0
    elevation: float = 0
    source: Point = (0, 0, 0)
    arrivals: Reals = field(default_factory=_nothing)
    firing_times: Reals = field(default_factory=_nothing)
    origin: Point | None = None
    aperture: float = 0

    @classmethod
    def plane(cls, angle: float = 0, elevation: float = 0, *, offset: float = 0) -> Self:
        """The angles are in radians, from +z towards +x and towards +y."""
        return cls("plane", offset, angle, elevation)

    @classmethod
    def diverging(cls, source: ArrayLike, *, offset: float = 0) -> Self:
        """From a point behind the array."""
        return cls("diverging", offset, source=_point(source, "source"))

    @classmethod
    def focused(
        cls, focus: ArrayLike, *, offset: float = 0, origin: ArrayLike | None = None, aperture: float = 0
    ) -> Self:
        """Through a point in the medium, which it passes at the time `offset`.

        `origin` and `aperture` are the middle and the width of the elements that fire. Left out, they are judged from
        the foci of all transmits.
        """
        middle = None if origin is None else _point(origin, "origin")
        return cls("focused", offset, source=_point(focus, "focus"), origin=middle, aperture=aperture)

    @classmethod
    def delays(cls, times: ArrayLike, *, offset: float = 0) -> Self:
        """The time at which each element fires, in seconds, or NaN if it is off. MUST's row of shape (1, N) will do."""
        given = reals(times, "delays")
        is_row = given.ndim == 2 and 1 in given.shape
        return cls("delays", offset, firing_times=column(given.ravel() if is_row else given, "delays"))

    @classmethod
    def table(cls, arrivals: ArrayLike, *, offset: float = 0) -> Self:
        """A time for each point, in the shape of the grid."""
        return cls("table", offset, arrivals=reals(arrivals, "arrivals"))


@dataclass(frozen=True, eq=False)
class Grid:
    """The points of an image. Make it with a class method."""

    kind: Literal["cartesian", "sector", "points"]
    shape: tuple[int, ...]
    axes: tuple[Reals, ...] = ()
    apex: Point = (0, 0, 0)
    points: Reals = field(default_factory=_nothing)

    @classmethod
    def cartesian(cls, *, x: ArrayLike, y: ArrayLike | None = None, z: ArrayLike) -> Self:
        """An image is indexed [x, z], or [x, y, z]."""
        axes = tuple(column(axis, name) for name, axis in zip("xyz", (x, y, z), strict=True) if axis is not None)
        return cls("cartesian", tuple(map(len, axes)), axes)

    @classmethod
    def sector(cls, *, angles: ArrayLike, ranges: ArrayLike, apex: ArrayLike = (0, 0, 0)) -> Self:
        """An image is indexed [angle, range]."""
        axes = column(angles, "angles"), column(ranges, "ranges")
        return cls("sector", tuple(map(len, axes)), axes, _point(apex, "apex"))

    @classmethod
    def at(cls, points: ArrayLike) -> Self:
        """Any points, with x, y and z along the last axis. An image has the other axes."""
        given = reals(points, "points")
        if given.shape[-1:] != (3,):
            raise _core.InputError(f"the last axis of the points must be x, y and z, and their shape is {given.shape}")
        return cls("points", given.shape[:-1], points=given)


@dataclass(frozen=True, eq=False)
class Scan:
    """How channel data were recorded, and the image to make of them. The images of the transmits are summed."""

    probe: Probe
    transmits: Sequence[Transmit]
    grid: Grid
    _: KW_ONLY
    sampling_frequency: float
    center_frequency: float | None = None
    """Of RF, or that IQ was mixed down by. IQ needs it."""
    start_time: float = 0
    """Of the first sample."""
    sound_speed: float = 1540
    f_number: float = 0
    """Depth over aperture; 0 takes every element."""
    taper: float = 0
    """The share of the aperture whose weights fall as a cosine: 0 is rectangular, 1 is Hann, and between is Tukey."""
    transmit_weights: Literal["beam", "none"] = "beam"
    """By default a focused beam counts only where it insonifies; "none" sums every transmit everywhere."""
    interpolation: Literal["nearest", "linear", "cubic"] = "linear"
    demodulate: bool = False
    """Turns RF into IQ first."""
    bandwidth: float | None = None
    """That demodulation keeps, as a share of the centre frequency."""
    iq_axis: bool = False
    """The data are real, and have I and Q along one more axis at the end."""

    def __post_init__(self) -> None:
        for transmit in self.transmits:
            if transmit.arrivals.ndim > 1 and transmit.arrivals.shape != self.grid.shape:
                raise _core.InputError(
                    f"a table of arrivals has the shape {transmit.arrivals.shape}, and the grid {self.grid.shape}"
                )
