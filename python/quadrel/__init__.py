"""Molecular dynamics and ultrasound beamforming on CUDA, OpenCL and the CPU.

Messages go to the logger "quadrel": warnings and notes at the level WARNING, and the rest at INFO.
"""

from quadrel import _core, ultrasound
from quadrel._core import AlchemicalState, Device, Energy, Error, InputError, RunError, Thermo, devices, report
from quadrel._force import Force
from quadrel._input import Atoms, Settings
from quadrel._replicas import Conformations, Replicas, evaluate
from quadrel._simulation import RunResult, Simulation, run
from quadrel.ultrasound import Beamformer, beamform

__version__ = _core.version()
__all__ = [
    "AlchemicalState",
    "Atoms",
    "Beamformer",
    "Conformations",
    "Device",
    "Energy",
    "Error",
    "Force",
    "InputError",
    "Replicas",
    "RunError",
    "RunResult",
    "Settings",
    "Simulation",
    "Thermo",
    "beamform",
    "devices",
    "evaluate",
    "report",
    "run",
    "ultrasound",
]
