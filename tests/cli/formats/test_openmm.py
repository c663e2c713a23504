"""An OpenMM System gives the energies that it describes, and what is not supported is refused."""

import re

import MDAnalysis
import numpy as np
import openmm
import openmm_files as xml
import openmm_judge
import pytest
import small_mixture as mixture
from openmm_files import charmm_forces, custom, force, nonbonded, site, standard_bonded, system
from small_mixture import POSITIONS, assert_same_terms, energies, final_state

pytestmark = pytest.mark.filterwarnings(
    "ignore:Unknown element", "ignore:Unknown masses", "ignore:No coordinate reader"
)

BOX = np.diag([2.0, 2.1, 2.2])
OXYGEN, FIRST, SECOND = POSITIONS[mixture.OXYGEN : mixture.SITE]


@pytest.fixture
def write(tmp_path):
    def run_file(text, coordinates=None, settings=""):
        (tmp_path / "system.xml").write_text(text)
        (tmp_path / "start.pdb").write_text(coordinates or mixture.pdb())
        files = 'file = "system.xml"\ncoordinates = "start.pdb"'
        (tmp_path / "run.toml").write_text(f'units = "md"\nseed = 1\n[system]\n{files}\n{settings}')
        return "run.toml", "--device", "reference"

    return run_file


def with_forces(*added, method=xml.NO_CUTOFF, **settings):
    return system([*standard_bonded(), nonbonded(method=method, **settings), *added], BOX)


def test_the_standard_forces_have_their_closed_forms(evaluate):
    assert_same_terms(evaluate(system()), energies())


@pytest.mark.parametrize(("method", "box"), [(xml.CUTOFF_PERIODIC, BOX), (xml.CUTOFF_NON_PERIODIC, 100 * BOX)])
def test_a_cutoff_brings_a_reaction_field(evaluate, method, box):
    positions = POSITIONS.copy()
    positions[-1] += BOX[1]
    found = evaluate(with_forces(method=method), mixture.pdb(positions))
    assert_same_terms(found, energies(positions=positions, box=box))


@pytest.mark.parametrize("method", [xml.EWALD, xml.PME])
def test_the_settings_are_those_of_the_same_keys_in_a_run_file(evaluate, method):
    stated = {"useSwitchingFunction": 1, "switchingDistance": 0.4, "dispersionCorrection": 1, "cutoff": 0.7}
    found = evaluate(with_forces(method=method, ewaldTolerance=1e-6, **stated))
    keys = '[forces]\ncoulomb = "pme"\ntolerance = 1e-6\nswitch = 0.4\ntail_correction = true\ncutoff = 0.7'
    assert found == evaluate(with_forces(method=xml.CUTOFF_PERIODIC), settings=keys)
    assert found["dispersion_correction"] < 0


@pytest.mark.parametrize(("method", "box"), [(xml.NO_CUTOFF, None), (xml.CUTOFF_PERIODIC, BOX)])
def test_the_custom_forces_of_charmm36_have_their_closed_forms(evaluate, method, box):
    assert_same_terms(evaluate(system(charmm_forces(method), BOX)), energies(mixture.charmm(), box=box))


def test_an_improper_that_jumps_near_its_centre_is_taken_the_short_way_round(quadrel, write):
    command = write(system(charmm_forces(improper="k*(theta-theta0)^2")))
    assert_same_terms(quadrel.json("energy", *command)["energy"], energies(mixture.charmm()))
    assert "jumps at 180 degrees" in quadrel("energy", *command).stderr


def test_a_custom_force_is_known_by_its_values_not_its_spelling(evaluate):
    forces = mixture.ForceField(table=mixture.unmixable_table())
    table = np.stack([np.sqrt(forces.table[..., 0]), forces.table[..., 1]], axis=-1)
    only_pairs_14 = nonbonded()
    for particle in only_pairs_14.find("Particles"):
        particle.set("eps", "0")
    respelt = [
        custom("Bond", "half*k*d*d; d = r0-r", "k r0", mixture.BONDS, half=0.5),
        custom("Angle", "k/2*square(theta - t)", "k t", mixture.ANGLES),
        standard_bonded()[-1],
        only_pairs_14,
        xml.type_table(table, energy="(a/r6)^2-b/r6; r6=r^6; a=acoef(type1, type2); b=bcoef(type1, type2)"),
    ]
    assert_same_terms(evaluate(system(respelt)), energies(forces))


