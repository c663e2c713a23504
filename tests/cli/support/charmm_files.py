"""A small CHARMM system with every kind of term, in each form of PSF."""

import itertools

import numpy as np

GRID = np.random.default_rng(1).uniform(-1, 1, 64).round(3)

PARAMETERS = f"""* a title
*
ATOMS
MASS 1 CT 12.011
MASS 2 N 14.007
MASS 3 H 1.008
MASS 4 CL 35.45
MASS 5 LP 0

BONDS
CT CT 200 1.9 ! the stream replaces this
N CT 300 1.45
H N 400 1
CL CT 200 1.7
THETAS
CT CT N 50 110 20 2.4
CT N CT 40 115
CT N H 30 120
CL CT CT 45 108
PHI
X CT CT X 0.2 3 0
X CT N X 0.1 2 180
CT CT N CT 0.5 1 0
CT CT N CT 0.3 2 30
IMPROPER
N X X H 20 0 10
CMAP
CL CT CT N CT CT N CT 8
{chr(10).join(" ".join(map(str, row)) for row in GRID.reshape(-1, 4))}

NONBONDED nbxmod 5 atom cdiel -
cutnb 14.0 eps 1.0 e14fac 1.0
CT 0 -0.08 2.0 0 -0.01 1.9
N 0 -0.2 1.85
H 0 -0.046 0.2245
CL 0 -0.3 1.9
LP 0 0 0
HBOND CUTHB 0.5
END
"""

STREAM = """* a stream
*
set app append
read rtf card @app
36 1
RESI X 0
BOND A B
END
read para card flex append
BONDS
ct ct 222.5 1.53
NBFIX
CL N -0.15 3.5
END
return
"""

# A name, a type, a charge and a position in Å. The last three are lone pairs: colinear, relative and on a bisector.
MOLECULE = [
    ("CL", "CL", -0.2, (-1.2, -1.2, 0.3)),
    ("C1", "CT", 0.1, (0, 0, 0)),
    ("C2", "CT", 0.1, (1.5, 0, 0)),
    ("N", "N", -0.3, (2, 1.4, 0)),
    ("C3", "CT", 0.2, (3.3, 1.6, 0.5)),
    ("H", "H", 0.25, (1.3, 2.1, -0.2)),
    ("C4", "CT", 0, (4.2, 2.7, 0.2)),
    ("LP1", "LP", 0.05, (0, 0, 0)),
    ("LP2", "LP", -0.1, (0, 0, 0)),
    ("LP3", "LP", -0.1, (0, 0, 0)),
]
TYPES = {"CT": (1, 12.011), "N": (2, 14.007), "H": (3, 1.008), "CL": (4, 35.45), "LP": (5, 0)}
TERMS = {
    "NBOND: bonds": ["1 2", "2 3", "3 4", "4 5", "4 6", "5 7"],
    "NTHETA: angles": ["1 2 3", "2 3 4", "3 4 5", "3 4 6", "5 4 6", "4 5 7"],
    "NPHI: dihedrals": ["1 2 3 4", "2 3 4 5", "2 3 4 6", "3 4 5 7", "6 4 5 7"],
    "NIMPHI: impropers": ["4 3 5 6"],
}
LONE_PAIRS = [("8 1 2", "1.64 0 0"), ("9 4 3 5", "0.35 110 91"), ("10 4 3 5", "-0.3 100 250")]
POSITIONS = np.vstack(
    [np.array([atom[3] for atom in MOLECULE])[:, order] + shift for order, shift in [([0, 1, 2], 0), ([2, 0, 1], 4.5)]]
)
ATOMS = 2 * MOLECULE


def numbers(rows, width):
    flat = [int(word) + shift for shift in (0, len(MOLECULE)) for row in rows for word in row.split()]
    return "\n".join("".join(f"{n:{width}}" for n in flat[k : k + 8]) for k in range(0, len(flat), 8))


def psf(form="EXT XPLOR"):
    width = 10 if "EXT" in form else 8
    atoms = [
        f"{number + 1:{width}} PROA {number // len(MOLECULE) + 1:<4} MOL  {name:4} "
        f"{kind if form else TYPES[kind][0]:4} {charge:10.6f} {TYPES[kind][1]:13.4f}           0"
        for number, (name, kind, charge, _) in enumerate(ATOMS)
    ]
    pairs = 2 * LONE_PAIRS
    firsts = itertools.accumulate((len(hosts.split()) for hosts, _ in pairs), initial=1)
    rules = [
        f"{len(hosts.split()) - 1:{width}}{first:{width}}   F   {values}"
        for (hosts, values), first in zip(pairs, firsts, strict=False)
    ]
    sections = [
        (f"{1:{width}} !NTITLE", " REMARKS two molecules!"),
        (f"{len(atoms):{width}} !NATOM", "\n".join(atoms)),
        *((f"{2 * len(rows):{width}} !{name}", numbers(rows, width)) for name, rows in TERMS.items()),
        *((f"{0:{width}} !{name}", "") for name in ("NDON: donors", "NACC: acceptors")),
        (f"{0:{width}} !NNB", "\n" + len(atoms) * f"{0:{width}}"),
        (f"{1:{width}}{0:{width}} !NGRP NST2", 3 * f"{0:{width}}"),
        (
            f"{6:{width}}{22:{width}} !NUMLP NUMLPH",
            "\n".join([*rules, numbers([hosts for hosts, _ in LONE_PAIRS], width)]),
        ),
        (f"{2:{width}} !NCRTERM: cross-terms", numbers(["1 2 3 4 2 3 4 5"], width)),
    ]
    return f"PSF CMAP {form}\n\n" + "".join(f"{heading}\n{body}\n\n" for heading, body in sections)


def crd(extended=False):
    row = (
        "{0:10}{1:10}  {2:8}  {3:8}{4:20.10f}{5:20.10f}{6:20.10f}"
        if extended
        else "{0:5}{1:5} {2:4} {3:4}{4:10.5f}{5:10.5f}{6:10.5f}"
    )
    rows = [row.format(n + 1, 1, "MOL", atom[0], *POSITIONS[n]) + " PROA 1 0.0" for n, atom in enumerate(ATOMS)]
    return "\n".join(["* a title", "*", f"{len(rows):5}{'  EXT' if extended else ''}", *rows, ""])


def files():
    system = 'file = "a.psf"\ncoordinates = "a.crd"\nparameters = ["a.prm", "b.str"]\n'
    return {
        "a.psf": psf(),
        "a.crd": crd(),
        "a.prm": PARAMETERS,
        "b.str": STREAM,
        "run.toml": f'units = "md"\n[system]\n{system}',
    }
