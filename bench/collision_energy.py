#!/usr/bin/env python3
"""Runs the case collide64k with a shifted potential at constant energy, with steps of 0.005 and of 0.0005.

Exits with status 1 if the long steps drift by more than 2e-5 for each atom and unit of time, or if their pressure,
collision rate or g(r) is more than 1% from that of the short steps.
"""

import argparse
import math
import statistics
import sys

import long_run

MOST_DRIFT = 2e-5
MOST_DIFFERENCE = 0.01
MELTING_TIME = 10

RUN_FILE = """units = "reduced"
system = {{ lattice = {{ kind = "fcc", cells = {cells}, density = 0.8442 }}, temperature = 1.44 }}
forces = {{ cutoff = 2.5, shift = true }}
type = [{{ name = "A", mass = 1, sigma = 1, epsilon = 1, diameter = 1 }}]
stage = [{{ steps = {steps}, dt = {dt} }}]
output = {{ thermo_every = {every} }}
analysis = {{ start = {start}, rdf = {{ every = {every}, range = 3, bins = 300 }} }}
"""


def run_liquid(arguments: argparse.Namespace, dt: float, time: float) -> tuple[long_run.Columns, list[float]]:
    """The rows of thermo.csv once the crystal has melted, and g(r) beyond the cores."""
    start = round(MELTING_TIME / dt)
    run_file = RUN_FILE.format(cells=arguments.cells, steps=round(time / dt), dt=dt, every=round(0.1 / dt), start=start)
    rows = long_run.run(arguments, run_file, start)
    shells = long_run.read_columns(arguments.out / "run.out/rdf.csv")
    return rows, [g for r, g in zip(shells["r"], shells["g"], strict=True) if r > 1]


def collision_rate(rows: long_run.Columns) -> float:
    return (rows["collisions"][-1] - rows["collisions"][0]) / (rows["time"][-1] - rows["time"][0])


def main() -> int:
    parser = long_run.common_options(__doc__, "collision_energy")
    parser.add_argument("--cells", type=int, nargs=3, default=[20, 20, 40], help="of four atoms; default: 20 20 40")
    parser.add_argument("--short-time", type=float, default=60, help="to run the short steps for; default: 60")
    arguments = parser.parse_args()
    atoms = 4 * math.prod(arguments.cells)
    long_rows, long_g = run_liquid(arguments, 0.005, 500)
    short_rows, short_g = run_liquid(arguments, 0.0005, arguments.short_time)

    drift = statistics.linear_regression(long_rows["time"], long_rows["total"]).slope / atoms
    print(f"drift: {drift:+.2e} for each atom and unit of time")
    differences = [max((long / short - 1 for long, short in zip(long_g, short_g, strict=True)), key=abs)]
    print(f"g(r): {differences[0]:+.2%} in the worst shell")
    for name, long, short in [
        ("pressure", statistics.fmean(long_rows["pressure"]), statistics.fmean(short_rows["pressure"])),
        ("collisions of each atom", 2 * collision_rate(long_rows) / atoms, 2 * collision_rate(short_rows) / atoms),
    ]:
        differences.append(long / short - 1)
        print(f"{name}: {long:.4f} against {short:.4f}, {differences[-1]:+.2%}")
    return 0 if abs(drift) <= MOST_DRIFT and max(map(abs, differences)) <= MOST_DIFFERENCE else 1


if __name__ == "__main__":
    sys.exit(main())
