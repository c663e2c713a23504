#!/usr/bin/env python3
"""The hydration free energy of a solvated molecule by FreeSolv's protocol, against a value from that database.

It fails if the two are over 0.6 kJ/mol apart.
"""

import json
import subprocess
import sys
from pathlib import Path

import long_run

PROTOCOL = """units = "md"
seed = {seed}
system = {{ file = "{prmtop}", coordinates = "{inpcrd}", temperature = 298.15, constraints = "h-bonds" }}
forces = {{ cutoff = 1.0, switch = 0.9, tail_correction = true, coulomb = "pme" }}
alchemy = {{ atoms = "not water" }}
[[stage]]
minimize = {{ max_force = 1000 }}
[[stage]]
steps = {steps}
dt = 0.002
thermostat = {{ kind = "langevin", temperature = 298.15, friction = 0.5 }}
barostat = {{ pressure = 1.01325 }}
"""


def main() -> int:
    parser = long_run.common_options(__doc__, "hydration")
    parser.add_argument("prmtop", type=lambda name: Path(name).resolve())
    parser.add_argument("inpcrd", type=lambda name: Path(name).resolve())
    parser.add_argument("expected", type=float, help="in kJ/mol")
    parser.add_argument("--ps", type=float, default=1000, help="for each state; default: 1000")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    (arguments.out / "run.toml").write_text(PROTOCOL.format(steps=round(arguments.ps / 0.002), **vars(arguments)))
    options = ["--device", arguments.device, "--precision", arguments.precision, "--overwrite"]
    subprocess.run([arguments.program, "run", arguments.out / "run.toml", *options], check=True)

    found = json.loads((arguments.out / "run.out/summary.json").read_text())["free_energy"]
    print(f"{found['value']:.2f} +- {found['error']:.2f} kJ/mol, by integration {found['integration']['value']:.2f}")
    return 0 if abs(found["value"] - arguments.expected) <= 0.6 else 1


if __name__ == "__main__":
    sys.exit(main())
