"""Making the benchmarks' inputs. A box of water from OpenMM's package stands in for the published structures."""

import hashlib
import tomllib
from pathlib import Path

import dhfr
import openmm
import openmm_runs
import openmm_sources
import protein_inputs
import pytest
from openmm import app
from protein_cases import CASES
from trial import TrialError

WATER = Path(app.__file__).parent / "data" / "tip3p.pdb"


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    names = ["dhfr", "dhfr-rf", "dhfr-npt", "dhfr-rescale-npt", "dhfr27"]
    protein_inputs.make(folder, names, lambda name: WATER.read_bytes())
    return folder


def test_a_source_is_taken_only_with_its_checksum(tmp_path, monkeypatch):
    monkeypatch.setitem(openmm_sources.FILES, "a.pdb", ("systems", hashlib.sha256(b"END\n").hexdigest()))
    with pytest.raises(openmm_sources.SourceError, match=r"cannot read .*systems/a\.pdb"):
        openmm_sources.read("a.pdb", tmp_path)
    (tmp_path / "systems").mkdir()
    (tmp_path / "systems/a.pdb").write_bytes(b"END\n")
    assert openmm_sources.read("a.pdb", tmp_path) == b"END\n"
    (tmp_path / "systems/a.pdb").write_bytes(b"END\r\n")
    with pytest.raises(openmm_sources.SourceError, match="another checksum"):
        openmm_sources.read("a.pdb", tmp_path)


@pytest.mark.parametrize("name", CASES)
def test_a_run_file_names_inputs_that_have_a_recipe(name, tmp_path):
    case = CASES[name]
    system = tomllib.loads(case.run_file())["system"]
    named = [((tmp_path / case.path).parent / system[key]).resolve() for key in ("file", "coordinates")]
    assert named == [tmp_path / case.inputs.folder / file for file in (case.inputs.file, case.inputs.coordinates)]
    assert case.inputs in protein_inputs.RECIPES


def test_the_peers_find_the_cases(cases, monkeypatch):
    monkeypatch.setenv("QUADREL_CASES", str(cases))
    for name in dhfr.RUN_FILES:
        inputs = dhfr.read_inputs(name)
        assert inputs.system.is_file()
        assert inputs.coordinates.is_file()


@pytest.mark.parametrize("name", ["dhfr-rf", "dhfr-npt"])
def test_both_engines_get_the_same_energy(name, cases, quadrel):
    run_file = cases / CASES[name].path
    system, _, positions = openmm_runs.read_inputs(run_file.parent, tomllib.loads(run_file.read_text()))
    context = openmm.Context(system, openmm.VerletIntegrator(1), openmm.Platform.getPlatformByName("Reference"))
    context.setPositions(positions)
    theirs = context.getState(getEnergy=True).getPotentialEnergy().value_in_unit(openmm.unit.kilojoule_per_mole)
    assert quadrel.json("energy", run_file, "--device", "cpu")["energy"]["total"] == pytest.approx(theirs, rel=2e-4)


def test_openmm_gets_the_settings_of_the_stage(cases):
    context = openmm_runs.start(cases / CASES["dhfr-npt"].path, "Reference", {})
    assert isinstance(context.getIntegrator(), openmm.LangevinMiddleIntegrator)
    assert context.getIntegrator().getStepSize() == 0.004 * openmm.unit.picosecond
    assert context.getParameter(openmm.MonteCarloBarostat.Pressure()) == 1

    context = openmm_runs.start(cases / CASES["dhfr-rf"].path, "Reference", {})
    assert isinstance(context.getIntegrator(), openmm.VerletIntegrator)
    assert not any(isinstance(force, openmm.CMMotionRemover) for force in context.getSystem().getForces())


@pytest.mark.parametrize(("name", "reason"), [("dhfr-rescale-npt", "rescale"), ("dhfr27", "replicate")])
def test_what_openmm_cannot_match_is_refused(name, reason, cases):
    with pytest.raises(TrialError, match=reason):
        openmm_runs.start(cases / CASES[name].path, "Reference", {})


def test_heavy_hydrogens_are_those_that_openmm_would_make():
    topology = app.PDBFile(str(WATER.with_name("test.pdb"))).topology
    force_field = app.ForceField("amber14/protein.ff14SB.xml", "amber14/tip3p.xml")
    ours, theirs = force_field.createSystem(topology), force_field.createSystem(topology, hydrogenMass=3)
    openmm_runs.set_hydrogen_mass(ours, topology, 3)

    def masses(system):
        return [system.getParticleMass(atom.index) / openmm.unit.dalton for atom in topology.atoms()]

    assert masses(ours) == pytest.approx(masses(theirs))
