"""CHARMM's PSF, parameter and coordinate files, against OpenMM's reading of them."""

import re
import tomllib

import charmm_files
import numpy as np
import openmm
import openmm_judge
import pytest
from charmm_files import crd, files, psf
from gromacs_files import write
from openmm import app

ON_CPU = ["--device", "cpu", "--precision", "double"]


def energies(quadrel, *words):
    return quadrel.json("energy", "run.toml", *ON_CPU, *words)["energy"]


@pytest.mark.filterwarnings("ignore")
def test_every_term_has_the_energy_and_forces_of_openmm(quadrel, tmp_path):
    write(tmp_path, files())
    parameters = app.CharmmParameterSet(str(tmp_path / "a.prm"), str(tmp_path / "b.str"))
    system = app.CharmmPsfFile(str(tmp_path / "a.psf")).createSystem(parameters)
    context = openmm.Context(system, openmm.VerletIntegrator(0.001), openmm.Platform.getPlatform("Reference"))
    context.setPositions(charmm_files.POSITIONS / 10)
    context.computeVirtualSites()
    state = context.getState(energy=True, forces=True)
    assert energies(quadrel, "--forces", "f.npy")["total"] == pytest.approx(openmm_judge.energy_of(state), rel=1e-7)
    has_mass = [kind != "LP" for _, kind, _, _ in charmm_files.ATOMS]
    np.testing.assert_allclose(
        np.load(tmp_path / "f.npy")[has_mass], openmm_judge.forces_of(state)[has_mass], atol=1e-3
    )


@pytest.mark.parametrize(
    "changed",
    [
        {"a.psf": psf("")},
        {"a.psf": psf("NAMD").replace(" PROA ", "      ")},
        {"a.crd": crd(extended=True)},
        {"a.prm": charmm_files.PARAMETERS.lower().replace(" ", "\t").replace("\n", "\r\n")},
        {
            "a.prm": "open read card unit 10 name toppar/A.prm\nread para card unit 10\n",
            "toppar/A.prm": charmm_files.PARAMETERS,
        },
    ],
    ids=["numbered types", "psfgen", "extended card", "untidy", "named in a stream"],
)
def test_every_form_gives_the_same(quadrel, tmp_path, changed):
    write(tmp_path, files())
    expected = energies(quadrel)
    write(tmp_path, changed)
    assert energies(quadrel) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("function", ["force", "charmm", "gromacs-force"])
@pytest.mark.parametrize("r", [0.4, 1.1])
def test_a_switch_has_its_formula_and_a_force_that_is_its_slope(quadrel, tmp_path, function, r):
    start, cutoff = 1.0, 1.2

    def power(n, r):
        if function == "charmm":
            x = max(0, r**2 - start**2) / (cutoff**2 - start**2)
            return r**-n * (1 - 3 * x**2 + 2 * x**3)
        if function == "force":
            m = n / 2
            return (
                r**-n - (start * cutoff) ** -m if r < start else (r**-m - cutoff**-m) ** 2 / (1 - (start / cutoff) ** m)
            )
        width = cutoff - start
        a = -n * ((n + 4) * cutoff - (n + 1) * start) / (cutoff ** (n + 2) * width**2)
        b = n * ((n + 3) * cutoff - (n + 1) * start) / (cutoff ** (n + 2) * width**3)
        unshifted = [x**-n - a * max(0, x - start) ** 3 / 3 - b * max(0, x - start) ** 4 / 4 for x in (r, cutoff)]
        return unshifted[0] - unshifted[1]

    def energy(r):
        return 4 * (0.35**12 * power(12, r) - 0.35**6 * power(6, r))

    settings = f'forces = {{ cutoff = {cutoff}, switch = {start}, switch_function = "{function}" }}\n'
    argon = 'units = "md"\nsystem.file = "a.xyz"\ntype = [{ name = "Ar", mass = 40, sigma = 0.35, epsilon = 1 }]\n'
    write(tmp_path, {"a.xyz": f"2\n\nAr 0 0 0\nAr {10 * r} 0 0\n", "run.toml": argon + settings})
    assert energies(quadrel, "--forces", "f.npy")["lj"] == pytest.approx(energy(r), rel=1e-9)
    assert np.load(tmp_path / "f.npy")[0, 0] == pytest.approx((energy(r + 1e-6) - energy(r - 1e-6)) / 2e-6, rel=1e-6)


