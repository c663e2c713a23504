"""Whether the rows of NVT or NPT runs have their ensemble's distributions, as the package physical-validation judges it
(Merz and Shirts, PLoS ONE 13, e0202764 (2018))."""

from dataclasses import dataclass

import numpy as np
import physical_validation as pv
from long_run import BOLTZMANN, Columns


@dataclass(frozen=True)
class Conditions:
    atoms: int
    constraints: int
    temperature: float
    pressure: float | None  # None at constant volume
    is_reduced: bool = False


def as_simulation(columns: Columns, conditions: Conditions) -> pv.data.SimulationData:
    """The run must keep its total momentum fixed."""
    # In reduced units P V is an energy as it stands. The package takes a pressure in bar and a volume in nm^3, so it
    # is told that the unit of pressure is as many bar as make 1 kJ/mol with 1 nm^3.
    units = pv.data.UnitData(
        kb=1 if conditions.is_reduced else BOLTZMANN,
        energy_conversion=1,
        length_conversion=1,
        volume_conversion=1,
        temperature_conversion=1,
        pressure_conversion=16.605390671738466 if conditions.is_reduced else 1,
        time_conversion=1,
    )
    held = {"volume": columns["volume"][0]} if conditions.pressure is None else {"pressure": conditions.pressure}
    return pv.data.SimulationData(
        units=units,
        system=pv.data.SystemData(conditions.atoms, conditions.constraints, ndof_reduction_tra=3, ndof_reduction_rot=0),
        ensemble=pv.data.EnsembleData(
            "NVT" if "volume" in held else "NPT", natoms=conditions.atoms, temperature=conditions.temperature, **held
        ),
        observables=pv.data.ObservableData(
            kinetic_energy=np.array(columns["kinetic"]),
            potential_energy=np.array(columns["potential"]),
            volume=np.array(columns["volume"]),
        ),
    )


def kinetic_deviations(run: pv.data.SimulationData) -> list[float]:
    """By how many standard errors the mean and the width of the kinetic energy miss those of the temperature."""
    return [abs(float(each)) for each in pv.kinetic_energy.distribution(run, verbosity=0, bootstrap_seed=1)]


def volume_deviation(low: pv.data.SimulationData, high: pv.data.SimulationData) -> float:
    """At two pressures, the logarithm of the ratio of the volume's distributions is a line with the slope -dP / kT.
    This is by how many standard errors the runs' slope misses that."""
    return abs(float(pv.ensemble.check(low, high, verbosity=0)[0]))
