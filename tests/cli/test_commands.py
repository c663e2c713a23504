"""Each command from end to end: what it prints, where, and its exit status."""

import json
import os
import pty
import re
import resource
import statistics
import subprocess

import numpy as np
import pytest

DEVICES = ["reference", "cpu", "opencl"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "subcommand is required"),
        (["walk"], "no command `walk`"),
        (["run"], "RUN.toml is required"),
        (["run", "missing.toml"], "missing.toml"),
        (["run", "run.toml", "--fast"], "--fast"),
        (["run", "run.toml", "--threads", "0"], "threads must be"),
        (["run", "run.toml", "--threads", "many"], "--threads"),
        (["run", "run.toml", "--precision", "half"], "precision must be"),
        (["run", "run.toml", "--device", "abacus"], "abacus"),
        (["run", "run.toml", "--device", "cuda:99"], "cuda"),
        (["run", "run.toml", "--out", "run.toml"], "cannot use run.toml"),
        (["run", "run.toml", "--profile", "--device", "reference"], "no kernels to profile"),
        (["energy", "run.toml", "--forces", "missing/f.npy"], "no folder missing"),
        (["bench", "lj2m"], "lj64k, lj1m, lj16m"),
        (["report", "x"], "x: there is no such folder"),
    ],
)
def test_a_wrong_request_gets_status_2_and_leaves_nothing(quadrel, crystal, tmp_path, words, message):
    crystal()
    done = quadrel(*words, status=2)
    assert message in done.stderr
    assert done.stdout == b""
    assert [file.name for file in tmp_path.iterdir()] == ["run.toml"]


def test_version_and_help(quadrel):
    assert re.fullmatch(rb"quadrel \d+\.\d+\.\d+\n", quadrel("--version").stdout)
    assert b"--overwrite" in quadrel("run", "--help").stdout


def test_the_help_of_every_command_has_an_example(quadrel):
    commands = re.findall(r"^  (\w+)  ", quadrel("--help").stdout.decode().partition("Commands:")[2], re.M)
    assert {"init", "run", "report", "devices"} < set(commands)
    for command in [*commands, "probe access"]:
        assert f"Example: quadrel {command}" in quadrel(*command.split(), "--help").stdout.decode()


def test_devices(quadrel):
    devices = {device["name"]: device for device in quadrel.json("devices")["devices"]}
    assert devices["cpu"]["usable"] and devices["reference"]["usable"]
    assert all(device["detail"].encode() in quadrel("devices").stdout for device in devices.values())


def test_energy_of_two_atoms(quadrel, tmp_path):
    (tmp_path / "pair.xyz").write_text("2\nProperties=species:S:1:pos:R:3:charges:R:1\nA 0 0 0 1\nA 1 0 0 -2\n")
    (tmp_path / "run.toml").write_text("""
        units = "reduced"
        system.file = "pair.xyz"
        forces.coulomb = "plain"
        type = [{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }]
    """)
    result = quadrel.json("energy", "run.toml", "--precision", "double", "--forces", "f.npy")
    assert result["atoms"] == 2
    assert result["energy"] == pytest.approx({"lj": 0, "coulomb": -2, "dispersion_correction": 0, "total": -2})
    np.testing.assert_allclose(result["virial"], np.diag([22, 0, 0]), atol=1e-9)
    np.testing.assert_allclose(np.load(tmp_path / "f.npy"), [[-22, 0, 0], [22, 0, 0]], atol=1e-9)
    assert re.search(rb"total +-2\n", quadrel("energy", "run.toml", "--precision", "double").stdout)


@pytest.mark.parametrize("device", DEVICES)
def test_run_conserves_energy_and_prints_its_summary(quadrel, crystal, tmp_path, device):
    summary = quadrel.json("run", crystal(steps=205), "--device", device)
    assert summary == json.loads((tmp_path / "run.out/summary.json").read_text())
    assert summary["device"].startswith(device)
    assert [summary[key] for key in ("atoms", "steps", "seed", "ranks", "collisions")] == [256, 205, 3, 1, 0]
    thermo = np.genfromtxt(tmp_path / "run.out/thermo.csv", delimiter=",", names=True)
    assert list(thermo["step"]) == [*range(0, 205, 10), 205]
    assert np.ptp(thermo["total"]) < 0.01 * thermo["kinetic"].mean()
    assert quadrel.json("run", "run.toml", "--device", device) == summary


def test_auto_says_what_it_chose_and_a_log_gets_plain_lines(quadrel, crystal):
    messages = quadrel("run", crystal()).stderr
    assert re.search(r"auto chose \S+: \w", messages)
    assert "mixed precision" in messages and "seed 3" in messages and "step 20 of 20" in messages
    assert "\x1b" not in messages


def test_a_terminal_gets_a_bar(quadrel, crystal, tmp_path):
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run([quadrel.path, "run", crystal()], cwd=tmp_path, stderr=terminal, env=environment, check=True)
    assert re.search(rb"\r\[#+\] step 20 of 20 \(100%\), \S+ \w+/step", os.read(screen, 4096))
    os.close(screen)
    os.close(terminal)


def test_a_flag_overrides_the_file(quadrel, crystal, tmp_path):
    run_file = tmp_path / crystal()
    run_file.write_text('precision = "double"\n' + run_file.read_text())
    assert quadrel.json("run", run_file)["precision"] == "double"
    assert "the precision was double" in quadrel("run", run_file, "--precision", "mixed", status=2).stderr
    assert quadrel.json("run", run_file, "--precision", "mixed", "--overwrite")["precision"] == "mixed"


