"""Amber's topologies and restarts give the energies that they describe, and what is not supported is refused."""

import gzip
import re

import MDAnalysis
import numpy as np
import openmm_files
import pytest
import small_mixture as mixture
from amber_files import map_sections, prmtop, rst7, sections, write_netcdf
from ase.geometry import cellpar_to_cell
from small_mixture import POSITIONS, ForceField, assert_same_terms, energies, final_state

pytestmark = pytest.mark.filterwarnings(
    "ignore:DCDReader", "ignore:Unknown element", "ignore:Unknown masses", "ignore:No coordinate reader"
)

BRICK = [30, 31, 32, 90, 90, 90]
OCTAHEDRON = [24, 24, 24, *[109.4712206] * 3]
DODECAHEDRON = [27, 27, 27, 60, 60, 90]
VELOCITIES = np.random.default_rng(1).normal(size=POSITIONS.shape).round(3)
ONE_STEP = "[[stage]]\nsteps = 1\ndt = 1e-6\n[output]\ntrajectory_every = 1"


@pytest.fixture
def write(tmp_path):
    """Writes run.toml and its two files. `restart` is False if the test has written that."""

    def run_file(topology=None, restart=None, settings=""):
        topology = topology or sections()
        (tmp_path / "a.prmtop").write_text(topology if isinstance(topology, str) else prmtop(topology), newline="")
        if restart is not False:
            (tmp_path / "a.rst7").write_text(restart or rst7(), newline="")
        system = 'file = "a.prmtop"\ncoordinates = "a.rst7"\nconstraints = "h-bonds"'
        (tmp_path / "run.toml").write_text(f'units = "md"\n[system]\n{system}\n{settings}')
        return "run.toml", "--device", "reference"

    return run_file


FORCE_FIELDS = {
    "plain": ForceField(),
    "CMAP": ForceField(has_map=True),
    "scales by torsion": ForceField(
        divisors_14=[(1.0, 1.0), (1.2, 2.0), (2.0, 6.0), (1.5, 1.1), (1.2, 2.0), (1.0, 3.0)]
    ),
    "off-diagonal": ForceField(mixture.unmixable_table(), mixture.unmixable_table()),
    "CHARMM": mixture.charmm(),
}


@pytest.mark.parametrize("forces", FORCE_FIELDS.values(), ids=FORCE_FIELDS)
def test_each_term_has_its_closed_form(evaluate, forces):
    assert_same_terms(evaluate(sections(forces)), energies(forces))


def test_an_old_file_has_ambers_scales_and_no_elements(evaluate):
    old = {flag: values for flag, values in sections().items() if not flag.endswith(("SCALE_FACTOR", "ATOMIC_NUMBER"))}
    assert_same_terms(evaluate(old), energies())


def test_a_pair_across_a_ring_counts_once(evaluate):
    topology = sections()
    topology["DIHEDRALS_WITHOUT_HYDROGEN"][1] = np.abs(topology["DIHEDRALS_WITHOUT_HYDROGEN"][1])
    assert_same_terms(evaluate(topology), energies())


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: re.sub(r" *\n", "\n\n", text).replace("a title\n\n", "\n"),
        lambda text: re.sub(r"(?m)^.*$", lambda line: line[0].ljust(80), text),
        lambda text: re.sub(r"(\d)E([+-])", r"\1D\2", text),
        lambda text: text.replace("%FORMAT", "%COMMENT by hand\n%FORMAT"),
        lambda text: text.replace("%FORMAT(20a4)\ntest", "%FORMAT(a)\na title of any length"),
    ],
    ids=["CRLF", "blank lines", "padded", "Fortran exponents", "comments", "free title"],
)
def test_retyped_files_read_alike(evaluate, retype):
    assert_same_terms(evaluate(retype(prmtop(sections())), retype(rst7())), energies())


@pytest.mark.parametrize(
    ("flag", "values", "feature"),
    [
        ("LENNARD_JONES_CCOEF", [1.0] * 21, "12-6-4"),
        ("HBOND_ACOEF", [7557.0], "10-12"),
        ("IPOL", [1], "polarisation"),
        ("POLARIZABILITY", [1.0] * 12, "polarisation"),
        ("AMOEBA_FORCEFIELD", [1], "AMOEBA"),
        ("BOND_STIFFNESS_PULL_ADJ", [50.0] * 10, "bond that stiffens"),
        ("EXPVDWMODEL_BETA", [1.0], "exponential"),
        ("LES_NTYP", [2], "locally enhanced"),
        ("ANGLE_CUBIC_CONSTANT", [1.0], "energy term"),
    ],
)
def test_an_unsupported_section_is_refused_by_name(refusal, flag, values, feature):
    assert re.search(rf"a\.prmtop:\d+: .*{feature}.*{flag}.* not supported", refusal(sections() | {flag: values}))


