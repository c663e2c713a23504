"""Several ranks give what one does."""

import json
import os
import subprocess

import h5py
import numpy as np
import pytest
import rank_cases
from launcher import LAUNCHERS, launch

CASES = [
    *("tilted_liquid", "colliding_crystal", "falling_disks", "flying_droplet", "imploding_cloud"),
    *("ions_in_vacuum", "long_chains", "colliding_chains", "solvated_peptide", "minimised_water"),
    *("crowded_liquid", "hot_alloy", "poured_grains", "kicked_liquid", "falling_peptide"),
]


def require(quadrel, device):
    if not any(each["usable"] and each["name"].startswith(device) for each in quadrel.json("devices")["devices"]):
        pytest.skip(f"there is no {device} device")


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


def compare(quadrel, folder, case, device, counts, mpi="Open MPI"):
    (folder / "run.toml").write_text(getattr(rank_cases, case)(folder))
    common = ["run.toml", "--device", device, "--precision", "double", "--json"]
    quadrel("energy", *common, "--forces", "alone.npy")
    alone = json.loads(quadrel("run", *common, "--out", "alone").stdout)
    for ranks in counts:
        launch(quadrel, ranks, "energy", *common, "--forces", "split.npy", mpi=mpi)
        forces = np.load(folder / "alone.npy")
        assert np.abs(np.load(folder / "split.npy") - forces).max() <= 1e-10 * max(1, np.abs(forces).max())
        summary = json.loads(launch(quadrel, ranks, "run", *common, "--out", f"on-{ranks}", mpi=mpi)[0])
        assert (summary["ranks"], summary["collisions"]) == (ranks, alone["collisions"])
        assert_same_results(folder / f"on-{ranks}", folder / "alone")


@pytest.mark.parametrize("case", CASES)
def test_forces_and_steps_are_those_of_one_rank(quadrel, tmp_path, case):
    compare(quadrel, tmp_path, case, "cpu", [2, 3, 4, 8])


@pytest.mark.parametrize("case", ["tilted_liquid", "colliding_crystal", "solvated_peptide"])
def test_the_same_program_runs_under_mpich(quadrel, tmp_path, case):
    compare(quadrel, tmp_path, case, "cpu", [3], mpi="MPICH")


def test_frames_and_checkpoints_are_gathered_from_pieces_that_span_ranks(quadrel, tmp_path):
    """A piece has 16,384 atoms, and each rank's share here 9,600."""
    system = rank_cases.dense_beside_thin(tmp_path).split("stage")[0]
    output = 'output = { trajectory_every = 2, trajectory_format = "xyz" }\n'
    common = ["run", "run.toml", "--device", "cpu", "--precision", "double"]
    for steps in (2, 4):
        (tmp_path / "run.toml").write_text(output + system + f"stage = [{{ steps = {steps}, dt = 0.002 }}]")
        launch(quadrel, 3, *common)
    quadrel(*common, "--out", "alone")
    assert (tmp_path / "run.out/trajectory.xyz").read_bytes() == (tmp_path / "alone/trajectory.xyz").read_bytes()
    with h5py.File(tmp_path / "run.out/checkpoint.h5") as split, h5py.File(tmp_path / "alone/checkpoint.h5") as alone:
        for name in ("positions", "velocities"):
            assert_close(split[name][:], alone[name][:], 1e-12)


def test_later_stages_and_the_last_files_have_the_input_that_the_first_rank_packs_away(quadrel, tmp_path):
    system = rank_cases.solvated_peptide(tmp_path).split("[[stage]]")[0]
    bath = 'thermostat = { kind = "langevin", temperature = 300, friction = 1 }'
    (tmp_path / "run.toml").write_text(f"""{system}
        stage = [
            {{ steps = 4, dt = 0.001, output = {{ trajectory_every = 2, trajectory_format = "xyz" }} }},
            {{ steps = 4, dt = 0.001 }},
            {{ steps = 8, dt = 0.001, {bath}, output = {{ trajectory_every = 2, thermo_every = 2 }} }},
        ]""")
    common = ["run", "run.toml", "--device", "cpu", "--precision", "double", "--json"]
    alone = json.loads(quadrel(*common, "--out", "alone").stdout)
    assert json.loads(launch(quadrel, 2, *common)[0])["settings"] == alone["settings"]
    assert_same_results(tmp_path / "run.out", tmp_path / "alone")
    for name in ("trajectory-1.xyz", "trajectory-3.psf", "trajectory-3.pdb", "final.pdb"):
        assert (tmp_path / "run.out" / name).read_bytes() == (tmp_path / "alone" / name).read_bytes(), name


def test_a_rank_may_have_more_neighbours_than_peers(quadrel, tmp_path):
    compare(quadrel, tmp_path, "tilted_liquid", "cpu", [36])


