#!/usr/bin/env python3
"""The free energy of alanine dipeptide along phi, in a vacuum at 300 K, against a reference.

The folder has the molecule's prmtop and inpcrd, and an expected.json whose "long_run" has the "free_energy" of 36 bins
and "positive_minus_negative".

windows, metadynamics    Fails if the profile is over 0.5 kJ/mol off, as a root mean square and apart from a constant.
exchange                 A ladder of temperatures with no bias. Fails if F(phi > 0) - F(phi < 0) is over three standard
                         errors off.
"""

import json
import math
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import long_run
import numpy as np

KT = 300 * long_run.BOLTZMANN

# Hydrogens of 4 amu allow a longer step, and change no mean.
DIPEPTIDE = """units = "md"
seed = {seed}
system = {{ file = "{prmtop}", coordinates = "{inpcrd}", temperature = 300, constraints = "none", hydrogen_mass = 4 }}
output.thermo_every = 10000
variable = [
    {{ name = "phi", kind = "dihedral", groups = ["atom 5", "atom 7", "atom 9", "atom 15"], sample_every = 50 }},
    {{ name = "psi", kind = "dihedral", groups = ["atom 7", "atom 9", "atom 15", "atom 17"] }},
]
stage = [{{ steps = {steps}, dt = 0.0015, thermostat = {{ kind = "langevin", temperature = 300, friction = 2 }} }}]
"""
METHODS = {
    "windows": """bias = [
    { variable = "phi", kind = "harmonic", stiffness = 200, centres = { from = -180, to = 170, count = 36 } }]
replicas.exchange_every = 500""",
    "metadynamics": """bias = [{ variable = "phi", kind = "metadynamics", width = 15, bias_factor = 15 }]
replicas.count = 4""",
    "exchange": "replicas = { temperatures = [300, 400, 533, 711, 948, 1200], exchange_every = 200 }",
}


def main() -> int:
    parser = long_run.common_options(__doc__, "dipeptide-phi")
    parser.add_argument("method", choices=METHODS)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--ps", type=float, default=3000, help="for each replica; default: 3000")
    arguments = parser.parse_args()
    files = {ending: next(arguments.folder.glob(f"*.{ending}")) for ending in ("prmtop", "inpcrd")}
    text = DIPEPTIDE.format(seed=arguments.seed, steps=round(arguments.ps / 0.0015), **files)
    arguments.out.mkdir(parents=True, exist_ok=True)
    (arguments.out / "run.toml").write_text(text + METHODS[arguments.method])
    options = ["--device", arguments.device, "--precision", arguments.precision, "--overwrite"]
    subprocess.run([arguments.program, "run", arguments.out / "run.toml", *options], check=True)

    expected = json.loads((arguments.folder / "expected.json").read_text())["long_run"]
    if arguments.method == "exchange":
        angles = long_run.read_columns(arguments.out / "run.out/replica-000/variables.csv")["phi"]
        is_positive = [float(angle > 0) for angle in angles[len(angles) // 20 :]]
        value, error = long_run.with_error(lambda part: KT * math.log(1 / fmean(part) - 1), is_positive)
        theirs = expected["positive_minus_negative"]
        print(f"{value:.2f} +- {error:.2f} kJ/mol, expected {theirs['value']:.2f} +- {theirs['error']:.2f}")
        return 0 if abs(value - theirs["value"]) <= 3 * math.hypot(error, theirs["error"]) else 1

    profile = long_run.read_columns(arguments.out / "run.out/free-energy.csv")
    miss = float(np.std(np.array(profile["free_energy"]) - expected["free_energy"]))
    print(f"{miss:.2f} kJ/mol RMS off; the stated errors have an RMS of {math.hypot(*profile['error']) / 6:.2f}")
    return 0 if miss <= 0.5 else 1


if __name__ == "__main__":
    sys.exit(main())