def test_ryckaert_bellemans_torsions_are_powers_of_a_cosine(evaluate):
    coefficients = [9.28, 12.16, -13.12, -3.06, 26.24, -31.5]
    rows = xml.listing("Torsions", "Torsion", "p1 p2 p3 p4 c0 c1 c2 c3 c4 c5", [(0, 1, 2, 3, *coefficients)])
    added = np.polyval(coefficients[::-1], -np.cos(mixture.dihedral(*POSITIONS[:4])))
    found = evaluate(with_forces(force("RBTorsionForce", rows)))
    assert found["torsion"] == pytest.approx(energies()["torsion"] + added)


def test_offsets_count_at_the_defaults_of_their_parameters(evaluate):
    pairs = nonbonded()
    pairs.find("Particles")[-1].set("q", "-0.5")
    pairs.find("GlobalParameters").append(xml.element("Parameter", name="lambda", default=0.25))
    pairs.find("ParticleOffsets").append(xml.element("Offset", parameter="lambda", particle=11, q=-2, sig=0, eps=0))
    assert_same_terms(evaluate(system([*standard_bonded(), pairs])), energies())


@pytest.mark.parametrize("energy", ["k*periodicdistance(x, y, z, x0, y0, z0)^2", "k*((x-x0)^2+(y-y0)^2+(z-z0)^2)"])
def test_an_external_well_is_a_restraint(evaluate, energy):
    rows = [(0, *POSITIONS[0]), (2, *POSITIONS[2] + [0.03, -0.04, 0.12])]
    found = evaluate(with_forces(custom("External", energy, "x0 y0 z0", rows, k=500)))
    assert_same_terms(found, energies() | {"restraint": 500 * 0.13**2})


LOCAL_FRAME = {"wo1": 1, "wo2": 0, "wo3": 0, "wx1": -1, "wx2": 0.5, "wx3": 0.5, "wy1": 0, "wy2": -1, "wy3": 1}


@pytest.mark.parametrize(
    ("virtual_site", "position"),
    [
        (site("TwoParticleAverageSite", w1=0.8, w2=0.2), 0.8 * OXYGEN + 0.2 * FIRST),
        (site("ThreeParticleAverageSite", w1=0.7, w2=0.2, w3=0.1), 0.7 * OXYGEN + 0.2 * FIRST + 0.1 * SECOND),
        (
            site("OutOfPlaneSite", w12=-0.3, w13=-0.2, wc=6),
            1.5 * OXYGEN - 0.3 * FIRST - 0.2 * SECOND + 6 * np.cross(FIRST - OXYGEN, SECOND - OXYGEN),
        ),
    ],
    ids=["two", "three", "out of plane"],
)
def test_virtual_sites_are_placed_anew(evaluate, virtual_site, position):
    assert_same_terms(evaluate(system(virtual_site=virtual_site)), energies(site=position))


def test_a_site_in_a_local_frame_is_exact_on_rigid_parents(quadrel, write):
    positions = POSITIONS.copy()
    height = np.sqrt(mixture.OH**2 - mixture.HH**2 / 4)
    positions[8:10] = OXYGEN + np.array([[height, -mixture.HH / 2, 0], [height, mixture.HH / 2, 0]])
    local = site("LocalCoordinatesSite", **LOCAL_FRAME, pos1=-0.04, pos2=0.01, pos3=0.057)
    command = write(system(virtual_site=local), xml.state(positions, 0 * positions, BOX))
    expected = energies(positions=positions, site=OXYGEN + np.array([-0.04, 0.01, 0.057]))
    assert_same_terms(quadrel.json("energy", *command)["energy"], expected)


def test_sites_in_local_frames_and_a_coulomb_bond_are_those_of_openmm(quadrel, tmp_path):
    pairs = openmm_judge.pair_force([0.2, -0.1, 0.3, -0.2, 0.1, 0.4, -0.7], openmm.NonbondedForce.NoCutoff)
    bonds = openmm.CustomBondForce("138.935456*0.02/r + 4*0.2*((0.3/r)^12 - (0.3/r)^6)")
    bonds.addBond(0, 4), pairs.addException(0, 4, 0, 1, 0)
    built = openmm_judge.make_system(5, pairs, bonds)
    frames = [([0, 1, 2, 3], [0.4, 0.3, 0.2, 0.1], [-1, 0.5, 0.5, 0], [0, -1, 0, 1], [0.03, -0.02, 0.05]),
              ([1, 4], [1, 0], [-1, 1], [-1, 1], [-0.1, 0, 0])]  # fmt: skip
    for frame in frames:
        built.setVirtualSite(built.addParticle(0), openmm.LocalCoordinatesSite(*frame))
    context = openmm.Context(built, openmm.VerletIntegrator(0.001), openmm.Platform.getPlatform("Reference"))
    context.setPositions(np.random.default_rng(2).random((7, 3)))
    context.computeVirtualSites()
    state = context.getState(positions=True, energy=True, forces=True)
    openmm_judge.save(tmp_path, built, state)
    ours = quadrel.json("energy", "run.toml", "--device", "cpu", "--precision", "double", "--forces", "f.npy")
    assert ours["energy"]["total"] == pytest.approx(openmm_judge.energy_of(state), rel=1e-7)
    np.testing.assert_allclose(np.load(tmp_path / "f.npy")[:5], openmm_judge.forces_of(state)[:5], rtol=1e-6)


