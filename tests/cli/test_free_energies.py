"""Free energies that are known exactly, their errors, and what other programs make of the samples."""

import json
import random
import subprocess
import time

import launcher
import numpy as np
import pair_files
import pytest
from pair_files import BINDING, HILLS, WINDOWS, lennard_jones, room
from results_folders import results

RUN = ["run", "run.toml", "--device", "cpu"]
EXCHANGE = "replicas.exchange_every = 50\n"
WALKERS = "replicas.count = 3\n"

# The same well, which only tightens: no force but the restraint acts on the second atom.
WELLS = BINDING.replace("sample_every = 20", "sample_every = 10\nalchemy.vdw = [0, 0, 0, 0]").replace(
    "stiffness = 100", "stiffness = 400, couplings = [0.02, 0.08, 0.3, 1]"
)


def profile(folder):
    return np.genfromtxt(folder / "run.out/free-energy.csv", delimiter=",", names=True)


@pytest.mark.parametrize(
    ("tables", "steps"),
    [(WINDOWS, 100_000), (WINDOWS + EXCHANGE, 60_000), (HILLS, 600_000), (HILLS + WALKERS, 200_000)],
    ids=["windows", "exchange", "metadynamics", "walkers"],
)
def test_the_profile_along_the_distance_of_two_atoms_is_exact(quadrel, tmp_path, tables, steps):
    pair_files.write(tmp_path, tables, steps)
    assert quadrel.json(*RUN)["free_energy"]["warnings"] == []
    rows = profile(tmp_path)
    half = np.diff(rows["r"]).min() / 2
    rows = rows[(rows["r"] > 1) & (rows["r"] < 3 - half / 2)]
    exact = np.array([-np.log(room(r - half, r + half, lennard_jones(2))) for r in rows["r"]])
    misses = rows["free_energy"] - exact
    misses -= misses.mean()
    assert len(rows) >= 16 and rows["error"].max() < 0.15
    assert np.sqrt(np.mean(misses**2)) < 0.06
    assert np.abs(misses / rows["error"]).max() < 4.5


@pytest.mark.parametrize("exchange", ["", EXCHANGE])
def test_the_binding_of_two_atoms_from_the_standard_state_is_exact(quadrel, tmp_path, exchange):
    pair_files.write(tmp_path, BINDING + exchange, 40_000)
    found = quadrel.json(*RUN)["free_energy"]
    assert found["warnings"] == [] and found["error"] < 0.06
    exact = -np.log(room(0.8, 2, lennard_jones(16)))
    assert found["standard_state"]["value"] == pytest.approx(exact, abs=4 * found["error"])
    assert found["integration"]["value"] == pytest.approx(found["value"], abs=0.5)


def test_harmonic_wells_are_exact_and_the_stated_error_is_the_scatter_of_seeds(quadrel, tmp_path):
    pair_files.write(tmp_path, WELLS, 20_000, epsilon=4)
    found = [quadrel.json(*RUN, "--seed", str(seed), "--overwrite")["free_energy"] for seed in range(20)]
    values, errors = (np.array([each[key] for each in found]) for key in ("value", "error"))
    loose, tight = (room(0, 5, lambda r, k=k: k / 2 * (r - 1.15) ** 2) for k in (8, 400))
    assert values.mean() == pytest.approx(np.log(tight / loose), abs=4 * errors.mean() / np.sqrt(len(values)))
    assert 0.6 < values.std(ddof=1) / errors.mean() < 1.5


@pytest.mark.parametrize("tables", [BINDING, WINDOWS], ids=["alchemy", "windows"])
def test_mbar_is_that_of_pymbar(quadrel, tmp_path, tables):
    import pymbar

    pair_files.write(tmp_path, tables, 8000)
    states = quadrel.json(*RUN)["free_energy"]["states"]
    judge = pymbar.MBAR(*(np.load(tmp_path / f"run.out/{name}.npy") for name in ("u_kn", "N_k")))
    expected = judge.compute_free_energy_differences()
    for ours, theirs in ("value", "Delta_f"), ("error", "dDelta_f"):
        assert [state["free_energy"][ours] for state in states] == pytest.approx(expected[theirs][0], abs=1e-6)


