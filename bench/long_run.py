"""What the checks that need a long run share: their options, the run, and the errors of its means."""

import argparse
import csv
import math
import statistics
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
BOLTZMANN = 0.00831446261815324  # kJ/mol/K
BLOCKS = 8

Columns = dict[str, list[float]]


def common_options(description: str | None, name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--program", type=Path, default=BUILD / "quadrel", help="default: build/quadrel")
    add("--device", default="auto")
    add("--precision", choices=["double", "mixed"], default="mixed")
    add("--seed", type=int, default=1)
    add("--out", type=Path, default=BUILD / name, help=f"for the run file and its results; default: build/{name}")
    return parser


def parse_arguments(description: str | None, name: str, picoseconds: float) -> argparse.Namespace:
    parser = common_options(description, name)
    parser.add_argument("--ps", type=float, default=picoseconds, help=f"the time to measure; default: {picoseconds}")
    return parser.parse_args()


def run(arguments: argparse.Namespace, run_file: str, first_step: int) -> Columns:
    """The columns of thermo.csv from `first_step` on. Exits if the run fails."""
    arguments.out.mkdir(parents=True, exist_ok=True)
    (arguments.out / "run.toml").write_text(f"seed = {arguments.seed}\n{run_file}")
    options = ["--device", arguments.device, "--precision", arguments.precision, "--overwrite"]
    if status := subprocess.run([arguments.program, "run", arguments.out / "run.toml", *options]).returncode:
        raise SystemExit(status)
    return read_columns(arguments.out / "run.out/thermo.csv", first_step)


def read_columns(path: Path, first_step: int = 0) -> Columns:
    with path.open() as file:
        rows = [row for row in csv.DictReader(file) if int(row.get("step", 0)) >= first_step]
    return {name: [float(row[name]) for row in rows] for name in rows[0]}


def with_error(statistic: Callable[[Sequence[float]], float], values: list[float]) -> tuple[float, float]:
    """A statistic of a correlated series, and its standard error from leaving out one block at a time."""
    size = len(values) // BLOCKS
    estimates = [statistic(values[: block * size] + values[(block + 1) * size :]) for block in range(BLOCKS)]
    return statistic(values), statistics.pstdev(estimates) * math.sqrt(BLOCKS - 1)