def test_the_system_brings_constraints_a_barostat_and_the_removal_of_drift(quadrel, write, tmp_path):
    barostat = force("MonteCarloBarostat", version=1, frequency=25, pressure=1, temperature=300)
    text = with_forces(barostat, force("CMMotionRemover", version=1, frequency=1), method=xml.CUTOFF_PERIODIC)
    stage = (
        "temperature = 300\n[output]\nthermo_every = 100\ntrajectory_every = 500\n[[stage]]\nsteps = 500\ndt = 5e-4\n"
    )
    assert "needs a thermostat for the barostat" in quadrel("run", *write(text, settings=stage), status=2).stderr

    stage += 'thermostat = { kind = "langevin", temperature = 300, friction = 1 }'
    assert quadrel.json("run", *write(text, settings=stage))["degrees_of_freedom"] == 3 * 11 - 5 - 3
    assert np.ptp(np.genfromtxt(tmp_path / "run.out/thermo.csv", delimiter=",", names=True)["volume"]) > 0
    assert final_state(tmp_path).get_distance(1, 5) == pytest.approx(1.01)
    assert list(MDAnalysis.Universe(tmp_path / "run.out/trajectory.pdb").atoms.elements) == mixture.ELEMENTS


def test_repartitioned_masses_give_the_right_elements_and_stay(quadrel, write, tmp_path):
    """The PDB file states no elements, and a nitrogen now has the mass of a carbon."""
    masses = mixture.REPARTITIONED_MASSES
    stage = "hydrogen_mass = 3.024\n[[stage]]\nsteps = 1\ndt = 1e-6\n[output]\ntrajectory_every = 1"
    quadrel("run", *write(system(masses=masses), settings=stage))
    assert list(MDAnalysis.Universe(tmp_path / "run.out/trajectory.pdb").atoms.elements) == mixture.ELEMENTS
    np.testing.assert_allclose(MDAnalysis.Universe(tmp_path / "run.out/trajectory.psf").atoms.masses, masses)


def test_a_urey_bradley_term_is_no_bond_to_hydrogen(quadrel, write, tmp_path):
    stage = 'constraints = "h-bonds"\nhydrogen_mass = 3.024\n'
    stage += "[[stage]]\nsteps = 1\ndt = 1e-6\n[output]\ntrajectory_every = 1"
    assert quadrel.json("run", *write(system(charmm_forces()), settings=stage))["settings"]["constraints"] == 5
    masses = MDAnalysis.Universe(tmp_path / "run.out/trajectory.psf").atoms.masses
    np.testing.assert_allclose(masses[:7], mixture.REPARTITIONED_MASSES[:7])


def test_a_state_gives_positions_velocities_and_the_box(quadrel, write, tmp_path):
    velocities = np.zeros_like(POSITIONS)
    velocities[-1] = [0.1, -0.2, 0.3]
    state = xml.state(POSITIONS, velocities, 1.1 * BOX)
    quadrel("run", *write(with_forces(method=xml.CUTOFF_PERIODIC), state, "[[stage]]\nsteps = 1\ndt = 1e-9"))
    final = final_state(tmp_path)
    np.testing.assert_allclose(final.cell[:], 11 * BOX)
    np.testing.assert_allclose(final.positions[-1], 10 * POSITIONS[-1])
    np.testing.assert_allclose(final.arrays["velo"][-1], [1, -2, 3], atol=1e-6)


def test_the_box_of_a_state_does_not_make_a_system_periodic(evaluate, tmp_path):
    (tmp_path / "state.xml").write_text(xml.state(POSITIONS, 0 * POSITIONS, BOX))
    assert evaluate(system(), settings='state = "state.xml"') == evaluate(
        system(), (tmp_path / "state.xml").read_text()
    )


