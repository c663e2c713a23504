"""Delay-and-sum beamforming. All units are SI. x runs along the array, and z into the medium."""

from quadrel.ultrasound._beamformer import Beamformer, beamform
from quadrel.ultrasound._scan import Grid, Probe, Scan, Transmit

__all__ = ["Beamformer", "Grid", "Probe", "Scan", "Transmit", "beamform"]