def test_a_topology_of_several_beads_is_refused(refusal):
    topology = sections()
    assert "NCOPY" in refusal(topology | {"POINTERS": [*topology["POINTERS"], 8]})


def test_a_negative_periodicity_brings_the_next_term_with_it(evaluate, refusal):
    """The first two torsions have the same atoms."""
    topology = sections()
    topology["DIHEDRALS_WITHOUT_HYDROGEN"] = np.delete(topology["DIHEDRALS_WITHOUT_HYDROGEN"], 1, axis=0)
    topology["POINTERS"][[7, 14]] -= 1
    topology["DIHEDRAL_PERIODICITY"][0] *= -1
    assert_same_terms(evaluate(topology), energies())
    topology["DIHEDRAL_PERIODICITY"][-1] *= -1
    assert "more terms of its torsion must follow" in refusal(topology)


def test_maps_under_both_their_names_count_once(evaluate):
    forces = mixture.charmm()
    assert_same_terms(evaluate(sections(forces) | map_sections("CMAP")), energies(forces))


def test_a_bond_may_be_longer_than_half_the_box(evaluate):
    topology = sections(cell=BRICK)
    topology["BONDS_WITHOUT_HYDROGEN"] = np.vstack(
        [topology["BONDS_WITHOUT_HYDROGEN"], [0, 3 * 11, topology["POINTERS"][15] + 1]]
    )
    topology["BOND_FORCE_CONSTANT"] = [*topology["BOND_FORCE_CONSTANT"], 1.0]
    topology["BOND_EQUIL_VALUE"] = [*topology["BOND_EQUIL_VALUE"], 19.0]
    topology["POINTERS"][[3, 12, 15]] += 1
    positions = POSITIONS.copy()
    positions[-1] = positions[0] + [2, 0, 0]
    found = evaluate(topology, rst7(positions), mixture.REACTION_FIELD)
    assert found["bond"] == pytest.approx(energies()["bond"] + 4.184)


def test_an_unknown_section_gets_a_note(quadrel, write):
    assert '"NOVELTY" is not used' in quadrel("energy", *write(sections() | {"NOVELTY": [1]})).stderr


def test_a_cut_topology_names_its_section(refusal):
    topology = sections(mixture.charmm(), BRICK)
    text = prmtop(topology)
    for flag in topology:
        start = text.index(f"%FLAG {flag}\n")
        end = (text + "%FLAG").index("%FLAG", start + 1)
        for cut in (start + len(f"%FLAG {flag}\n"), end - 5):
            assert re.search(rf"section {flag}\b.*cut short|cut short.*section {flag}\b", refusal(text[:cut])), flag


def test_an_index_out_of_range_names_its_section(refusal):
    topology = sections()
    topology["ANGLES_WITHOUT_HYDROGEN"][1, 0] = 36
    assert "value 5 of the section ANGLES_WITHOUT_HYDROGEN is 36" in refusal(topology)


@pytest.mark.parametrize("numbers", [[6, 7, 6, 6, 7, 1, 1, 8, 1, 1, -1, 17], [-1] * 12])
def test_odd_names_and_repartitioned_masses_give_the_right_sites_and_elements(quadrel, write, tmp_path, numbers):
    masses = mixture.REPARTITIONED_MASSES
    topology = sections() | {"MASS": masses, "ATOMIC_NUMBER": numbers}
    topology["AMBER_ATOM_TYPE"][mixture.SITE] = "MW"
    assert_same_terms(quadrel.json("energy", *write(topology))["energy"], energies())

    summary = quadrel.json("run", *write(topology, settings="hydrogen_mass = 3.024\n" + ONE_STEP))
    assert summary["degrees_of_freedom"] == 3 * 11 - 5 - 3
    atoms = MDAnalysis.Universe(tmp_path / "run.out/trajectory.pdb").atoms
    assert list(atoms.elements) == mixture.ELEMENTS
    assert list(atoms.residues.resnames) == list(mixture.RESIDUES)
    assert mixture.distance(*atoms.positions[[mixture.OXYGEN, mixture.SITE]]) == pytest.approx(0.125, abs=0.002)
    np.testing.assert_allclose(MDAnalysis.Universe(tmp_path / "run.out/trajectory.psf").atoms.masses, masses)