@pytest.mark.parametrize(("edge", "used"), [(20.0, 20.0004), (20.5, 20.5)])
def test_a_pdb_box_wins_unless_it_is_the_systems_own_rounded(quadrel, write, tmp_path, edge, used):
    text = system([nonbonded(method=xml.CUTOFF_PERIODIC)], 2.00004 * np.eye(3))
    quadrel("run", *write(text, mixture.pdb(cell=[edge] * 3 + [90] * 3), "[[stage]]\nsteps = 1\ndt = 1e-9"))
    np.testing.assert_allclose(final_state(tmp_path).cell.lengths(), used, rtol=1e-12)


def external(energy):
    return with_forces(custom("External", energy, "", [[0]]))


UNSUPPORTED = {
    'the force "GayBerneForce"': with_forces(force("GayBerneForce")),
    'the force "DrudeForce"': system([force("DrudeForce")], virtual_site=site("LocalCoordinatesSite", p3=0)),
    'the force "AndersenThermostat"': with_forces(force("AndersenThermostat")),
    "the method LJPME": with_forces(method=xml.LJPME),
    "a second NonbondedForce": with_forces(nonbonded()),
    "version 9 of HarmonicBondForce": with_forces(force("HarmonicBondForce", version=9)),
    "version 2 of System": system().replace('type="System" version="1"', 'type="System" version="2"'),
    'the attribute "screening" of NonbondedForce': with_forces(screening=1),
    "MonteCarloMembraneBarostat with the mode ConstantVolume": with_forces(
        force("MonteCarloMembraneBarostat", version=1, surfaceTension=200, pressure=1, temperature=300, zmode=2)
    ),
    'CustomBondForce with the energy "(1-exp(-r))^2"': with_forces(custom("Bond", "(1-exp(-r))^2", "", [(0, 1)])),
    'CustomTorsionForce with the energy "cos(theta)"': with_forces(custom("Torsion", "cos(theta)", "", [range(4)])),
    'CustomExternalForce with the energy "z^4"': external("z^4"),
    'CustomExternalForce with the energy "max(0,x^2+y^2+z^2-1)"': external("max(0,x^2+y^2+z^2-1)"),
    'CustomNonbondedForce with the energy "1/r^12-1/r^4"': system(
        [xml.type_table(mixture.mixed_table(), energy="1/r^12-1/r^4")]
    ),
    "NonbondedForce with Lennard-Jones terms of its own": with_forces(xml.type_table(mixture.mixed_table())),
    'the virtual site "SymmetrySite"': system(virtual_site=site("SymmetrySite")),
}


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_what_is_not_supported_is_refused_by_name(refusal, name):
    assert re.search(rf"system\.xml:\d+: .*{re.escape(name)}.* is not supported", refusal(UNSUPPORTED[name]))


@pytest.mark.parametrize(
    ("mark", "section"),
    [
        ("<Constraint ", '"Constraints"'),
        ("<Angle ", '"HarmonicAngleForce" > "Angles"'),
        ("<Exception ", '"NonbondedForce" > "Exceptions"'),
    ],
)
def test_a_cut_file_names_its_section(refusal, mark, section):
    text = system()
    for cut in (text.rindex(mark), text.rindex(mark) + 15):
        assert re.search(rf"system\.xml:\d+: the XML is cut short.*{section}", refusal(text[:cut]))


def test_a_parameter_with_two_defaults_is_refused(refusal):
    bonds = [custom("Bond", "k*r^2", "", [(0, 1)], k=default) for default in (1, 2)]
    assert 'the global parameter "k" has the default 2 here, but 1' in refusal(with_forces(*bonds))


def test_a_cut_state_names_its_section(refusal):
    text = xml.state(POSITIONS, 0 * POSITIONS, BOX)
    assert re.search('the XML is cut short.*"Velocities"', refusal(system(), text[: text.rindex("<Velocity ")]))


def test_counts_that_disagree_are_both_named(refusal):
    assert "has 11 atoms, but the system has 12" in refusal(system(), mixture.pdb().split("\n", 1)[1])
    assert "has 11 atoms, but the system has 12" in refusal(system(), xml.state(POSITIONS[:11], [], BOX))
    assert "has 12 positions, but 11 velocities" in refusal(system(), xml.state(POSITIONS, POSITIONS[:11], BOX))
    pairs = nonbonded()
    del pairs.find("Particles")[-1]
    assert "the NonbondedForce has 11 particles, but the System has 12" in refusal(system([pairs]))


def test_atoms_in_another_order_are_refused(refusal):
    lines = mixture.pdb().splitlines(keepends=True)
    lines[7], lines[8] = lines[8], lines[7]
    assert 'another order: its atom 9 is "OW"' in refusal(system(), "".join(lines))


def test_a_force_field_file_is_not_a_system(refusal):
    assert 'holds "ForceField"' in refusal(xml.text(xml.element("ForceField")))
