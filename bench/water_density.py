#!/usr/bin/env python3
"""Runs 512 rigid TIP3P waters at 300 K and 1 bar, and compares the means and fluctuations with outside values. With a
second run at 400 bar, physical-validation then judges the distributions of the kinetic energy and the volume.

Exits with status 1 if the density is off by more than 0.005 g/cm^3, or another figure by more than its own uncertainty
and three standard errors.
"""

import sys
from statistics import fmean, variance

import ensemble_checks
import long_run

MOLECULES = 512
TEMPERATURE = 300
PRESSURES = (1, 400)  # in bar; they part the mean volumes by about two of its standard deviations
DT = 0.002
SETTLING_STEPS = 10_000
BAR = 1 / 16.605390671738466  # in kJ/mol/nm^3

RUN_FILE = """units = "md"
system = {{ water = {{ model = "tip3p", molecules = {molecules} }}, temperature = {temperature} }}
forces = {{ cutoff = 0.9, coulomb = "pme", tolerance = 5e-4, tail_correction = true }}
output = {{ thermo_every = 50 }}

[[stage]]
minimize = {{ max_force = 100 }}

[[stage]]
steps = {steps}
dt = {dt}
thermostat = {{ kind = "rescale", temperature = {temperature}, time = 0.1 }}
barostat = {{ pressure = {pressure}, every = 25 }}
"""


def judge(columns: long_run.Columns, compressed: long_run.Columns) -> bool:
    """Prints the figures of the runs at the two pressures, and returns whether all pass."""
    kt = long_run.BOLTZMANN * TEMPERATURE
    canonical_variance = (6 * MOLECULES - 3) / 2 * kt**2
    density = long_run.with_error(fmean, columns["density"])
    energy = long_run.with_error(lambda u: fmean(u) / MOLECULES, columns["potential"])
    kinetic_variance = long_run.with_error(lambda k: variance(k) / canonical_variance, columns["kinetic"])
    compressibility = long_run.with_error(lambda v: 1e6 * variance(v) / (fmean(v) * kt) * BAR, columns["volume"])

    # The density and the energy are OpenMM 8.6.1's for this system, over 277 ps. The compressibility is from Vega and
    # Abascal, Phys. Chem. Chem. Phys. 13, 19663 (2011), at 298 K.
    figures = [
        ("density, g/cm^3", *density, 0.9825, 0.005),
        ("potential energy of a molecule, kJ/mol", *energy, -40.003, 3 * (energy[1] + 0.034)),
        ("variance of the kinetic energy / canonical", *kinetic_variance, 1, 3 * kinetic_variance[1]),
        ("compressibility from the volume, 1e-6/bar", *compressibility, 57.4, 3 * compressibility[1] + 2),
    ]
    low, high = (
        ensemble_checks.as_simulation(rows, ensemble_checks.Conditions(3 * MOLECULES, 3 * MOLECULES, TEMPERATURE, bar))
        for rows, bar in zip((columns, compressed), PRESSURES, strict=True)
    )
    mean, width = ensemble_checks.kinetic_deviations(low)
    figures += [
        ("mean kinetic energy, standard errors off", mean, 1, 0, 3),
        ("its width, likewise", width, 1, 0, 3),
        ("ratio of the volumes' distributions, likewise", ensemble_checks.volume_deviation(low, high), 1, 0, 3),
    ]
    passed = True
    for name, value, error, expected, limit in figures:
        is_close = abs(value - expected) <= limit
        print(f"{name:48}{value:9.4f} +- {error:.4f}   expected {expected:<8} {'ok' if is_close else 'FAILED'}")
        passed &= is_close
    for name in ("temperature", "pressure"):
        print("{:48}{:9.4f} +- {:.4f}".format(name, *long_run.with_error(fmean, columns[name])))
    return passed


def main() -> int:
    arguments = long_run.parse_arguments(__doc__, "water-density", 300)
    steps = SETTLING_STEPS + round(arguments.ps / DT)
    runs = []
    for pressure in PRESSURES:
        run_file = RUN_FILE.format(molecules=MOLECULES, temperature=TEMPERATURE, pressure=pressure, steps=steps, dt=DT)
        runs.append(long_run.run(arguments, run_file, SETTLING_STEPS))
        arguments.seed += 1
    return 0 if judge(*runs) else 1


if __name__ == "__main__":
    sys.exit(main())
