#!/usr/bin/env python3
"""Times the readers: on water of 100,000 and a million atoms, and on files that are made to be too much.

Exits with status 1 if ten times the atoms take over 15 times the time or the memory, or over 10 s, or if a bad file is
not refused with status 2 within 5 s. The program gets 6 GB of address space. GNU time measures its memory.
"""

import argparse
import gzip
import random
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import water_files
from long_run import BUILD

ADDRESS_SPACE = 6 * 10**9
MOST_SECONDS = 5
MOST_SECONDS_FOR_A_MILLION = 10
MOST_GROWTH = 15
HUGE = 25_000_000  # atoms: about the most that this address space is taken to hold


@dataclass
class Outcome:
    status: int
    message: str
    seconds: float
    mebibytes: float


def read(program: Path, files: water_files.Files) -> Outcome:
    """The run file has no stage, so `run` ends as soon as it has read and checked the system."""
    with tempfile.TemporaryDirectory() as folder:
        for name, contents in files.items():
            (Path(folder) / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        began = time.monotonic()
        process = subprocess.Popen(
            ["/usr/bin/time", "--quiet", "--format=%M", "timeout", str(4 * MOST_SECONDS), program, "run", "run.toml"],
            cwd=folder,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE)),
        )
        *lines, kibibytes = process.communicate()[1].splitlines()
        return Outcome(process.returncode, lines[-1] if lines else "", time.monotonic() - began, int(kibibytes) / 1024)


def endless(start: str, filler: str) -> bytes:
    """About 10 MB of gzip that unpack to 4 GB."""
    return gzip.compress(start.encode()) + 1000 * gzip.compress(filler.encode() * (4_000_000 // len(filler)))


def as_system(contents: str | bytes) -> water_files.Files:
    return {"run.toml": 'units = "md"\nsystem.file = "input"\n', "input": contents}


def as_lammps_input(commands: str) -> water_files.Files:
    return as_system("units real\n" + commands)


def as_run_file(text: str) -> water_files.Files:
    return {"run.toml": 'units = "reduced"\ntype = [{ name = "A", mass = 1, diameter = 1 }]\n' + text}


def bad_inputs() -> dict[str, water_files.Files]:
    deep = 200_000
    crystal = 'system.lattice = { kind = "sc", cells = [%s], density = 0.5 }\n'
    doubling = (f"variable v{n + 1} string ${{v{n}}}${{v{n}}}\n" for n in range(60))
    return {
        "random bytes": as_system(random.Random(1).randbytes(1 << 20)),
        "endless blank lines": as_system(endless("", "\n")),
        "an endless line": as_system(endless("", "x")),
        "endless XYZ atoms": as_system(endless(f"{HUGE}\n\n", "A 0 0 0\n")),
        "endless XYZ frames": as_system(endless("", "1\n\nA 0 0 0\n")),
        "endless PDB atoms": as_system(endless("", f"{'ATOM      1  O   HOH A   1':30}   0.000   0.000   0.000\n")),
        "an endless prmtop section": as_system(endless("%FLAG POINTERS\n%FORMAT(10I8)\n", 10 * f"{1:8}" + "\n")),
        "endless GROMACS atom types": as_system(endless("[ defaults ]\n1 2\n[ atomtypes ]\n", "A 1 0 A 0.3 1\n")),
        "a GROMACS topology that includes itself": as_system('[ defaults ]\n1 2\n#include "input"\n'),
        "a PSF count with no atoms": as_system(f"PSF\n\n0 !NTITLE\n\n{HUGE} !NATOM\n"),
        "endless XML elements": as_system(endless("<System>", "<a/>")),
        "endless XML nesting": as_system(endless("<System>", "<a>")),
        "endless LAMMPS commands": as_system(endless("units real\n", "thermo 1\n")),
        "an endless run file": {"run.toml": endless("", "# a comment\n")},
        "an XYZ count with no atoms": as_system(f"{HUGE}\n\nA 0 0 0\n"),
        "a LAMMPS count with no atoms": as_system(f"\n{HUGE} atoms\n1 atom types\n0 1 xlo xhi\nAtoms # atomic\n\n"),
        "a prmtop count with no atoms": as_system(
            "%FLAG POINTERS\n%FORMAT(40I10)\n" + f"{HUGE:10}" + 30 * f"{0:10}" + "\n"
        ),
        "a LAMMPS input that includes itself": as_lammps_input(100 * "include input\n"),
        "LAMMPS variables that double": as_lammps_input(
            "variable v0 string x\n" + "".join(doubling) + "include ${v60}"
        ),
        "deep brackets in LAMMPS": as_lammps_input(f"include $({deep * '('}1{deep * ')'})\n"),
        "deep arrays in a run file": as_run_file(f"seed = {deep * '['}{deep * ']'}\n"),
        "deep keys in a run file": as_run_file(f"{deep * 'a.'}a = 1\n"),
        "deep brackets in a selection": as_run_file(crystal % "2, 2, 2" + f'system.frozen = "{deep * "("}all"\n'),
        "a vast lattice": as_run_file(crystal % "500, 500, 500"),
        "a vast replication": as_run_file(crystal % "2, 2, 2" + "system.replicate = [100000, 100000, 100000]\n"),
    }


def check_growth(program: Path) -> bool:
    passed = True
    for name, write in water_files.FORMATS.items():
        small, large = (read(program, write(water_files.Water(cells))) for cells in (33, 70))  # 107,811 and 1,029,000
        is_read = all("nothing to run" in outcome.message for outcome in (small, large))
        is_linear = max(large.seconds / small.seconds, large.mebibytes / small.mebibytes) <= MOST_GROWTH
        is_good = is_read and is_linear and large.seconds <= MOST_SECONDS_FOR_A_MILLION
        figures = " and ".join(f"{each.seconds:.2f} s in {each.mebibytes:.0f} MiB" for each in (small, large))
        print(f"{'ok' if is_good else 'FAILED':7}{name:38}{figures if is_read else small.message}")
        passed &= is_good
    return passed


def check_refusals(program: Path) -> bool:
    passed = True
    for name, files in bad_inputs().items():
        outcome = read(program, files)
        is_good = outcome.status == 2 and outcome.seconds <= MOST_SECONDS and "nothing to run" not in outcome.message
        print(f"{'ok' if is_good else 'FAILED':7}{name:38}{outcome.seconds:.2f} s  {outcome.message[:120]}")
        passed &= is_good
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", type=Path, default=BUILD / "quadrel", help="default: build/quadrel")
    program = parser.parse_args().program.resolve()
    return 0 if check_growth(program) & check_refusals(program) else 1


if __name__ == "__main__":
    sys.exit(main())
