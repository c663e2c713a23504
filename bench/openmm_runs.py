"""The last stage of a run file in OpenMM, with no output. A run file that OpenMM cannot match is refused."""

import gzip
import tempfile
import tomllib
from pathlib import Path
from typing import Any

import openmm
import openmm_peer
from openmm import app, unit
from trial import TrialError

Table = dict[str, Any]

CONSTRAINTS = {"h-bonds": app.HBonds, "all-bonds": app.AllBonds}
MINIMIZED_FORCE = 100  # kJ/mol/nm; OpenMM's bound is on the RMS force, not on the largest
BAROSTAT_EVERY = 100  # Quadrel's default


def allow_only(table: Table, *keys: str) -> None:
    if others := sorted(table.keys() - set(keys)):
        raise TrialError(f"no counterpart of `{others[0]}` is set up")


def read_system_xml(file: Path, coordinates: Path, settings: Table) -> tuple[Any, Any, Any]:
    allow_only(settings["system"], "file", "coordinates", "temperature", "hydrogen_mass")
    allow_only(settings.get("forces", {}))
    pdb = app.PDBFile(str(coordinates))
    return openmm.XmlSerializer.deserialize(file.read_text()), pdb.topology, pdb.positions


def read_amber(file: Path, coordinates: Path, settings: Table) -> tuple[Any, Any, Any]:
    allow_only(settings["system"], "file", "coordinates", "temperature", "hydrogen_mass", "constraints")
    forces = settings.get("forces", {})
    allow_only(forces, "cutoff", "coulomb", "tail_correction")
    if forces and forces.get("coulomb") != "pme":
        raise TrialError("a prmtop is set up only with PME, or with no cutoff")
    if (constraints := CONSTRAINTS.get(settings["system"].get("constraints"))) is None:
        raise TrialError("a prmtop is set up only with constraints")
    restart = app.AmberInpcrdFile(str(coordinates))
    prmtop = app.AmberPrmtopFile(str(file), periodicBoxVectors=restart.boxVectors)
    pairs = {"nonbondedMethod": app.PME, "nonbondedCutoff": forces["cutoff"]} if forces else {}
    system = prmtop.createSystem(constraints=constraints, removeCMMotion=False, **pairs)
    for force in system.getForces():
        if isinstance(force, openmm.NonbondedForce):
            force.setUseDispersionCorrection(forces.get("tail_correction", False))
    return system, prmtop.topology, restart.positions


READERS = {".xml": read_system_xml, ".prmtop": read_amber, ".parm7": read_amber}


def read_inputs(folder: Path, settings: Table) -> tuple[Any, Any, Any]:
    """The System, its topology and its positions."""
    names = [settings["system"].get(key, "") for key in ("file", "coordinates")]
    reader = READERS.get(Path(names[0].removesuffix(".gz")).suffix)
    if reader is None or not names[1]:
        raise TrialError("the input is not a System or a prmtop, with its coordinates")
    with tempfile.TemporaryDirectory() as scratch:
        file, coordinates = (unpacked(folder / name, Path(scratch)) for name in names)
        return reader(file, coordinates, settings)


def unpacked(path: Path, scratch: Path) -> Path:
    if path.suffix != ".gz":
        return path
    (scratch / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return scratch / path.stem


def set_hydrogen_mass(system: Any, topology: Any, mass: float) -> None:
    for bond in topology.bonds():
        for hydrogen, partner in ((bond.atom1, bond.atom2), (bond.atom2, bond.atom1)):
            if hydrogen.element is app.element.hydrogen and hydrogen.residue.name != "HOH":
                gain = mass * unit.dalton - system.getParticleMass(hydrogen.index)
                system.setParticleMass(hydrogen.index, mass)
                system.setParticleMass(partner.index, system.getParticleMass(partner.index) - gain)


def set_up_stage(system: Any, stage: Table) -> Any:
    """Gives the System the stage's barostat and removal of drift, and returns the stage's integrator."""
    allow_only(stage, "name", "steps", "dt", "thermostat", "barostat", "remove_drift_every", "output")
    if "remove_drift_every" in stage:
        openmm_peer.remove_forces(system, openmm.CMMotionRemover)
        if stage["remove_drift_every"]:
            system.addForce(openmm.CMMotionRemover(stage["remove_drift_every"]))
    if "barostat" in stage:
        openmm_peer.remove_forces(system, openmm.MonteCarloBarostat)
    if not (thermostat := stage.get("thermostat")):
        return openmm.VerletIntegrator(stage["dt"])
    if thermostat["kind"] != "langevin":
        raise TrialError(f"it has no thermostat like `{thermostat['kind']}`")
    allow_only(thermostat, "kind", "temperature", "friction")
    if barostat := stage.get("barostat"):
        allow_only(barostat, "pressure", "every")
        every = barostat.get("every", BAROSTAT_EVERY)
        system.addForce(openmm.MonteCarloBarostat(barostat["pressure"], thermostat["temperature"], every))
    return openmm.LangevinMiddleIntegrator(thermostat["temperature"], thermostat["friction"], stage["dt"])


def start(run_file: Path, platform: str, properties: dict[str, str]) -> Any:
    """A Context that is ready for the first step."""
    settings = tomllib.loads(run_file.read_text())
    allow_only(settings, "units", "seed", "device", "precision", "threads", "system", "forces", "stage", "output")
    system, topology, positions = read_inputs(run_file.parent, settings)
    if "hydrogen_mass" in settings["system"]:
        set_hydrogen_mass(system, topology, settings["system"]["hydrogen_mass"])
    integrator = set_up_stage(system, settings["stage"][-1])
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName(platform), properties)
    context.setPositions(positions)
    context.applyConstraints(integrator.getConstraintTolerance())
    if any("minimize" in stage for stage in settings["stage"]):
        openmm.LocalEnergyMinimizer.minimize(context, MINIMIZED_FORCE)
    context.setVelocitiesToTemperature(settings["system"].get("temperature", 0), 1)
    return context


def us_per_step(run_file: Path, device: str, precision: str, threads: int, settling_steps: int) -> float:
    """On the hardware that Quadrel calls `device`."""
    back_end, _, number = device.partition(":")
    platforms = {
        "cpu": ("CPU", {"Threads": str(threads)}),
        "cuda": ("CUDA", {"Precision": precision, "DeviceIndex": number}),
    }
    if back_end not in platforms:
        raise TrialError("it is timed only beside the devices cpu and cuda")
    try:
        return openmm_peer.us_per_step(start(run_file, *platforms[back_end]), settling_steps)
    except openmm.OpenMMException as error:
        raise TrialError(str(error)) from error
