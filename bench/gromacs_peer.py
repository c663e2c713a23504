"""GROMACS, at the best of a few list intervals. Its default buffer lets it miss a few pairs."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

import dhfr
import melt
from gromacs_protein import Protein, Sections
from trial import Timing, Trial, TrialError, extract

CPU_LIST_INTERVALS = (20, 40)
GPU_LIST_INTERVALS = (50, 100)
LIQUID_TEMPERATURE = 0.72  # where the melt settles

WARM_UP_SETTINGS = {"nsteps": melt.WARM_UP_STEPS, "gen-vel": "yes", "gen-seed": 1}
# GROMACS prunes its lists only under a thermostat. This one is far too weak to act, so energy is conserved.
TIMED_SETTINGS = {
    "continuation": "yes",
    "tcoupl": "v-rescale",
    "tc-grps": "System",
    "tau-t": 1e9,
    **dict.fromkeys(("nsttcouple", "nstcalcenergy", "nstcomm"), 100_000),
    **dict.fromkeys(("nstenergy", "nstlog"), 0),
}


@dataclass(frozen=True)
class Start:
    topology: Sections
    positions: Iterable[list[float]]
    box: list[float]
    settings: dict[str, object]
    first_temperature: float
    later_temperature: float


def make_melt(cells: melt.Cells) -> Start:
    crystal = melt.ArgonCrystal(cells)
    topology = [
        ("defaults", ["1 2"]),
        ("atomtypes", [f"Ar 18 {melt.MASS} 0 A {melt.SIGMA} {melt.EPSILON}"]),
        ("moleculetype", ["Ar 0"]),
        ("atoms", ["1 Ar 1 X X 1 0"]),
        ("system", ["melt"]),
        ("molecules", [f"Ar {len(crystal)}"]),
    ]
    cutoff = melt.CUTOFF * melt.SIGMA
    settings = {"dt": melt.TIME_STEP * melt.PICOSECONDS, "rvdw": cutoff, "rcoulomb": cutoff, "vdw-modifier": "none"}
    temperatures = melt.START_TEMPERATURE * melt.KELVINS, LIQUID_TEMPERATURE * melt.KELVINS
    return Start(topology, crystal.positions(), crystal.box(), settings, *temperatures)


def read_protein(inputs: dhfr.Inputs) -> Start:
    protein = Protein(inputs)
    settings = {"dt": inputs.dt, **protein.pair_settings()}
    return Start(
        protein.sections(), protein.positions(), protein.box(), settings, inputs.temperature, inputs.temperature
    )


def write_system(trial: Trial, start: Start) -> None:
    with (trial.folder / "topol.top").open("w") as top:
        for name, lines in start.topology:
            print(f"[ {name} ]", *lines, sep="\n", file=top)
    atoms = [f"{1:5}{'X':5}{'X':>5}{1:5}{x:11.6f}{y:11.6f}{z:11.6f}" for x, y, z in start.positions]
    with (trial.folder / "start.gro").open("w") as gro:
        print(trial.case, len(atoms), *atoms, sep="\n", file=gro)
        print(*start.box, file=gro)


def time_gromacs(trial: Trial) -> Timing:
    gmx = [trial.find("gmx"), "-quiet", "-nobackup"]
    build = trial.run(*gmx, "--version")
    if trial.on_gpu and extract(r"^GPU support:(.*)", build) == "disabled":
        raise TrialError(f"{gmx[0]} was built without GPU support")
    where = ["-ntmpi", 1, "-ntomp", trial.threads, "-pin", "on", "-nb", "gpu" if trial.on_gpu else "cpu"]
    environment = {"OMP_NUM_THREADS": str(trial.threads), "GMX_CUDA_GRAPH": "1"}
    start = make_melt(trial.cells) if trial.case in melt.CASES else read_protein(dhfr.read_inputs(trial.case))

    def prepare(name: str, settings: dict[str, object], coordinates: str) -> None:
        lines = (f"{key} = {value}\n" for key, value in (start.settings | settings).items())
        (trial.folder / f"{name}.mdp").write_text("".join(lines))
        # It warns of the weak thermostat, and of a net charge.
        trial.run(*gmx, "grompp", "-f", f"{name}.mdp", "-c", coordinates, "-o", f"{name}.tpr", "-maxwarn", 2)

    def seconds_for(list_interval: int, steps: int) -> float:
        """Runs twice the steps, and times the second half."""
        timed = ["-nstlist", list_interval, "-nsteps", 2 * steps, "-resetstep", steps, "-noconfout"]
        # Its tuning of PME would still be under way when the clock is reset.
        update = ["-update", "gpu", "-notunepme"] if trial.on_gpu else []
        trial.run(*gmx, "mdrun", "-deffnm", "timed", *where, *update, *timed, **environment)
        return float(extract(r"^\s+Time:\s+\S+\s+(\S+)", (trial.folder / "timed.log").read_text()))

    write_system(trial, start)
    prepare("warm", WARM_UP_SETTINGS | {"gen-temp": start.first_temperature}, "start.gro")
    trial.run(*gmx, "mdrun", "-deffnm", "warm", *where, **environment)
    prepare("timed", TIMED_SETTINGS | {"ref-t": start.later_temperature}, "warm.gro")
    us_per_step, interval = min(
        (melt.median_us_per_step(functools.partial(seconds_for, interval)), interval)
        for interval in (GPU_LIST_INTERVALS if trial.on_gpu else CPU_LIST_INTERVALS)
    )
    version = extract(r"^GROMACS version:\s+([\d.]+)", build)
    return Timing(f"GROMACS {version}", extract(r"^Precision:(.*)", build), f"nstlist {interval}", us_per_step)
