"""`verify` under PME, in crystals that have a shell of like charges just beyond the cutoff."""

import itertools

import numpy as np
import pytest


@pytest.mark.parametrize("cell", [6 * np.eye(3), [[6, 0, 0], [4, 6, 0], [-4, 2, 6]]], ids=["cubic", "skewed"])
def test_rock_salt_agrees_at_the_default_tolerance(quadrel, tmp_path, cell):
    rows = [f"A {x} {y} {z} {5 * (-1) ** (x + y + z)}\n" for x, y, z in itertools.product(range(6), repeat=3)]
    lattice = " ".join(str(number) for number in np.ravel(cell))
    header = f'216\nLattice="{lattice}" Properties=species:S:1:pos:R:3:charge:R:1\n'
    (tmp_path / "salt.xyz").write_text(header + "".join(rows))
    (tmp_path / "run.toml").write_text("""
        units = "reduced"
        system.file = "salt.xyz"
        forces = { cutoff = 1.99, coulomb = "pme" }
        type = [{ name = "A", mass = 1, sigma = 0.9, epsilon = 1 }]
    """)
    assert b"FAILED" not in quadrel("verify", "run.toml", "--device", "cpu", "--threads", "1").stdout