STIFF = "read para card flex append\nBONDS\nH N 900 2\nEND\n"


@pytest.mark.parametrize(
    ("script", "is_read"),
    [
        (STIFF, True),
        (f"return\n{STIFF}", False),
        (f"set model 1\nif model eq 1 then\nreturn\nendif\n{STIFF}", False),
        (f"set model = 2\nif @model .eq. 1 then\nreturn\nelse\n{STIFF}endif", True),
        (f"if @?model eq 1 then\nif 1 lt 2 then\n{STIFF}else\n{STIFF}endif\nendif", False),
        ("set a 10\nif @a gt 9 stream stiff.str", True),
        ("set a 10\nif @a lt 9 stream stiff.str", False),
        (f'set nat ?NATC\nif "@NAT" ne "?NATC" if @nat ne 0 set app append\n{STIFF}', True),
    ],
)
def test_a_stream_is_followed_as_a_script(quadrel, tmp_path, script, is_read):
    texts = files() | {"stiff.str": STIFF, "c.str": ""}
    write(tmp_path, texts)
    plain = energies(quadrel)["bond"]
    write(tmp_path, {"run.toml": texts["run.toml"].replace('"b.str"', '"b.str", "c.str"'), "c.str": script})
    assert (energies(quadrel)["bond"] > plain + 100) == is_read


def test_all_missing_parameters_are_listed_at_once(quadrel, tmp_path):
    lacking = charmm_files.PARAMETERS.replace("H N 400 1", "H H four 1").replace("X CT N X", "X N N X")
    write(tmp_path, files() | {"a.prm": lacking.replace("CL 0 -0.3 1.9\n", "")})
    message = quadrel("energy", "run.toml", status=2).stderr
    for expected in [
        'a.prm:13: a parameter must be a number, not "FOUR"',
        'do not have the type "CL"',
        'no bond for "H N"',
        'no dihedral for "CT CT N H"',
    ]:
        assert expected in message
    assert re.search(r"a\.psf:\d+: the parameters have no bond", message)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("a.psf", "PSF CMAP", "PSF DRUDE", "Drude force field is not supported"),
        ("a.psf", "12 !NBOND", "13 !NBOND", "has fewer entries than its count"),
        ("a.psf", "12 !NBOND", "11 !NBOND", "has more entries than its count"),
        ("a.psf", "!NCRTERM", "!MOLNT", "the first line says CMAP"),
        ("a.prm", "nbxmod 5", "nbxmod 3", "only NBXMOD 5"),
        ("a.prm", "N CT 8", "N CT 10", "has too few energies"),
        ("b.str", "return", "stream b.str", "reads itself"),
        ("b.str", "return", "if ?NATC gt 0 stream a.prm", "only a running CHARMM can decide"),
        ("a.prm", "CL 0 -0.3", "C* 0 -0.3", 'a pattern of types, such as "C*"'),
        ("a.crd", "  -1.20000", "9999.00000", "has no position"),
        ("run.toml", "parameters", "# parameters", "a PSF has no force field"),
        ("run.toml", "parameters", "box = [3, 3]\nparameters", "three lengths"),
    ],
)
def test_a_fault_is_named(quadrel, tmp_path, name, old, new, cause):
    write(tmp_path, files() | {name: files()[name].replace(old, new, 1)})
    assert cause in quadrel("energy", "run.toml", status=2).stderr


def test_init_finds_the_files_and_takes_the_usual_cutoffs(quadrel, tmp_path):
    write(tmp_path, files())
    quadrel("init", "a.psf", "--box", "4", "4", "5", "--overwrite")
    draft = tomllib.loads((tmp_path / "run.toml").read_text())
    assert draft["forces"] == {"cutoff": 1.2, "switch": 1, "switch_function": "force", "coulomb": "pme"}
    assert [draft["system"][key] for key in ("parameters", "box", "constraints")] == [
        ["a.prm", "b.str"],
        [4, 4, 5],
        "h-bonds",
    ]
