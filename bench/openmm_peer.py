"""OpenMM. The timing runs in whichever Python has OpenMM, with this file as its script."""

import gzip
import json
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import dhfr
import melt
from trial import Timing, Trial, TrialError


class Start(NamedTuple):
    system: Any
    positions: Any
    temperature: float
    dt: float


def time_openmm(precision: str, trial: Trial) -> Timing:
    python = trial.find("python3")
    try:
        trial.run(python, "-c", "import openmm")
    except TrialError as error:
        raise TrialError(f"{python} has no openmm") from error
    job = ("CUDA", {"Precision": precision}) if trial.on_gpu else ("CPU", {"Threads": str(trial.threads)})
    words = json.dumps([trial.case, *job])
    return Timing(**json.loads(trial.run(python, Path(__file__).resolve(), words, QUADREL_CASES=str(dhfr.folder()))))


def make_melt(cells: melt.Cells) -> Start:
    import openmm

    crystal = melt.ArgonCrystal(cells)
    pairs = openmm.NonbondedForce()
    pairs.setNonbondedMethod(openmm.NonbondedForce.CutoffPeriodic)
    pairs.setCutoffDistance(melt.CUTOFF * melt.SIGMA)
    pairs.setUseDispersionCorrection(False)
    system = openmm.System()
    system.addForce(pairs)
    a, b, c = crystal.box()
    system.setDefaultPeriodicBoxVectors((a, 0, 0), (0, b, 0), (0, 0, c))
    for _ in range(len(crystal)):
        pairs.addParticle(0, melt.SIGMA, melt.EPSILON)
        system.addParticle(melt.MASS)
    positions = list(crystal.positions())
    return Start(system, positions, melt.START_TEMPERATURE * melt.KELVINS, melt.TIME_STEP * melt.PICOSECONDS)


def remove_forces(system: Any, kind: type) -> None:
    for index in reversed(range(system.getNumForces())):
        if isinstance(system.getForce(index), kind):
            system.removeForce(index)


def read_protein(inputs: dhfr.Inputs) -> Start:
    import openmm.app

    with gzip.open(inputs.system, "rt") as xml, gzip.open(inputs.coordinates, "rt") as pdb:
        system = openmm.XmlSerializer.deserialize(xml.read())
        positions = openmm.app.PDBFile(pdb).getPositions()
    remove_forces(system, openmm.CMMotionRemover)  # the case turns it off
    return Start(system, positions, inputs.temperature, inputs.dt)


def us_per_step(context: Any, warm_up_steps: int) -> float:
    def seconds_for(steps: int) -> float:
        before = time.perf_counter()
        context.getIntegrator().step(steps)
        context.getState(getEnergy=True)  # waits for the device
        return time.perf_counter() - before

    seconds_for(warm_up_steps)
    return melt.median_us_per_step(seconds_for)


def time_here(case: str, platform: str, properties: dict[str, str]) -> Timing:
    import openmm

    start = make_melt(melt.CASES[case]) if case in melt.CASES else read_protein(dhfr.read_inputs(case))
    verlet = openmm.VerletIntegrator(start.dt)
    context = openmm.Context(start.system, verlet, openmm.Platform.getPlatformByName(platform), properties)
    context.setPositions(start.positions)
    context.applyConstraints(verlet.getConstraintTolerance())
    context.setVelocitiesToTemperature(start.temperature, 1)
    precision = properties.get("Precision", "mixed")  # the CPU platform has no other
    return Timing(f"OpenMM {openmm.__version__}", precision, platform, us_per_step(context, melt.WARM_UP_STEPS))


if __name__ == "__main__":
    print(json.dumps(asdict(time_here(*json.loads(sys.argv[1])))))