def test_the_lone_pairs_of_five_site_water_lie_behind_the_oxygen(quadrel, write, tmp_path):
    topology = sections()
    topology["MASS"] = [*mixture.MASSES[:-1], 0.0]  # the ion becomes the second point
    topology["AMBER_ATOM_TYPE"][-1] = "EP"
    topology["BOND_EQUIL_VALUE"][-1] = 0.7
    heavy_bonds = topology["BONDS_WITHOUT_HYDROGEN"]
    topology["BONDS_WITHOUT_HYDROGEN"] = np.vstack([heavy_bonds, np.add(heavy_bonds[-1], [0, 3, 0])])
    topology["POINTERS"][[3, 12]] += 1
    quadrel("run", *write(topology, settings=ONE_STEP.replace("1e-6", "1e-12")))

    oxygen, first, second, *points = final_state(tmp_path).positions[mixture.OXYGEN :]
    assert np.degrees(mixture.angle(points[0], oxygen, points[1])) == pytest.approx(109.47)
    for point in points:
        assert mixture.distance(point, oxygen) == pytest.approx(0.7)
        assert mixture.distance(point, first) == pytest.approx(mixture.distance(point, second))
        assert np.dot(point - oxygen, first + second - 2 * oxygen) < 0


@pytest.mark.parametrize("bond", [(0, mixture.SITE), (0, 4)], ids=["on a carbon", "loose"])
def test_an_extra_point_that_no_water_holds_is_refused(refusal, bond):
    topology = sections()
    topology["BONDS_WITHOUT_HYDROGEN"][-1, :2] = np.multiply(3, bond)
    assert "no bond to the oxygen of a water, such as atom 11 (MW of T4X 2)" in refusal(topology)


def test_a_water_with_an_angle_in_place_of_its_third_bond_is_the_same(evaluate):
    """LEaP bonds the two hydrogens. ParmEd keeps the angle of a water that comes from another program."""
    topology = sections()
    topology["BONDS_INC_HYDROGEN"] = topology["BONDS_INC_HYDROGEN"][:-1]
    topology["ANGLES_INC_HYDROGEN"] = [3 * 8, 3 * mixture.OXYGEN, 3 * 9, len(mixture.ANGLES) + 1]
    topology["ANGLE_FORCE_CONSTANT"] = [*topology["ANGLE_FORCE_CONSTANT"], 100.0]
    topology["ANGLE_EQUIL_VALUE"] = [*topology["ANGLE_EQUIL_VALUE"], 2 * np.arcsin(mixture.HH / 2 / mixture.OH)]
    topology["POINTERS"][[2, 4, 16]] += [-1, 1, 1]
    assert_same_terms(evaluate(topology), energies())


def spread_over(cell):
    """The box; whole molecules, with the ion near an image of the others; and the same atoms wrapped one by one."""
    box = cellpar_to_cell(cell) / 10
    whole = POSITIONS - POSITIONS[2]
    whole[-1] += box[2] - box[0]
    return box, whole, whole @ np.linalg.inv(box) % 1 @ box


@pytest.mark.parametrize("cell", [BRICK, OCTAHEDRON, DODECAHEDRON, [25, 25, 25, 90, 120, 90]], ids=str)
@pytest.mark.parametrize("has_velocities", [False, True])
def test_split_molecules_take_the_box_of_the_restart(evaluate, cell, has_velocities):
    box, whole, split = spread_over(cell)
    assert mixture.distance(split[1], split[2]) > 1
    restart = rst7(split, VELOCITIES if has_velocities else None, cell)
    found = evaluate(sections(cell=[40, 40, 40, *cell[3:]]), restart, mixture.REACTION_FIELD)
    assert_same_terms(found, energies(positions=whole, box=box))


def test_a_restart_with_no_box_takes_that_of_the_topology(evaluate):
    box, whole, split = spread_over(OCTAHEDRON)
    found = evaluate(sections(cell=OCTAHEDRON), rst7(split), mixture.REACTION_FIELD)
    assert_same_terms(found, energies(positions=whole, box=box))


