"""Several ranks give what one does."""

import json
import os
import subprocess

import numpy as np
import pytest
import rank_cases
from launcher import launch

CASES = [
    *("tilted_liquid", "colliding_crystal", "falling_disks", "flying_droplet", "imploding_cloud"),
    *("ions_in_vacuum", "long_chains", "colliding_chains", "solvated_peptide", "minimised_water"),
    *("crowded_liquid", "hot_alloy", "poured_grains"),
]


def table(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)


def final_state(folder):
    return np.loadtxt(folder / "final.xyz", skiprows=2, usecols=range(1, 7))


def assert_close(found, expected, limit):
    assert np.abs(found - expected).max() <= limit * np.abs(expected).max()


def assert_same_results(found, expected):
    assert {file.name for file in found.iterdir()} == {file.name for file in expected.iterdir()}
    assert_close(final_state(found)[:, 3:], final_state(expected)[:, 3:], 1e-9)
    assert_close(final_state(found)[:, :3], final_state(expected)[:, :3], 1e-9)
    for file in expected.glob("*.csv"):
        np.testing.assert_allclose(table(found / file.name), table(file), rtol=1e-7, atol=1e-7)


def compare(quadrel, folder, case, device, counts):
    (folder / "run.toml").write_text(getattr(rank_cases, case)(folder))
    common = ["run.toml", "--device", device, "--precision", "double", "--json"]
    quadrel("energy", *common, "--forces", "alone.npy")
    alone = json.loads(quadrel("run", *common, "--out", "alone").stdout)
    for ranks in counts:
        launch(quadrel, ranks, "energy", *common, "--forces", "split.npy")
        forces = np.load(folder / "alone.npy")
        assert np.abs(np.load(folder / "split.npy") - forces).max() <= 1e-10 * max(1, np.abs(forces).max())
        summary = json.loads(launch(quadrel, ranks, "run", *common, "--out", f"on-{ranks}")[0])
        assert (summary["ranks"], summary["collisions"]) == (ranks, alone["collisions"])
        assert_same_results(folder / f"on-{ranks}", folder / "alone")


@pytest.mark.parametrize("case", CASES)
def test_forces_and_steps_are_those_of_one_rank(quadrel, tmp_path, case):
    compare(quadrel, tmp_path, case, "cpu", [2, 3, 4, 8])


@pytest.mark.parametrize("case", ["tilted_liquid", "colliding_crystal", "flying_droplet", "solvated_peptide"])
@pytest.mark.parametrize(("device", "counts"), [("opencl", [3]), ("cuda", [2, 4])])
def test_ranks_may_share_a_device(quadrel, tmp_path, case, device, counts):
    if not any(each["usable"] and each["name"].startswith(device) for each in quadrel.json("devices")["devices"]):
        pytest.skip(f"there is no {device} device")
    compare(quadrel, tmp_path, case, device, counts)


@pytest.mark.parametrize("case", ["tilted_liquid", "solvated_peptide", "minimised_water"])
def test_in_mixed_precision_ranks_have_the_forces_of_one_in_double(quadrel, tmp_path, case):
    """Under PME, the ranks then add up their meshes in fp32."""
    (tmp_path / "run.toml").write_text(getattr(rank_cases, case)(tmp_path))
    common = ["energy", "run.toml", "--device", "cpu"]
    alone = quadrel.json(*common, "--precision", "double", "--forces", "alone.npy")
    output, log = launch(quadrel, 3, *common, "--precision", "mixed", "--forces", "split.npy", "--json")
    assert "mixed precision" in log
    split = json.loads(output)
    forces = np.load(tmp_path / "alone.npy")
    assert np.linalg.norm(np.load(tmp_path / "split.npy") - forces) < 2e-5 * np.linalg.norm(forces)
    assert_close(np.array(split["virial"]), np.array(alone["virial"]), 2e-5)
    assert_close(*(np.array(list(each["energy"].values())) for each in (split, alone)), 2e-5)


def test_verify_and_bench_run_on_all_ranks(quadrel, crystal):
    assert json.loads(launch(quadrel, 2, "verify", crystal(), "--device", "cpu", "--json")[0])["passed"]
    timing = json.loads(launch(quadrel, 2, "bench", crystal(), "--device", "cpu", "--json")[0])
    assert timing["ranks"] == 2
    assert timing["traffic"]["messages"] >= 1
    assert 24 * 50 < timing["traffic"]["bytes"] < 24 * 256 * 2  # ghosts of some of the 256 atoms


@pytest.fixture
def two_hosts(tmp_path):
    """Network namespaces on a link of their own. Yields a script that runs a command on one, as ssh would."""
    names = [f"quadrel-{os.getpid()}-{k}" for k in (1, 2)]

    def ip(words):
        return subprocess.run(["ip", *words.split()], capture_output=True, text=True)

    try:
        for name in names:
            if (made := ip(f"netns add {name}")).returncode != 0:
                pytest.skip(f"network namespaces cannot be made here: {made.stderr}")
        ip(f"-n {names[0]} link add wire type veth peer name wire netns {names[1]}").check_returncode()
        for k, name in enumerate(names, 1):
            for words in (f"address add 192.0.2.{k}/24 dev wire", "link set wire up", "link set lo up"):
                ip(f"-n {name} {words}").check_returncode()
        script = tmp_path / "on-host"
        script.write_text(f"""#!/bin/sh
            host=${{1##*.}}; shift
            exec ip netns exec quadrel-{os.getpid()}-$host unshare --uts sh -c "hostname host$host; $*"
        """)
        script.chmod(0o755)
        yield script
    finally:
        for name in names:
            ip(f"netns delete {name}")


def test_two_hosts_talk_over_tcp(quadrel, tmp_path, two_hosts):
    (tmp_path / "run.toml").write_text(rank_cases.solvated_peptide(tmp_path))
    run = "run run.toml --device cpu --precision double --threads 1"
    quadrel(*run.split(), "--out", "alone")
    settings = f"--mca plm_rsh_agent {two_hosts} --mca pml ob1 --mca btl tcp,self --bind-to none"
    launcher = f"mpirun --allow-run-as-root {settings} --host 192.0.2.1,192.0.2.2 -np 2"
    received = f"{two_hosts} 192.0.2.2 cat /sys/class/net/wire/statistics/rx_bytes"
    subprocess.run([two_hosts, "192.0.2.1", f"{launcher} {quadrel.path} {run}"], cwd=tmp_path, check=True, timeout=300)
    assert_same_results(tmp_path / "run.out", tmp_path / "alone")
    assert int(subprocess.check_output(received.split())) > 1e6