def test_ranks_may_outnumber_the_planes_of_the_mesh(quadrel, tmp_path):
    """The mesh has 16 points along x and y, so some ranks have no slab and no rows."""
    (tmp_path / "run.toml").write_text(rank_cases.salt_needle(tmp_path))
    common = ["energy", "run.toml", "--device", "cpu", "--precision", "double"]
    quadrel(*common, "--forces", "alone.npy")
    launch(quadrel, 18, *common, "--forces", "split.npy")
    assert_close(np.load(tmp_path / "split.npy"), np.load(tmp_path / "alone.npy"), 1e-10)


def test_a_rank_with_denser_atoms_gets_fewer_of_them(quadrel, tmp_path):
    (tmp_path / "run.toml").write_text(rank_cases.dense_beside_thin(tmp_path))
    launch(quadrel, 2, "run", "run.toml", "--device", "cpu")
    with h5py.File(tmp_path / "run.out/checkpoint.h5") as file:
        owners = file["decomposition/owners"][:]
    # The dense quarter has half of the atoms, so by those alone the first rank would have a quarter of the tiles.
    assert 0.1 < np.mean(owners == 0) < 0.22


@pytest.mark.parametrize(
    ("case", "device", "note"),
    [
        ("tilted_liquid", "cpu", None),
        ("tilted_liquid", "opencl", "no step graphs"),
        ("colliding_crystal", "cpu", "waiting to agree"),
        ("minimised_water", "cpu", "the first rank minimises"),
    ],
)
def test_what_stays_off_is_said_at_the_start(quadrel, tmp_path, case, device, note):
    (tmp_path / "run.toml").write_text(getattr(rank_cases, case)(tmp_path))
    log = launch(quadrel, 2, "run", "run.toml", "--device", device)[1]
    assert "2 ranks under Open MPI" in log
    assert note in log if note else "on several ranks" not in log


@pytest.mark.parametrize("case", ["tilted_liquid", "colliding_crystal", "flying_droplet", "solvated_peptide"])
@pytest.mark.parametrize(("device", "counts"), [("opencl", [3]), ("cuda", [2, 4])])
def test_ranks_may_share_a_device(quadrel, tmp_path, case, device, counts):
    require(quadrel, device)
    compare(quadrel, tmp_path, case, device, counts)


@pytest.mark.parametrize("device", ["cpu", "opencl", "cuda"])
def test_in_mixed_precision_ranks_follow_one(quadrel, tmp_path, device):
    """On NVIDIA's cards this water has half lists, whose fixed-point forces on ghosts must return."""
    require(quadrel, device)
    (tmp_path / "run.toml").write_text(rank_cases.dense_water(tmp_path))
    common = ["run", "run.toml", "--device", device, "--precision", "mixed"]
    quadrel(*common, "--out", "alone")
    launch(quadrel, 2, *common)
    assert_close(final_state(tmp_path / "run.out"), final_state(tmp_path / "alone"), 1e-3)


@pytest.mark.parametrize("case", ["tilted_liquid", "solvated_peptide", "minimised_water"])
@pytest.mark.parametrize("device", ["cpu", "opencl", "cuda"])
def test_in_mixed_precision_ranks_have_the_forces_of_one_in_double(quadrel, tmp_path, case, device):
    """Under PME, the ranks then add up their bricks in fp32."""
    require(quadrel, device)
    (tmp_path / "run.toml").write_text(getattr(rank_cases, case)(tmp_path))
    common = ["energy", "run.toml", "--device", device]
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
        for name in names:
            ip(f"-n {name} link show wire")  # which has the kernel note at once that the link is up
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


@pytest.mark.parametrize("mpi", LAUNCHERS)
def test_two_hosts_talk_over_tcp(quadrel, tmp_path, two_hosts, mpi):
    (tmp_path / "run.toml").write_text(rank_cases.solvated_peptide(tmp_path))
    run = "run run.toml --device cpu --precision double --threads 1"
    quadrel(*run.split(), "--out", "alone")
    settings = f"--mca plm_rsh_agent {two_hosts} --mca pml ob1 --mca btl tcp,self --bind-to none"
    launcher = f"mpirun --allow-run-as-root {settings} --host 192.0.2.1,192.0.2.2 -np 2"
    if mpi == "MPICH":
        settings = f"-launcher rsh -launcher-exec {two_hosts} -localhost 192.0.2.1 -genv UCX_TLS tcp,self"
        launcher = f"mpirun.mpich {settings} -hosts 192.0.2.1,192.0.2.2 -np 2"
    received = f"{two_hosts} 192.0.2.2 cat /sys/class/net/wire/statistics/rx_bytes"
    subprocess.run([two_hosts, "192.0.2.1", f"{launcher} {quadrel.path} {run}"], cwd=tmp_path, check=True, timeout=300)
    assert_same_results(tmp_path / "run.out", tmp_path / "alone")
    assert int(subprocess.check_output(received.split())) > 1e6
