#!/usr/bin/env python3
"""Gives each of LAMMPS's example inputs to `quadrel init`, and compares the accepted ones with LAMMPS itself.

An accepted input must have LAMMPS's number of atoms and, unless it places them at random, its potential energy before
the first step. The script fails if one does not. It ends with the most common causes of refusal.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# LAMMPS's unit of energy in kJ/mol, for the inputs that Quadrel converts to units = "md".
AVOGADRO = 6.02214076e23
ENERGY_UNITS = {"real": 4.184, "metal": 96.48533212331002, "si": AVOGADRO / 1e3, "cgs": AVOGADRO / 1e10}

# LAMMPS leaves the energies of fixes out of its potential energy.
NOT_IN_LAMMPS = ("wall", "field", "restraint")

DRAWS = re.compile(
    r"^\s*(create_atoms|delete_atoms|displace_atoms|set)\b.*(random|porosity|ratio|subset|fraction)", re.M
)
FIRST_RUN = re.compile(r"^\s*(run|minimize)\s.*$", re.M)
MEASURE = """
thermo_style custom pe
thermo_modify norm no
run 0 post no
print "FIRST $(atoms) $(pe)"
quit
"""


@dataclass
class Outcome:
    verdict: str  # agrees, random, differs, refused, or unjudged if this LAMMPS cannot run the input
    detail: str = ""


def call(folder: Path, potentials: Path, *words: object) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"LAMMPS_POTENTIALS": str(potentials), "OMP_NUM_THREADS": "1"}
    return subprocess.run(list(map(str, words)), cwd=folder, env=environment, capture_output=True, text=True)


def ask_lammps(arguments: argparse.Namespace, script: Path, text: str, scratch: Path) -> tuple[int, float] | None:
    """The count of atoms and the energy. LAMMPS runs in a copy of the folder, since inputs write files."""
    folder = scratch / "lammps"
    shutil.copytree(script.parent, folder, ignore_dangling_symlinks=True)
    (folder / "in.first").write_text(FIRST_RUN.sub(MEASURE, text) + MEASURE)
    for lammps in arguments.lammps:
        output = call(folder, arguments.potentials, lammps, "-in", "in.first", "-log", "none").stdout
        if found := re.search(r"^FIRST (\S+) (\S+)$", output, re.M):
            return int(found[1]), float(found[2])
    return None


def judge(arguments: argparse.Namespace, script: Path, scratch: Path) -> Outcome:
    run_file = scratch / "run.toml"
    drafted = call(scratch, arguments.potentials, arguments.program, "init", script, "--out", run_file)
    if drafted.returncode != 0:
        return Outcome("refused" if drafted.returncode == 2 else "differs", drafted.stderr.strip())
    done = call(scratch, arguments.potentials, arguments.program, "energy", run_file, "--json", "--precision", "double")
    if done.returncode != 0:
        return Outcome("differs", done.stderr.strip())

    text = script.read_text(errors="replace")
    answer = ask_lammps(arguments, script, text, scratch)
    if answer is None:
        return Outcome("unjudged")
    ours = json.loads(done.stdout)
    units = re.findall(r"^\s*units\s+(\w+)", text, re.M)
    unit = ENERGY_UNITS[units[0]] if 'units = "md"' in run_file.read_text() else 1
    energy = (ours["energy"]["total"] - sum(ours["energy"].get(term, 0) for term in NOT_IN_LAMMPS)) / unit
    detail = f"{ours['atoms']} atoms and {energy:.9g}; LAMMPS has {answer[0]} and {answer[1]:.9g}"
    if DRAWS.search(text):
        return Outcome("random" if ours["atoms"] == answer[0] or "porosity" in text else "differs", detail)

    # A mesh sum is as exact as the input asks, which is often 1e-4 of each force.
    scale = sum(abs(value) for term, value in ours["energy"].items() if term != "total") / unit
    tolerance = (1e-4 if re.search(r"^\s*kspace_style", text, re.M) else 1e-6) * scale
    return Outcome(
        "agrees" if ours["atoms"] == answer[0] and abs(energy - answer[1]) <= tolerance else "differs", detail
    )


def first_cause(message: str) -> str:
    """Without its place and its advice."""
    causes = re.findall(r":\d+: (.*?)(?: is not supported|$)", message, re.M)
    return causes[0] if causes else message.splitlines()[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[1] / "build/quadrel")
    parser.add_argument("--lammps", nargs="+", default=["lmp"], help="the first that can run an input judges it")
    parser.add_argument("--examples", type=Path, default=Path("/usr/share/lammps/examples"))
    parser.add_argument("--potentials", type=Path, default=Path("/usr/share/lammps/potentials"))
    parser.add_argument("--refusals", action="store_true", help="print the message for each refused input too")
    arguments = parser.parse_args()

    def judge_in_scratch(script: Path) -> Outcome:
        with tempfile.TemporaryDirectory() as scratch:
            return judge(arguments, script, Path(scratch))

    scripts = sorted(path for path in arguments.examples.resolve().rglob("in.*") if path.is_file())
    verdicts: Counter[str] = Counter()
    causes: Counter[str] = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for script, outcome in zip(scripts, pool.map(judge_in_scratch, scripts), strict=True):
            verdicts[outcome.verdict] += 1
            if outcome.verdict == "refused":
                causes[first_cause(outcome.detail)] += 1
            if outcome.verdict != "refused" or arguments.refusals:
                print(f"{outcome.verdict:9}{script.relative_to(arguments.examples.resolve())}  {outcome.detail}")
    print(f"\nOf {len(scripts)} inputs:", ", ".join(f"{verdict} {count}" for verdict, count in verdicts.most_common()))
    for cause, count in causes.most_common(20):
        print(f"{count:5}  {cause}")
    return 1 if verdicts["differs"] else 0


if __name__ == "__main__":
    sys.exit(main())
