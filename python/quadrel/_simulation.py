"""Stepping a system, and running one as the command does."""

import json
import operator
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from quadrel import _core
from quadrel._arrays import rows
from quadrel._force import Force
from quadrel._input import GivenSystem, Settings, box_vectors, core_input

Callback = Callable[["Simulation"], object]


class Simulation(_core.Simulation):
    """A system on a device, to step, to steer and to look at. It writes files only when asked to.

    Numbers are in the units of the settings, and atoms in the order of the input. Neither looking nor the way that
    steps are split over calls changes the trajectory. `device`, `precision` and `threads` override the settings.
    """

    def __init__(
        self,
        settings: Settings,
        atoms: GivenSystem = None,
        *,
        force: Force | None = None,
        device: str | None = None,
        precision: str | None = None,
        threads: int | None = None,
    ) -> None:
        with core_input(settings, atoms, force) as given:
            super().__init__(given, _core.Options(device, precision, threads))
        self._callbacks: list[tuple[Callback, int]] = []

    def advance(self, steps: int) -> None:
        """Takes steps as the stages say; the last stage goes on for as long as it is asked to.

        The first call, even for no steps, puts the atoms on their constraints and does the minimisations that come
        first. After Ctrl-C, or an exception from a callback, the simulation can go on from `step`.
        """
        target = self.step + operator.index(steps)
        while (due := self._next_callback()) is not None and due <= target:
            self._advance(due - self.step)
            for callback, every in list(self._callbacks):
                if due % every == 0:
                    callback(self)
        if self.step <= target or steps < 0:  # a callback may have taken steps of its own
            self._advance(target - self.step)

    def add_callback(self, callback: Callback, every: int) -> None:
        """Has `advance` call `callback(simulation)` after each step whose number is a multiple of `every`."""
        if operator.index(every) < 1:
            raise _core.InputError(f"every must be at least 1, not {every}")
        self._callbacks.append((callback, every))

    def remove_callback(self, callback: Callback) -> None:
        """Undoes `add_callback`."""
        self._callbacks = [entry for entry in self._callbacks if entry[0] != callback]

    def set_state(self, positions: ArrayLike | None = None, velocities: ArrayLike | None = None) -> None:
        """Replaces either or both, each N x 3. The next `advance` puts them on the constraints.

        Raises InputError, and changes nothing, if no run could start so.
        """
        self._set_state(
            None if positions is None else rows(positions, "positions"),
            None if velocities is None else rows(velocities, "velocities"),
        )

    def set_box(self, box: ArrayLike) -> None:
        """Stretches or shrinks the box along x, y and z, and the atoms with it, as a barostat does.

        `box` is three vectors as rows, three edges, or the edge of a cube. Raises InputError, and changes nothing, if
        it needs a shear.
        """
        self._set_box(box_vectors(box).tolist())

    @contextmanager
    def recording(self, out: str | os.PathLike[str], *, overwrite: bool = False) -> Iterator[Path]:
        """Within this context, `advance` writes what "output" and "analysis" ask for into the folder `out`.

        On leaving, the folder gets the last state and a summary, so that `quadrel.report` reads it. It has no
        checkpoint.
        """
        self._start_recording(out, overwrite)
        try:
            yield Path(out)
        except BaseException:
            with suppress(_core.RunError):  # a state that has blown up cannot be written
                self._stop_recording()
            raise
        self._stop_recording()

    def _next_callback(self) -> int | None:
        return min(((self.step // every + 1) * every for _, every in self._callbacks), default=None)


@dataclass(frozen=True)
class RunResult:
    """What `run` gives."""

    folder: Path
    summary: dict[str, Any]
    """As in summary.json. After the time limit it has only "finished", "steps" and "last_step"."""


def run(
    settings: Settings,
    atoms: GivenSystem = None,
    *,
    force: Force | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    time_limit: float | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    device: str | None = None,
    precision: str | None = None,
    threads: int | None = None,
) -> RunResult:
    """Runs every stage and writes the results into the folder `out`, as `quadrel run` does, resuming included.

    `on_progress(step, last_step)` is called a few times a second. After `time_limit` seconds, Ctrl-C or an exception
    from `on_progress`, the run writes a checkpoint before it returns or raises.

    `atoms` may be an OpenMM System, if the settings name its `coordinates`. For positions in an array, there is
    `quadrel.openmm.run`.
    """
    if out is None and isinstance(settings, Mapping):
        raise _core.InputError("settings that are in no file need `out`, the folder for the results")
    options = _core.Options(device, precision, threads)
    with core_input(settings, atoms, force) as given:
        folder, summary = _core.run(given, options, out or "", overwrite, time_limit, on_progress)
    return RunResult(folder, json.loads(summary))
