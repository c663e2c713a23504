#!/usr/bin/env python3
"""Times Quadrel and whichever peers are installed, one after the other, and prints a Markdown table.

examples:
  bench/compare.py --install-peers                     lj64k on the CPU and on any NVIDIA GPU, with every peer
  bench/compare.py --devices cuda opencl --cases lj64k lj1m lj16m --peers
  bench/compare.py --cases dhfr --precisions mixed     the protein; QUADREL_CASES names the folder of its inputs
"""

import argparse
import functools
import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import gromacs_peer
import lammps_peer
import melt
import openmm_peer
from table import Row, markdown
from trial import GpuMemoryWatch, Timing, Trial, TrialError, output_of

BUILD = Path(__file__).resolve().parent.parent / "build"

Driver = Callable[[Trial], Timing]
PEERS = ["lammps", "openmm", "gromacs"]
PEERS_BY_CASE = {
    **dict.fromkeys(melt.CASES, PEERS),
    "collide64k": [],  # no peer has exact collisions
    "hs1m": [],
    "dhfr": ["openmm", "gromacs"],
    "dhfr-rf": ["openmm", "gromacs"],
    "dhfr27": [],  # OpenMM cannot replicate a system
}
CONDA_PACKAGES = ("lammps=*=cpu*mpi_openmpi*", "gromacs=*=nompi_h*", "openmm")
HOW_TO_GET_PEERS = """--install-peers gets CPU builds of all peers from conda-forge, with micromamba.
For GPU builds, put your own on the PATH or in the folder that --peers-folder names."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--program", type=Path, default=BUILD / "quadrel", help="default: build/quadrel")
    add("--cases", nargs="+", choices=PEERS_BY_CASE, default=["lj64k"], help="default: lj64k")
    add("--devices", nargs="+", help="default: cpu, and cuda:0 if it is usable")
    add("--precisions", nargs="+", choices=["double", "mixed"], default=["double", "mixed"])
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="and MPI ranks; default: all")
    add("--peers", nargs="*", choices=PEERS, default=PEERS, help="default: all; with no name, none")
    add("--peers-folder", type=Path, default=BUILD / "peers", help="its bin/ is searched first; default: build/peers")
    add("--install-peers", action="store_true", help="install the peers there first, unless the folder exists")
    return parser.parse_args()


def choose_devices(program: Path, names: list[str] | None) -> dict[bool, list[str]]:
    """Quadrel's devices, by whether they are GPUs."""
    listed = json.loads(output_of(program, "devices", "--json"))["devices"]
    is_gpu = {device["name"]: device["gpu"] for device in listed if device["usable"]}
    groups: dict[bool, list[str]] = {}
    for name in names or [name for name in ("cpu", "cuda:0") if name in is_gpu]:
        # A back end with no number means its GPU, if it has one.
        matches = [gpu for device, gpu in is_gpu.items() if name in (device, device.partition(":")[0])]
        if not matches:
            raise TrialError(f"{name} is not usable; `quadrel devices` says why")
        groups.setdefault(any(matches), []).append(name)
    return groups


def time_quadrel(program: Path, case: str, device: str, precision: str, trial: Trial) -> Timing:
    options = ["--device", device, "--precision", precision, "--threads", trial.threads, "--json"]
    result = json.loads(output_of(program, "bench", case, *options))
    setting = f"{result['device']}: {result['device_description']}"
    return Timing("Quadrel", result["precision"], setting, result["us_per_step"])


def drivers_for(arguments: argparse.Namespace, case: str, on_gpu: bool, devices: list[str]) -> dict[str, Driver]:
    drivers: dict[str, Driver] = {
        f"Quadrel ({device}, {precision})": functools.partial(time_quadrel, arguments.program, case, device, precision)
        for device in devices
        for precision in arguments.precisions
    }
    peers = set(arguments.peers) & set(PEERS_BY_CASE[case])
    if "lammps" in peers:
        drivers["LAMMPS"] = lammps_peer.time_lammps
    if "openmm" in peers:
        for precision in arguments.precisions if on_gpu else ["mixed"]:
            drivers[f"OpenMM ({precision})"] = functools.partial(openmm_peer.time_openmm, precision)
    if "gromacs" in peers:
        drivers["GROMACS"] = gromacs_peer.time_gromacs
    return drivers


def measure(arguments: argparse.Namespace, case: str, on_gpu: bool, devices: list[str]) -> tuple[list[Row], list[str]]:
    """The rows for one case on one kind of hardware, and the reason for each that is missing."""
    hardware = "GPU" if on_gpu else "CPU"
    search_path = f"{arguments.peers_folder.resolve() / 'bin'}{os.pathsep}{os.environ['PATH']}"

    rows, missing = [], []
    for name, driver in drivers_for(arguments, case, on_gpu, devices).items():
        print(f"{case} on the {hardware}: {name}", file=sys.stderr)
        try:
            with tempfile.TemporaryDirectory() as folder, GpuMemoryWatch(on_gpu) as memory:
                timing = driver(Trial(case, on_gpu, arguments.threads, Path(folder), search_path))
            rows.append(Row(case, hardware, timing, memory.peak_mebibytes()))
        except TrialError as error:
            missing.append(f"{name}, {case} on the {hardware}: {error}")
    return rows, missing


def main() -> int:
    arguments = parse_arguments()
    try:
        groups = choose_devices(arguments.program, arguments.devices)
        if arguments.install_peers and not arguments.peers_folder.exists():
            print("Installing the peers", file=sys.stderr)
            prefix = arguments.peers_folder.resolve()
            output_of("micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge", *CONDA_PACKAGES)
    except TrialError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2

    results = [measure(arguments, case, *group) for case in arguments.cases for group in groups.items()]
    print(markdown([row for rows, _ in results for row in rows]))
    missing = [reason for _, reasons in results for reason in reasons]
    if missing:
        print("\nNot measured:", *(f"- {reason}" for reason in missing), sep="\n")
    quadrel_failures = sum(reason.startswith("Quadrel") for reason in missing)
    if len(missing) > quadrel_failures:
        print(f"\n{HOW_TO_GET_PEERS}")
    return 1 if quadrel_failures else 0


if __name__ == "__main__":
    sys.exit(main())
