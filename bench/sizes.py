#!/usr/bin/env python3
"""Times the Lennard-Jones melt from 1,000 to 16 million atoms, and plots the time of a step against the size."""

import argparse
import json
import math
import subprocess
import tempfile
from pathlib import Path

import long_run
import melt
from matplotlib.figure import Figure

SIZES: list[melt.Cells] = sorted(
    [(6, 6, 7), *((n, n, n) for n in (10, 16, 40, 100)), *melt.CASES.values()], key=math.prod
)
PRECISIONS = ["double", "mixed"]

RUN_FILE = """units = "reduced"
seed = 1
system.lattice = {{ kind = "fcc", cells = {cells}, density = {melt.DENSITY} }}
system.temperature = {melt.START_TEMPERATURE}
forces = {{ cutoff = {melt.CUTOFF} }}
type = [{{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }}]
stage = [{{ steps = 1, dt = {melt.TIME_STEP} }}]
"""


def atoms_in(cells: melt.Cells) -> int:
    return 4 * math.prod(cells)


def us_per_step(arguments: argparse.Namespace, cells: melt.Cells, precision: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        run_file = Path(folder) / "melt.toml"
        run_file.write_text(RUN_FILE.format(cells=list(cells), melt=melt))
        options = ["--device", arguments.device, "--precision", precision, "--json"]
        answer = subprocess.check_output([arguments.program, "bench", run_file, *options], stderr=subprocess.DEVNULL)
    microseconds = float(json.loads(answer)["us_per_step"])
    print(f"{atoms_in(cells):>12,} atoms, {precision}: {microseconds:,.1f} us per step", flush=True)
    return microseconds


def plot(atoms: list[int], times: dict[str, list[float]], path: Path) -> None:
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel="atoms", ylabel="µs per step")
    for precision, microseconds in times.items():
        axes.loglog(atoms, microseconds, marker="o", label=precision)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="default: cuda")
    parser.add_argument("--most-atoms", type=int, default=atoms_in(SIZES[-1]), help="leave out larger systems")
    parser.add_argument("--out", type=Path, default=long_run.BUILD / "sizes.png", help="default: build/sizes.png")
    parser.add_argument("--program", type=Path, default=long_run.BUILD / "quadrel", help="default: build/quadrel")
    arguments = parser.parse_args()
    sizes = [cells for cells in SIZES if atoms_in(cells) <= arguments.most_atoms]
    times = {precision: [us_per_step(arguments, cells, precision) for cells in sizes] for precision in PRECISIONS}
    plot([atoms_in(cells) for cells in sizes], times, arguments.out)


if __name__ == "__main__":
    main()
