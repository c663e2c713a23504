"""Position restraints under a barostat."""

import numpy as np
import pytest

BEADS = 5

# A gas of 64 atoms and one straight chain, at a pressure that takes a third off the volume.
RUN_FILE = """
    units = "reduced"
    seed = 1
    system = {{ file = "in.gas", temperature = 1{state} }}
    restraint = [{{ atoms = "atom 1:5", stiffness = 2000 }}]
    [[stage]]
    steps = {steps}
    dt = 0.004
    thermostat = {{ kind = "langevin", temperature = 1, friction = 5 }}
    barostat = {{ pressure = 0.12, every = 5 }}
"""


@pytest.fixture
def chain_in_a_gas(tmp_path):
    places = [(1.25 + bead, 0.05, 0.05) for bead in range(-3, BEADS - 3)]  # through a face
    places += [tuple(1.25 + 2.5 * site) for site in np.indices((4, 4, 4)).reshape(3, -1).T]
    atoms = [f"{k + 1} {max(1, k - 3)} 1 {x % 10} {y} {z}" for k, (x, y, z) in enumerate(places)]
    bonds = [f"{k} 1 {k} {k + 1}" for k in range(1, BEADS)]
    header = ["gas\n", f"{len(atoms)} atoms\n1 atom types\n{len(bonds)} bonds\n1 bond types"]
    box = [f"0 10 {axis}lo {axis}hi" for axis in "xyz"]
    sections = ["\nMasses\n\n1 1", "\nAtoms # bond\n", *atoms, "\nBonds\n", *bonds]
    (tmp_path / "gas.data").write_text("\n".join([*header, *box, *sections]) + "\n")
    (tmp_path / "in.gas").write_text("""
        units lj
        atom_style bond
        read_data gas.data
        pair_style lj/cut 1.122462
        pair_coeff 1 1 1 1
        bond_style harmonic
        bond_coeff 1 10 1
    """)

    def write(steps, state=""):
        (tmp_path / "run.toml").write_text(RUN_FILE.format(steps=steps, state=state))
        return "run.toml"

    return write


@pytest.mark.parametrize("device", ["cpu", "reference"])
def test_a_restrained_chain_keeps_its_length_as_the_box_shrinks(quadrel, tmp_path, chain_in_a_gas, device):
    summary = quadrel.json("run", chain_in_a_gas(3000), "--device", device, "--precision", "double")
    assert np.genfromtxt(tmp_path / "run.out/thermo.csv", delimiter=",", names=True)["volume"][-1] < 850
    chain = np.loadtxt(tmp_path / "run.out/final.xyz", skiprows=2, usecols=(1, 2, 3))[:BEADS]
    assert np.linalg.norm(chain[-1] - chain[0]) == pytest.approx(BEADS - 1, abs=0.1)

    # A run that starts from that state has its restraints where this one left them.
    again = chain_in_a_gas(0, ', state = "run.out/final.xyz"')
    energy = quadrel.json("energy", again, "--device", device, "--precision", "double")["energy"]
    assert energy["restraint"] == pytest.approx(summary["energy"]["restraint"], rel=1e-9)


def test_verify_follows_the_restraints_through_a_barostat(quadrel, chain_in_a_gas):
    assert quadrel.json("verify", chain_in_a_gas(100), "--device", "cpu", "--precision", "double")["passed"]