def test_alchemlyb_reads_the_samples(quadrel, tmp_path):
    import alchemlyb
    from alchemlyb import estimators
    from alchemlyb.parsing import gmx

    pair_files.write(tmp_path, BINDING, 10_000)
    found = quadrel.json(*RUN)["free_energy"]
    files = sorted(tmp_path.glob("run.out/replica-*/dhdl.xvg"))
    for extract, estimator, ours in [
        (gmx.extract_u_nk, estimators.MBAR(), found),
        (gmx.extract_dHdl, estimators.TI(), found["integration"]),
    ]:
        estimator.fit(alchemlyb.concat([extract(str(file), T=1 / gmx.k_b) for file in files]))
        assert -estimator.delta_f_.iloc[0, -1] == pytest.approx(ours["value"], abs=3 * ours["error"])


def test_a_gap_between_states_is_a_warning_that_says_where_to_add_one(quadrel, tmp_path):
    pair_files.write(tmp_path, WINDOWS.replace("{ from = 1, to = 3, count = 9 }", "[1.2, 1.4, 3]"), 8000)
    done = quadrel(*RUN, "--json")
    assert "replicas 1 and 2 overlap by only" in done.stderr and "at r = 2.2" in done.stderr
    assert json.loads(done.stdout)["free_energy"]["states"][2]["free_energy"]["error"] > 3


def test_neighbours_that_other_states_link_are_no_gap(quadrel, tmp_path):
    pair_files.write(tmp_path, WINDOWS.replace("{ from = 1, to = 3, count = 9 }", "[1.2, 2.4, 2.1, 1.8, 1.5]"), 10_000)
    found = quadrel.json(*RUN)["free_energy"]
    assert found["overlap"][0] < 0.01 and found["warnings"] == []


def test_a_finished_run_takes_other_bins_without_a_step(quadrel, tmp_path):
    pair_files.write(tmp_path, WINDOWS + EXCHANGE, 5000)
    quadrel(*RUN)
    assert quadrel.json(*RUN, "--set", "variable.r.bins=5")["speed"]["steps"] == 0
    assert list(profile(tmp_path)["r"]) == pytest.approx([1.2, 1.6, 2, 2.4, 2.8])


def test_starts_may_differ_only_where_that_leaves_the_potential_alone(quadrel, tmp_path):
    two_windows = WINDOWS.replace("count = 9", "count = 2")
    pair_files.write(tmp_path, two_windows + 'restraint = [{ atoms = "atom 1", stiffness = 5 }]', 10)
    (tmp_path / "other.xyz").write_text((tmp_path / "pair.xyz").read_text().replace("A 0.5", "A 2.3"))
    starts = '["pair.xyz", "other.xyz"]'
    message = quadrel(*RUN, "--set", f"replicas.vary.system.coordinates={starts}", status=2).stderr
    assert "other places for its restraints" in message and "system.state" in message
    quadrel(*RUN, "--set", f"replicas.vary.system.state={starts}")


def test_the_states_of_a_built_box_share_one_restraint(quadrel, tmp_path):
    (tmp_path / "run.toml").write_text("""units = "md"
        seed = 1
        system.water = { model = "tip3p", molecules = 64 }
        forces = { cutoff = 0.5, coulomb = "reaction-field" }
        alchemy = { atoms = "resid 1", coulomb = [1, 0.5, 0], restraint = { receptor = "atom 5", ligand = "atom 2" } }
        stage = [{ steps = 1, dt = 0.001, thermostat = { kind = "langevin", temperature = 300, friction = 1 } }]""")
    quadrel(*RUN)
    assert len({file.read_text() for file in tmp_path.glob("run.out/replica-*/variables.csv")}) == 1
    assert "another geometry" in quadrel(*RUN, "--out", "b", "--set", "replicas.vary.seed=[1, 2, 3]", status=2).stderr


def test_a_run_that_is_too_short_says_so_and_can_be_extended(quadrel, tmp_path):
    pair_files.write(tmp_path, WINDOWS, 600)
    assert "still being eased" in quadrel(*RUN).stderr
    assert not (tmp_path / "run.out/free-energy.csv").exists()
    quadrel("report", "run.out")
    for folder in "run.out", "whole":
        quadrel(*RUN, "--set", "stage.run.steps=5000", "--out", folder)
    assert (tmp_path / "run.out/free-energy.csv").read_text() == (tmp_path / "whole/free-energy.csv").read_text()


def test_only_the_stages_in_the_last_ensemble_count(quadrel, tmp_path):
    pair_files.write(tmp_path, WELLS, 1000, epsilon=4)
    text = (tmp_path / "run.toml").read_text()
    stage = text[text.index("[[stage]]") :].replace('name = "run"\n', "")
    (tmp_path / "run.toml").write_text(text + stage.replace("temperature = 1", "temperature = 2") + 2 * stage)
    assert {state["samples"] for state in quadrel.json(*RUN)["free_energy"]["states"]} == {200}


