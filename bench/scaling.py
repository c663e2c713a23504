#!/usr/bin/env python3
"""Times a case on several numbers of ranks, with what each step sends; or projects that to many GPUs.

The projection is a model. It has not been checked against a run on several GPUs.
"""

import argparse
import json
import math
import subprocess
from dataclasses import dataclass
from pathlib import Path

import long_run


@dataclass(frozen=True)
class Timing:
    ranks: int
    atoms: int
    microseconds: float
    traffic: dict[str, float]


def measure(arguments: argparse.Namespace, ranks: int) -> Timing:
    launcher = [*arguments.launcher.split(), "-np", str(ranks)]
    options = ["--device", arguments.device, "--threads", "1", "--json"]
    command = [*launcher, arguments.program, "bench", arguments.case, *options]
    answer = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    return Timing(ranks, answer["atoms"], answer["us_per_step"], answer["traffic"])


@dataclass(frozen=True)
class Model:
    """A step of the Lennard-Jones liquid on H100s, in microseconds. docs/cluster.md gives the source of each figure."""

    per_million_atoms: float = 216
    per_million_in_all: float = 2  # every rank scans all cells
    fixed: float = 60  # launches, and the host's waits for the device
    rebuild_share: float = 0.15  # of the work, added by migration and ghosts
    surface_bytes: float = 620  # sent for each step, over the atoms of a rank to the power of 2/3
    messages: float = 31  # to all 26 neighbours, and again at rebuilds
    collectives: float = 1.4
    latency: float = 2
    bytes_per_microsecond: float = 12_000  # each of the three hops: from the device, over the network, to the device

    def step(self, atoms: float, gpus: int) -> float:
        own = atoms / gpus
        work = self.per_million_atoms * own / 1e6 * (1 + self.rebuild_share)
        halo = 3 * self.surface_bytes * math.cbrt(own**2) / self.bytes_per_microsecond
        waits = self.latency * (self.messages * min(1, (gpus - 1) / 26) + self.collectives * 2 * math.log2(gpus))
        return self.fixed + work + self.per_million_in_all * atoms / 1e6 + halo + waits


def project(model: Model) -> None:
    sizes = [1_048_576, 16_384_000, 128_000_000]
    print("| GPUs | " + " | ".join(f"{atoms:,} atoms" for atoms in sizes) + " |")
    for gpus in (8, 32, 128, 512):
        print(f"| {gpus} | " + " | ".join(f"{model.step(atoms, gpus):,.0f}" for atoms in sizes) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", nargs="?", help="as for `quadrel bench`; without one, print the projection")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--launcher", default="mpirun", help="with its options; default: mpirun")
    parser.add_argument("--program", type=Path, default=long_run.BUILD / "quadrel", help="default: build/quadrel")
    arguments = parser.parse_args()
    if arguments.case is None:
        project(Model())
        return
    print("| Ranks | us per step | Bytes | Messages | Bytes in collectives | Collectives |")
    for ranks in arguments.ranks:
        timing = measure(arguments, ranks)
        sent = timing.traffic
        print(
            f"| {ranks} | {timing.microseconds:,.0f} | {sent['bytes']:,.0f} | {sent['messages']:.1f} "
            f"| {sent['collective_bytes']:,.0f} | {sent['collectives']:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
