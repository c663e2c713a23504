import ase.build
import ase.units
import numpy as np
import pytest
from ase.calculators.calculator import PropertyNotImplementedError
from ase.calculators.lj import LennardJones
from ase.optimize import BFGS
from quadrel import InputError
from quadrel.ase import Quadrel

SIGMA, EPSILON, CUTOFF = 3.4, 0.0104, 7.0  # Å and eV


def argon(units="md", cutoff=CUTOFF):
    length, energy = (0.1, ase.units.mol / ase.units.kJ) if units == "md" else (1, 1)
    settings = {"units": units, "type": [{"name": "Ar", "sigma": SIGMA * length, "epsilon": EPSILON * energy}]}
    return Quadrel(settings | {"forces": cutoff and {"cutoff": cutoff * length, "shift": True}}, device="cpu")


def assert_same_as_ase(atoms):
    twin = atoms.copy()
    twin.calc = LennardJones(sigma=SIGMA, epsilon=EPSILON, rc=CUTOFF)
    assert atoms.get_potential_energy() == pytest.approx(twin.get_potential_energy(), rel=1e-10)
    np.testing.assert_allclose(atoms.get_forces(), twin.get_forces(), atol=1e-10)
    if atoms.pbc.all():
        np.testing.assert_allclose(atoms.get_stress(), twin.get_stress(), rtol=1e-6)


@pytest.mark.parametrize("units", ["md", "reduced"])
def test_it_agrees_with_the_calculator_of_ase_through_every_change(units):
    atoms = ase.build.bulk("Ar").repeat(5)
    atoms.calc = argon(units)
    for change in [
        lambda: atoms.rattle(0.1, seed=1),
        lambda: atoms.rattle(0.1, seed=2),
        lambda: atoms.set_cell(atoms.cell @ [[1, 0.02, 0], [0, 1.03, 0], [0.01, 0, 1]], scale_atoms=True),
        lambda: atoms.pop(7),
        lambda: atoms.set_pbc([True, False, True]),
        lambda: atoms.set_pbc(False),
    ]:
        change()
        assert_same_as_ase(atoms)
    with pytest.raises(PropertyNotImplementedError):
        atoms.get_stress()


def test_an_optimiser_finds_the_minimum_of_a_pair():
    atoms = ase.Atoms("Ar2", [[0, 0, 0], [4, 0, 0]], calculator=argon(cutoff=None))
    BFGS(atoms, logfile=None).run(fmax=1e-7)
    assert atoms.get_distance(0, 1) == pytest.approx(2 ** (1 / 6) * SIGMA, rel=1e-5)


def test_charges_count_and_an_unknown_element_is_named():
    atoms = ase.Atoms("NaCl", [[0, 0, 0], [3, 0, 0]], charges=[1, -1])
    atoms.calc = Quadrel({"units": "md"}, device="cpu")
    assert atoms.get_potential_energy() == pytest.approx(-ase.units.Hartree * ase.units.Bohr / 3, rel=1e-7)
    atoms.calc = argon(cutoff=None)
    with pytest.raises(InputError, match='unknown species "Cl"'):
        atoms.get_forces()


def test_settings_that_name_a_system_take_only_the_positions(tmp_path):
    (tmp_path / "pair.xyz").write_text(
        "2\nProperties=species:S:1:pos:R:3:mass:R:1:charge:R:1\nA 0 0 0 1 2\nA 1 0 0 1 3\n"
    )
    atoms = ase.Atoms("H2", [[0, 0, 0], [0, 4, 0]])
    atoms.calc = Quadrel({"units": "reduced", "system": {"file": tmp_path / "pair.xyz"}}, device="cpu")
    assert atoms.get_potential_energy() == pytest.approx(2 * 3 / 4)