@pytest.mark.parametrize(
    ("tables", "steps"),
    [(HILLS, 60_000), (HILLS + WALKERS, 30_000), (WINDOWS + EXCHANGE, 10_000), (BINDING + EXCHANGE, 3000)],
    ids=["metadynamics", "walkers", "windows", "alchemy"],
)
def test_kills_and_ranks_change_no_byte(quadrel, tmp_path, tables, steps):
    pair_files.write(tmp_path, f"{tables}output.checkpoint_every = {steps // 12 + 1}\n", steps)
    began = time.monotonic()
    quadrel(*RUN, "--out", "whole")
    seconds = time.monotonic() - began
    dice = random.Random(1)
    for _ in range(6):
        process = subprocess.Popen([quadrel.path, *RUN], cwd=tmp_path, stderr=subprocess.PIPE, text=True)
        time.sleep(dice.uniform(0.1, 0.3) * seconds)
        process.kill()
        assert "error:" not in process.communicate()[1]
    quadrel(*RUN)
    assert results(tmp_path / "run.out", "exchange.json") == results(tmp_path / "whole", "exchange.json")
    if "replicas" in tables:
        launcher.start(quadrel, 2, *RUN, "--out", "ranks").communicate()
        assert results(tmp_path / "ranks", "exchange.json") == results(tmp_path / "whole", "exchange.json")


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        (WINDOWS.replace('variable = "r"', 'variable = "d"'), 'no [[variable]] has name = "d"; use "r"'),
        (WINDOWS.replace("to = 3", "to = 6.5"), "must be under half of the box's width"),
        (WINDOWS.replace("from = 1", "from = -1"), "must not be negative"),
        (WINDOWS.replace("stiffness", "centre = 1, stiffness"), "centre is not for windows"),
        (WINDOWS.replace("stiffness", "kappa"), 'did you mean "stiffness"'),
        (WINDOWS.replace('"r"', '"=1+1"'), "must start with a letter"),
        (WINDOWS.replace('"atom 2"', '"atom 1"'), "the same atoms as an earlier group"),
        (WINDOWS.replace('"distance"', '"angle"'), "must be 3 selections"),
        (WINDOWS + "replicas.count = 4", "there are 9 states"),
        (WINDOWS + f"replicas.temperatures = {[1] * 9}", "cannot differ between the states"),
        (WINDOWS + BINDING, "more than one of windows"),
        (HILLS.replace("range = [0.6, 4], ", ""), "needs a `range`"),
        (HILLS.replace("[0.6, 4]", "[2, 4]"), "at the start the variable"),
        (HILLS.replace("bias_factor = 5", "bias_factor = 1"), "must be over 1"),
        (HILLS.replace("width = 0.2", "width = 2"), "of the range of"),
        (HILLS.replace("hill_every = 50", "sample_every = 7"), "must be the same in all tables"),
    ],
)
def test_a_fault_is_named_before_anything_is_written(quadrel, tmp_path, tables, cause):
    pair_files.write(tmp_path, tables, 100)
    assert cause in quadrel(*RUN, status=2).stderr
    assert not (tmp_path / "run.out").exists()


@pytest.mark.parametrize(
    ("tables", "change", "cause"),
    [
        (WINDOWS, "stage.run.thermostat.friction=0", "needs a thermostat"),
        (HILLS, "stage.run.thermostat.temperature={ from = 2, to = 1 }", "one fixed temperature"),
        (BINDING, 'stage.run.thermostat={ kind = "rescale", temperature = 1, time = 1 }', 'needs kind = "langevin"'),
    ],
)
def test_an_ensemble_that_gives_no_free_energy_is_refused(quadrel, tmp_path, tables, change, cause):
    pair_files.write(tmp_path, tables, 100)
    assert cause in quadrel(*RUN, "--set", change, status=2).stderr


def test_a_variable_that_leaves_its_grid_stops_the_run_with_the_cause(quadrel, tmp_path):
    pair_files.write(tmp_path, HILLS.replace("[0.6, 4]", "[0.6, 2]"), 100_000)
    assert "outside its `range`" in quadrel(*RUN, status=1).stderr
    assert json.loads((tmp_path / "run.out/progress.json").read_text())["state"] == "failed"
