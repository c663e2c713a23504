"""Whole LAMMPS inputs that build a few atoms and move them. `python lammps_scripts.py LMP` writes the answers."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ANSWERS = Path(__file__).parent / "lammps/script_answers.json"

BOX = "region b block 0 3 0 3 0 3; create_box 2 b"
CUBES = f"lattice sc 0.6; {BOX}; create_atoms 1 box"
SKEW = "displace_atoms all ramp x 0 0.2 y 0 3; group odd id 1:999:2; displace_atoms odd move 0.03 -0.05 0.07"
MIXTURE = f"{CUBES}; {SKEW}; set atom 9*20 type 2; mass * 1"
SLAB = f"boundary p p f; {MIXTURE}; change_box all z delta -1 0; pair_style lj/cut 1.6; pair_coeff * * 1 1"
GO = "fix go all nve; run 30"
SOFTLY = f"mass * 1; pair_style soft 1.2; pair_coeff * * 3; {GO}"

METAL = f"units metal; lattice bcc 3.1; {BOX}; create_atoms 1 box; {SKEW}; set atom 9*20 type 2"
GRAINS = "atom_style sphere; comm_modify vel yes; newton off; region b block 0 9 0 9 0 9; create_box 1 b"
IMPACT = f"""{GRAINS}; create_atoms 1 single 4 4 4; create_atoms 1 single 5.05 4.5 4.2
    set atom 1 vx 2 vy 0.3 omega 1 -3 2; set atom 2 diameter 1.3 density 2 vx -1 omega 0 4 0"""
ROLL = "pair_coeff * *; timestep 1e-4; fix go all nve/sphere; run 1000"

SCRIPTS = {
    "turned lattice": "lattice fcc 0.5 orient x 1 1 0 orient y -1 1 0 origin 0.1 0.2 0.3; region b block 0 1 0 1 0 2; "
    f"create_box 2 b; create_atoms 1 box basis 2 2; {SOFTLY}",
    "custom lattice in a prism": "lattice custom 1.1 a1 1 0 0 a2 0.3 1 0 a3 0 0 1.2 basis 0 0 0 basis 0.4 0.5 0.6; "
    f"region b prism 0 2 0 2.6 0 2.1 0.4 0.2 -0.3; create_box 1 b; create_atoms 1 box; {SOFTLY}",
    "discs": "dimension 2; lattice hex 0.9; region b block 0 4 0 3 -0.2 0.2; create_box 1 b; create_atoms 1 box; "
    f"delete_atoms group all; region d sphere 2 1.5 0 1.3; create_atoms 1 region d; fix flat all enforce2d; {SOFTLY}",
    "regions": f"boundary s s p; lattice bcc 1; {BOX}; region s sphere 1 1 1 0.9; region c cylinder z 2 2 0.6 0.4 2; "
    f"region u union 2 s c; create_atoms 1 region u; create_atoms 2 single 0.1 2.5 2.5; {SOFTLY}",
    "deletions": f"{CUBES}; region s sphere 1 1 1 1.1; delete_atoms region s; create_atoms 2 single 2.1 2 0; "
    f"mass * 1; pair_style soft 1.2; pair_coeff * * 3; delete_atoms overlap 0.3 all all; {GO}",
    "copies": "lattice sc 0.7; region b block 0 2 0 1 0 3; create_box 1 b; create_atoms 1 box; "
    f"{SKEW}; replicate 2 3 1; {SOFTLY}",
    "another box": f"{CUBES}; displace_atoms all rotate 1 1 1 1 2 3 10; "
    f"change_box all triclinic x scale 1.1 y delta -0.1 0.2 xy final 0.3 remap; {SOFTLY}",
    "a loop": f"{BOX}; variable i loop 6; label top; variable x equal 0.45*(v_i+2+round(-2.5)); "
    """if "$(v_i%2) == 0 && $i != 4" then "create_atoms 1 single $x 1 1" else "create_atoms 2 single $x 1.5 1"; """
    f"next i; jump SELF top; {SOFTLY}",
    **{
        style: f"{MIXTURE}; pair_style {style} {settings}; pair_coeff * * {one}; pair_coeff 2 2 {other}; {GO}"
        for style, settings, one, other in [
            ("lj/expand", "1.4", "1 0.8 0.2", "0.5 0.9 0.1"),
            ("lj/smooth/linear", "1.6", "1 1", "0.5 0.9 1.5"),
            ("lj96/cut", "1.6", "1 1", "0.5 0.9"),
            ("mie/cut", "1.6", "1 1 14 7", "0.5 0.9 9 4"),
            ("nm/cut", "1.6", "1 1.1 12 5", "0.5 1 8 6"),
            ("morse", "1.6", "1 3 1.1", "2 2 1.2 1.5"),
            ("buck", "1.6", "900 0.2 1", "500 0.25 2"),
            ("born", "1.6", "2 0.3 1 0.5 0.1", "1 0.2 0.9 0.3 0.2"),
            ("yukawa", "1.5 1.6", "8", "3 1.5"),
            ("gauss", "1.6", "2 1.5", "-1 0.7"),
        ]
    },
    "colloid": f"{MIXTURE}; pair_style colloid 1.7; pair_coeff 1 1 30 0.9 0 0; pair_coeff 1 2 60 0.8 0 0.7; "
    f"pair_coeff 2 2 40 0.9 0.7 0.7; {GO}",
    "table": f"{MIXTURE}; pair_style table spline 9000; pair_coeff * * soft.table BUMP; "
    f"pair_coeff 2 2 soft.table BUMP 1.5; {GO}",
    "overlay": f"{MIXTURE}; pair_style hybrid/overlay lj/cut 1.5 yukawa 2 1.7; pair_coeff * * lj/cut 1 1; "
    f"pair_coeff 1 2 yukawa 5; pair_modify shift yes; {GO}",
    "hybrid": f"{MIXTURE}; pair_style hybrid lj/cut 1.5 morse 1.6; pair_coeff 1 1 lj/cut 1 1; "
    f"pair_coeff 1 2 morse 1 3 1.1; pair_coeff 2 2 none; {GO}",
    "eam": f"{METAL}; pair_style eam; pair_coeff 1 1 a.eam; pair_coeff 2 2 b.eam; {GO}",
    "eam/alloy": f"{METAL}; pair_style eam/alloy; pair_coeff * * ab.eam.alloy Bb Aa; {GO}",
    "eam/fs": f"{METAL}; pair_style eam/fs; pair_coeff * * ab.eam.fs Aa Bb; {GO}",
    "eam with another cross term": f"{METAL}; pair_style hybrid eam morse 4.5; pair_coeff 1 1 eam a.eam; "
    f"pair_coeff 2 2 eam a.eam; pair_coeff 1 2 morse 0.1 1.5 2.6; {GO}",
    "eam taken from a type": f"{METAL}; pair_style hybrid eam/alloy morse 4.5; "
    f"pair_coeff * * eam/alloy ab.eam.alloy Aa Bb; pair_coeff * 2 morse 0.1 1.5 2.6; {GO}",
    "eam beside lj": f"{METAL}; pair_style hybrid eam/fs lj/cut 4.5; pair_coeff * * eam/fs ab.eam.fs Bb NULL; "
    f"pair_coeff * 2 lj/cut 0.1 2.4; mass 2 40; {GO}",
    **{
        wall: f"{SLAB}; fix w all {wall} zlo -0.9 0.2 1 1.8 zhi 2.9 0.1 1.1 2; fix_modify w energy yes; {GO}"
        for wall in ["wall/lj93", "wall/lj126", "wall/lj1043", "wall/harmonic"]
    },
    "springs and a floor": f"{SLAB}; group floor id 1:9; fix f floor setforce 0 0 0; group top id 19:27; "
    f"fix s top spring/self 20 xz; {GO}",
    "a sheared slab": f"{SLAB}; group floor id 1:9; group top id 19:27; velocity all ramp vx -1 2 z 0.4 1.7; "
    f"velocity top set NULL 0.5 0; fix f floor setforce 0 0 0; fix t top setforce NULL 0 0; {GO}",
    "a metal held in its planes": f"{METAL}; pair_style eam/alloy; pair_coeff * * ab.eam.alloy Bb Aa; "
    f"velocity all ramp vy 0 30 x 1 7 sum yes units box; fix f odd setforce NULL 0 NULL; {GO}",
    "hooke impact": f"{IMPACT}; pair_style gran/hooke/history 2e4 NULL 30 NULL 0.2 1; {ROLL}",
    "hertz impact": f"{IMPACT}; pair_style gran/hertz/history 2e5 1e5 300 200 0.6 1; {ROLL}",
    "impact with no history": f"{IMPACT}; pair_style gran/hooke 2e4 NULL 30 NULL 0.5 1; {ROLL}",
    "impact on a frozen grain": f"{IMPACT}; set atom 2 vx 0 omega 0 0 0; group still id 2; fix f still freeze; "
    f"pair_style gran/hooke/history 2e4 NULL 30 NULL 0.5 0; {ROLL}",
    "impact on a belt": f"boundary p p f; {GRAINS}; create_atoms 1 single 4 4 0.52; set atom 1 vz -1 omega 2 0 1; "
    "fix w all wall/gran hertz/history 2e5 NULL 300 NULL 0.4 1 zplane 0 NULL shear x 2; "
    f"fix g all gravity 3 chute 20; pair_style gran/hertz/history 2e5 NULL 300 NULL 0.4 1; {ROLL}",
}


def write_potentials(folder):
    """Two made-up elements, in each of the three forms. The funcfl files have grids that differ."""

    def numbers(*tables):
        return "".join(
            " ".join(f"{value:.12e}" for value in row) + "\n" for table in tables for row in table.reshape(-1, 5)
        )

    def grid(step):
        return np.arange(200) * step, np.maximum(0, 1 - np.arange(200) * step / 4.4)

    density = np.arange(100) * 0.05
    embedding = [-np.sqrt(0.1 + density), -2 * np.sqrt(0.2 + density)]
    for kind, (name, step) in enumerate([("a.eam", 0.0225), ("b.eam", 0.025)]):
        _, fall = grid(step)
        tables = numbers(embedding[kind], (2 + kind) * fall**3, (3 - kind) * fall**3)
        (folder / name).write_text(f"made up\n{26 + kind} {50 + 9 * kind} 3.1 bcc\n100 0.05 200 {step} 4.4\n{tables}")

    r, fall = grid(0.0225)
    for name, densities in [("ab.eam.alloy", [[2], [3]]), ("ab.eam.fs", [[2, 4], [1, 3]])]:
        text = "made up\n\n\n2 Aa Bb\n100 0.05 200 0.0225 4.4\n"
        for kind, scales in enumerate(densities):
            text += f"{26 + kind} {50 + 9 * kind} 3.1 bcc\n" + numbers(embedding[kind], *(s * fall**3 for s in scales))
        (folder / name).write_text(text + numbers(*(scale * r * fall**4 for scale in (9, 12, 14))))


def write_script(folder, script):
    write_potentials(folder)
    rows = (
        f"{k + 1} {r} {9 * (1.7 - r) ** 3} {27 * (1.7 - r) ** 2}\n" for k, r in enumerate(np.linspace(0.5, 1.7, 200))
    )
    (folder / "soft.table").write_text("BUMP\nN 200\n\n" + "".join(rows))
    (folder / "in.case").write_text(script.replace("; ", "\n") + "\n")


def ask_lammps(program, script):
    """The first potential energy, and the last state by id, in LAMMPS's units."""
    start, _, last_run = script.rpartition("; ")
    columns = "type x y z" + (" vx vy vz omegax omegay omegaz" if "atom_style sphere" in script else "")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_script(
            folder,
            f"{start}; thermo_style custom pe; thermo_modify norm no; run 0; print $(pe) file energy; {last_run}; "
            f"write_dump all custom state {columns} modify sort id format float %.9g",
        )
        subprocess.run([program, "-in", "in.case", "-screen", "none"], cwd=folder, check=True)
        state = np.loadtxt(folder / "state", skiprows=9, ndmin=2)
        return {"energy": float((folder / "energy").read_text()), "state": state.tolist()}


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(ask_lammps(sys.argv[1], script))}" for name, script in SCRIPTS.items()]
    ANSWERS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