@pytest.mark.parametrize(("ifbox", "cell"), [(3, DODECAHEDRON), (1, DODECAHEDRON), (3, [27, 27, 27, 90, 90, 120])])
def test_a_triclinic_box_must_come_from_the_restart(evaluate, refusal, ifbox, cell):
    topology = sections(cell=cell)
    topology["POINTERS"][27] = ifbox
    assert "only one of its three angles" in refusal(topology, settings=mixture.REACTION_FIELD)
    box, whole, split = spread_over(cell)
    assert_same_terms(
        evaluate(topology, rst7(split, cell=cell), mixture.REACTION_FIELD), energies(positions=whole, box=box)
    )


def test_the_default_box_of_an_openmm_state_is_no_box(quadrel, evaluate, tmp_path):
    state = openmm_files.state(POSITIONS, 0 * POSITIONS, 2 * np.eye(3))
    (tmp_path / "state.xml").write_text(state)
    assert_same_terms(evaluate(restart=state), energies())
    assert_same_terms(evaluate(settings='state = "state.xml"'), energies())


@pytest.mark.parametrize(
    ("attribute", "name"), [({"units": "nanometer"}, '"nanometer"'), ({"add_offset": 1.0}, "add_offset")]
)
def test_netcdf_coordinates_outside_the_convention_are_refused(refusal, tmp_path, attribute, name):
    write_netcdf(tmp_path / "a.rst7", POSITIONS, VELOCITIES, BRICK, **attribute)
    assert re.search(f"{name} (for|on) the coordinates is not supported", refusal(restart=False))


def test_numbers_may_touch(evaluate):
    restart = rst7(POSITIONS + np.array([-20, 150, -30]))
    assert "-199.00000001502.0000000-297.0000000" in restart
    assert_same_terms(evaluate(restart=restart), energies())


@pytest.mark.parametrize("form", ["text", "classic", "64-bit offset", "gzipped"])
def test_a_restart_gives_its_velocities_and_its_cell_to_the_results(quadrel, write, tmp_path, form):
    box, whole, split = spread_over(OCTAHEDRON)
    path = tmp_path / "a.rst7"
    write_netcdf(path, split, VELOCITIES, OCTAHEDRON, version=1 if form == "classic" else 2)
    if form == "gzipped":
        path.write_bytes(gzip.compress(path.read_bytes()))
    restart = form == "text" and rst7(split, VELOCITIES, OCTAHEDRON)
    command = write(sections(cell=BRICK), restart, f"{mixture.REACTION_FIELD}\n{ONE_STEP}")
    assert_same_terms(quadrel.json("energy", *command)["energy"], energies(positions=whole, box=box))

    assert "the box differs" in quadrel("run", *command).stderr
    final = final_state(tmp_path)
    np.testing.assert_allclose(final.arrays["velo"][-1], 10 * VELOCITIES[-1], atol=1e-3)
    frames = MDAnalysis.Universe(tmp_path / "run.out/trajectory.psf", tmp_path / "run.out/trajectory.dcd")
    np.testing.assert_allclose(frames.dimensions, OCTAHEDRON, rtol=1e-6)
    assert frames.bonds.values(pbc=False).max() < 1.6


@pytest.mark.parametrize(
    ("restart", "message"),
    [
        (rst7(POSITIONS[:11]), "has 11 atoms, but the system has 12"),
        (rst7()[:-73], "a.rst7:7: the positions end after 10 of 12 atoms; the file is cut short"),
        (rst7()[:-3], "a.rst7:8: the file is cut short within a number of the positions"),
        (rst7(velocities=VELOCITIES)[: -5 * 73], "neither the velocities of 12 atoms nor a box"),
        (rst7().replace("   1.0000000", "*" * 12), "too large for its columns"),
        (rst7(cell=[30, 30, 30, 130, 130, 130]), "the box has no volume"),
    ],
    ids=["count", "cut line", "cut number", "cut velocities", "stars", "angles"],
)
def test_a_faulty_restart_names_its_fault(refusal, restart, message):
    assert message in refusal(restart=restart)


def test_a_faulty_netcdf_file_names_its_fault(refusal, tmp_path):
    path = tmp_path / "a.rst7"
    write_netcdf(path, POSITIONS[:11], VELOCITIES[:11], BRICK)
    assert "has 11 atoms, but the system has 12" in refusal(restart=False)
    path.write_bytes(path.read_bytes()[:-100])
    assert re.search(
        "the (coordinates|velocities) cannot be read; the NetCDF file is cut short", refusal(restart=False)
    )
