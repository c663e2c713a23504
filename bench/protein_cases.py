"""The run files of the benchmarks with biomolecules. Their paths are those in a folder of cases."""

import posixpath
from dataclasses import dataclass

import dhfr

LANGEVIN = 'thermostat = { kind = "langevin", temperature = 300, friction = 1.0 }'
RESCALE = 'thermostat = { kind = "rescale", temperature = 300, time = 0.1 }'
BAROSTAT = "barostat = { pressure = 1.0 }"
KEEP_DRIFT = "remove_drift_every = 0"
H_BONDS = 'constraints = "h-bonds"'
MINIMIZE = "[[stage]]\nminimize = { max_force = 1000.0 }"
PME = '[forces]\ncutoff = 0.9\ncoulomb = "pme"\ntail_correction = true'
OUTPUT = "[output]\nthermo_every = 1000\ntrajectory_every = 5000"


@dataclass(frozen=True)
class Inputs:
    folder: str
    file: str
    coordinates: str


DHFR = Inputs("md/dhfr", "system.xml.gz", "5dfr_solv-cube_equil.pdb.gz")
DHFR_RF = Inputs("md/dhfr-rf", "system.xml.gz", "5dfr_solv-cube_equil.pdb.gz")
APOA1 = Inputs("md/apoa1", "system.xml.gz", "apoa1.pdb.gz")
TRIALANINE = Inputs("md/trialanine", "system.xml.gz", "ala3_solv.pdb.gz")
DIPEPTIDE = Inputs("md/dipeptide", "alanine-dipeptide-explicit.prmtop", "alanine-dipeptide-explicit.inpcrd")
DNA = Inputs("md/dna", "DNA_mbondi3.prmtop", "DNA_mbondi3.inpcrd")


@dataclass(frozen=True)
class Case:
    path: str
    inputs: Inputs
    dt: float
    stage: tuple[str, ...]  # more keys of the stage that is timed
    system: tuple[str, ...] = ()  # more keys of [system]
    tables: tuple[str, ...] = ()  # what comes between the two

    def run_file(self) -> str:
        folder = posixpath.relpath(self.inputs.folder, posixpath.dirname(self.path))
        files = [f'file = "{folder}/{self.inputs.file}"', f'coordinates = "{folder}/{self.inputs.coordinates}"']
        system = "\n".join(["[system]", *files, "temperature = 300", *self.system])
        stage = "\n".join(["[[stage]]", "steps = 10000", f"dt = {self.dt}", *self.stage])
        return "\n\n".join(['units = "md"\nseed = 1', system, *self.tables, stage]) + "\n"


def bare_steps(name: str, inputs: Inputs, *system: str) -> tuple[str, Case]:
    """A case of `quadrel bench`: constant energy, and no output."""
    return name, Case(dhfr.RUN_FILES[name], inputs, 0.002, (KEEP_DRIFT,), system)


def whole_run(
    name: str, inputs: Inputs, dt: float, *stage: str, system: tuple[str, ...] = (), tables: tuple[str, ...] = ()
) -> tuple[str, Case]:
    """A case of whole_runs.py: a thermostat, and rows and frames."""
    return name, Case(f"bench/{name}.toml", inputs, dt, stage, system, (OUTPUT, *tables))


NPT = (LANGEVIN, BAROSTAT)
CASES = dict(
    [
        bare_steps("dhfr", DHFR),
        bare_steps("dhfr-rf", DHFR_RF),
        bare_steps("dhfr27", DHFR, "replicate = [3, 3, 3]"),
        whole_run("dhfr-nvt", DHFR, 0.002, LANGEVIN),
        whole_run("dhfr-npt", DHFR, 0.004, *NPT, system=("hydrogen_mass = 3",)),
        whole_run("dhfr-rescale-npt", DHFR, 0.002, RESCALE, BAROSTAT, "remove_drift_every = 100"),
        whole_run("apoa1-npt", APOA1, 0.004, *NPT, tables=(MINIMIZE,)),
        whole_run("charmm-npt", TRIALANINE, 0.002, *NPT, system=("replicate = [3, 3, 3]",), tables=(MINIMIZE,)),
        whole_run("ala2-npt", DIPEPTIDE, 0.002, *NPT, system=(H_BONDS,), tables=(PME,)),
        whole_run("ala2-x64", DIPEPTIDE, 0.002, *NPT, system=(H_BONDS,), tables=(PME, "[replicas]\ncount = 64")),
        whole_run("dna-vacuum", DNA, 0.002, LANGEVIN, system=(H_BONDS,), tables=(MINIMIZE,)),
    ]
)