def test_output_changes_no_bit(quadrel, crystal, tmp_path):
    text = (tmp_path / crystal(steps=100)).read_text()
    (tmp_path / "quiet.toml").write_text(text.replace("_every = 10", "_every = 0"))
    quadrel("run", "run.toml")
    quadrel("run", "quiet.toml")
    assert (tmp_path / "run.out/final.xyz").read_bytes() == (tmp_path / "quiet.out/final.xyz").read_bytes()


def test_a_run_goes_on_from_final_xyz(quadrel, examples, tmp_path):
    text = (examples / "salt.toml").read_text().replace("steps = 2000", "steps = 20")
    (tmp_path / "first.toml").write_text(text.replace('"salt.xyz"', f'"{examples}/salt.xyz"'))
    text = re.sub(r"(?m)^(replicate|temperature) .*", "", text)
    (tmp_path / "second.toml").write_text(text.replace('"salt.xyz"', '"first.out/final.xyz"'))
    rows = []
    for name, row in ("first", -1), ("second", 0):
        quadrel("run", f"{name}.toml", "--precision", "double")
        rows.append(np.genfromtxt(tmp_path / f"{name}.out/thermo.csv", delimiter=",", names=True)[row])
    for column in "potential", "kinetic", "pressure":
        assert rows[1][column] == pytest.approx(rows[0][column], rel=1e-10)


def test_json_survives_a_path_that_is_not_utf8(quadrel, crystal, tmp_path):
    name = os.fsdecode(b"caf\xe9.toml")
    (tmp_path / crystal()).rename(tmp_path / name)
    assert quadrel.json("run", name)["settings"]["files"] == ["caf\ufffd.toml"]


@pytest.mark.parametrize("device", DEVICES)
def test_a_run_that_blows_up_fails_and_keeps_its_rows(quadrel, tmp_path, device):
    # Two atoms that meet exactly after 16 steps, having felt no force on the way.
    (tmp_path / "pair.xyz").write_text("2\nProperties=species:S:1:pos:R:3:velo:R:3\nA -16 0 0 1 0 0\nA 16 0 0 -1 0 0\n")
    (tmp_path / "run.toml").write_text("""
        units = "reduced"
        system.file = "pair.xyz"
        forces.cutoff = 1.5
        type = [{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }]
        stage = [{ steps = 100, dt = 1.0 }]
        output = { thermo_every = 10, trajectory_every = 10 }
    """)
    done = quadrel("run", "run.toml", "--json", "--device", device, status=1)
    assert "likely cure: shorten dt" in done.stderr
    assert done.stdout == b""
    assert list(np.loadtxt(tmp_path / "run.out/thermo.csv", delimiter=",", skiprows=1)[:, 0]) == [0, 10]
    assert np.fromfile(tmp_path / "run.out/trajectory.dcd", dtype=np.int32, count=3)[2] == 2
    assert not (tmp_path / "run.out/summary.json").exists()


def test_a_system_too_large_for_memory_gets_status_2(quadrel, crystal, tmp_path):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    assert "memory" in quadrel("bench", "lj16m", "--device", "cpu", status=2, preexec_fn=limit_memory).stderr

    run_file = tmp_path / crystal()
    run_file.write_text(run_file.read_text().replace("[4, 4, 4]", "[80, 80, 80]"))
    messages = quadrel("run", "run.toml", "--device", "cpu", status=2, preexec_fn=limit_memory).stderr
    assert "2048000 atoms needs about 1.8 GiB" in messages

    run_file.write_text(run_file.read_text() + "\n[analysis]\nstart = 1000000\n")
    messages = quadrel("run", "run.toml", "--device", "cpu", status=2, preexec_fn=limit_memory).stderr
    assert "nothing would be sampled" in messages
    assert "2048000 atoms needs about 1.8 GiB" in messages


@pytest.mark.parametrize("precision", ["double", "mixed"])
@pytest.mark.parametrize("example", ["droplet", "liquid", "mixture", "salt"])
def test_verify_passes_on_the_examples(quadrel, examples, example, precision):
    result = quadrel.json("verify", examples / f"{example}.toml", "--device", "cpu", "--precision", precision)
    assert result["passed"]
    assert {"forces", "virial", "positions"} <= {comparison["quantity"] for comparison in result["comparisons"]}


def test_verify_refuses_what_would_take_hours(quadrel, crystal, tmp_path):
    run_file = tmp_path / crystal()
    run_file.write_text(run_file.read_text().replace("[4, 4, 4]", "[50, 50, 50]"))
    assert "500000 atoms are too many" in quadrel("verify", run_file, status=2).stderr


@pytest.mark.parametrize(
    "example", ["cores", "droplet", "granular", "hard-spheres", "liquid", "mixture", "salt", "settling"]
)
def test_the_examples_run(quadrel, examples, example):
    summary = quadrel.json("run", examples / f"{example}.toml", "--out", "results")
    assert summary["steps"] > 0
    assert summary["notes"] == []


def test_bench_gives_the_median_of_its_blocks(quadrel, crystal):
    result = quadrel.json("bench", crystal(), "--device", "cpu", "--precision", "double")
    assert (result["case"], result["device"], result["precision"]) == ("run.toml", "cpu", "double")
    assert len(result["blocks"]) >= 3
    assert all(block["seconds"] >= 1 for block in result["blocks"])
    assert result["us_per_step"] == statistics.median(block["us_per_step"] for block in result["blocks"])
