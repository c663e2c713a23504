#!/usr/bin/env python3
"""Whether replica exchange leaves each temperature its own ensemble, for a Lennard-Jones liquid in NVT and in NPT.

physical-validation judges two things: the distribution of each replica's kinetic energy, and the ratio of the
distributions of the energy (and the volume) of each replica and of a lone run at the neighbouring temperature. The
check fails if any figure is over four standard errors off.
"""

import dataclasses
import subprocess
import sys

import ensemble_checks
import long_run
import numpy as np
import physical_validation as pv

TEMPERATURES = [1.4, 1.47, 1.545, 1.62]
ATOMS = 256
PRESSURE = 3
SETTLING_STEPS = 5000
MOST_DEVIATION = 4

LIQUID = """units = "reduced"
seed = {seed}
system = {{ lattice = {{ kind = "fcc", cells = [4, 4, 4], density = 0.75 }}, temperature = {temperature} }}
forces = {{ cutoff = 2.5, switch = 2 }}
type = [{{ name = "A", mass = 1, sigma = 1, epsilon = 1 }}]
output = {{ thermo_every = 50 }}
[[stage]]
steps = {steps}
dt = 0.004
thermostat = {{ kind = "rescale", temperature = {temperature}, time = 0.1 }}
"""


def main() -> int:
    parser = long_run.common_options(__doc__, "exchange-ensembles")
    parser.add_argument("--steps", type=int, default=200_000)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)

    def run(name: str, temperature: float, more: str) -> None:
        text = LIQUID.format(seed=arguments.seed + len(name), temperature=temperature, steps=arguments.steps)
        (arguments.out / f"{name}.toml").write_text(text + more)
        options = ["--device", arguments.device, "--precision", arguments.precision, "--overwrite"]
        subprocess.run([arguments.program, "run", arguments.out / f"{name}.toml", *options], check=True)

    def rows_of(folder: str, conditions: ensemble_checks.Conditions) -> pv.data.SimulationData:
        columns = long_run.read_columns(arguments.out / folder / "thermo.csv", SETTLING_STEPS)
        return ensemble_checks.as_simulation(columns, conditions)

    worst = 0.0
    for pressure in None, PRESSURE:
        barostat = f"barostat = {{ pressure = {pressure}, every = 10 }}\n" if pressure else ""
        run("set", TEMPERATURES[0], f"{barostat}[replicas]\ntemperatures = {TEMPERATURES}\nexchange_every = 20\n")
        for number, temperature in enumerate(TEMPERATURES):
            own = ensemble_checks.Conditions(ATOMS, 0, temperature, pressure, is_reduced=True)
            other = dataclasses.replace(own, temperature=TEMPERATURES[number ^ 1])
            run("alone", other.temperature, barostat)
            replica = rows_of(f"set.out/replica-{number:03}", own)
            ratio = np.abs(pv.ensemble.check(replica, rows_of("alone.out", other), verbosity=0)).max()
            mean, width = ensemble_checks.kinetic_deviations(replica)
            figures = f"kinetic mean {mean:.1f} and width {width:.1f}, ratio {ratio:.1f}"
            print(f"{'NPT' if pressure else 'NVT'} at {temperature}, in standard errors: {figures}")
            worst = max(worst, mean, width, ratio)
    return 0 if worst <= MOST_DEVIATION else 1


if __name__ == "__main__":
    sys.exit(main())
