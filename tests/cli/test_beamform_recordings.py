"""`quadrel beamform` and `init` on MATLAB files, and on recordings that go through in blocks."""

import functools
import resource
import struct
import subprocess
import tomllib
import zlib

import h5py
import numpy as np
import pytest
import scan_files as sample
from scan_files import assert_close
from scipy.io import savemat


@pytest.fixture
def beamform(quadrel, tmp_path):
    return functools.partial(sample.beamform, quadrel, tmp_path)


def save_version_73(path, variables):
    """HDF5 behind MATLAB's header, with the axes reversed and each array's class as an attribute."""

    def add(group, name, value):
        if isinstance(value, dict):
            item = group.create_group(name)
            for field, inner in value.items():
                add(item, field, inner)
            item.attrs["MATLAB_class"] = np.bytes_("struct")
            return
        if isinstance(value, list):
            refs = file.require_group("#refs#")
            for inner in value:
                add(refs, f"{name}{id(inner)}", inner)
            references = [[refs[f"{name}{id(inner)}"].ref] for inner in value]
            group.create_dataset(name, data=references, dtype=h5py.ref_dtype).attrs["MATLAB_class"] = np.bytes_("cell")
            return
        array = np.atleast_2d(value).T
        part = array.real.dtype
        if np.iscomplexobj(array):
            array = np.rec.fromarrays([array.real, array.imag], names="real,imag")
        item = group.create_dataset(name, data=array, compression="gzip")
        item.attrs["MATLAB_class"] = np.bytes_({"float64": "double", "float32": "single"}.get(part.name, part.name))

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            add(file, name, value)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


SAVERS = {
    "5": savemat,
    "7": lambda path, variables: savemat(path, variables, do_compression=True),
    "7.3": save_version_73,
}


def from_mat(variable="IQ", scan=sample.SCAN):
    return scan.replace('file = "data.npy"', f'file = "data.mat"\nvariable = "{variable}"')


@pytest.mark.parametrize("version", SAVERS)
@pytest.mark.parametrize("kind", ["c16", "c8", "i2", "i4", "f4"])
def test_matlab_has_the_samples_first(beamform, tmp_path, version, kind):
    data = sample.noise(2) if kind.startswith("c") else sample.noise(2).real
    stored = data.astype(kind).T
    SAVERS[version](tmp_path / "data.mat", {"IQ": stored, "scan": {"fs": 9e6, "first": stored[..., 0]}})
    assert_close(beamform(None, scan=from_mat()), np.array([sample.image_of(frame) for frame in data]))
    assert_close(beamform(None, scan=from_mat("scan.first")), sample.image_of(data[0]))


def test_cells_struct_arrays_and_other_axes(beamform, tmp_path):
    cells = np.empty(2, object)
    cells[:] = ["text", sample.noise()]
    elements = np.rec.fromrecords([(np.eye(3),), (np.outer(sample.ELEMENT_X, [1, 0, 0]),)], [("at", object)])
    savemat(tmp_path / "data.mat", {"RcvData": cells, "Trans": elements})
    scan = from_mat("RcvData{2}") + 'axes = ["transmit", "element", "sample"]'
    scan = scan.replace(
        'kind = "linear", count = 12, pitch = 0.4e-3', 'elements = { file = "data.mat", variable = "Trans(2).at" }'
    )
    assert_close(beamform(None, scan=scan), sample.image_of(sample.noise()))
    save_version_73(tmp_path / "data.mat", {"RcvData": [np.eye(2), {"iq": sample.noise().T}]})
    assert_close(beamform(None, scan=from_mat("RcvData{2}.iq")), sample.image_of(sample.noise()))


@pytest.mark.parametrize("version", SAVERS)
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"IQ"', '"RF"', '"RF" is no array of numbers'),
        ('variable = "IQ"', "", "needs its variable named"),
        ("count = 12", "count = 16", "16 along [element]"),
        ("z = [4e-3, 7e-3, 9]", "z = [4, 7, 9]", "lies outside the record"),
    ],
)
def test_a_wrong_variable_shape_or_unit_lists_what_the_file_holds(beamform, tmp_path, version, old, new, message):
    SAVERS[version](tmp_path / "data.mat", {"IQ": sample.noise().T, "param": {"fs": 9e6}})
    said = beamform(None, scan=from_mat().replace(old, new), status=2)
    assert message in said and 'data.mat holds "IQ" (96 x 12 x 3 complex double), "param.fs" = 9e+06' in said


@pytest.mark.parametrize("version", SAVERS)
@pytest.mark.parametrize("share", [0, 0.3, 0.99])
def test_a_matlab_file_that_is_cut_short_is_refused(beamform, tmp_path, version, share):
    path = tmp_path / "data.mat"
    SAVERS[version](path, {"IQ": sample.noise().T})
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    assert "data.mat" in beamform(None, scan=from_mat(), status=2)


def test_matlabs_version_4_is_refused_by_name(beamform, tmp_path):
    savemat(tmp_path / "data.mat", {"IQ": np.ones((96, 12))}, format="4")
    assert "Save one of version 4 again, with -v7" in beamform(None, scan=from_mat(), status=2)


def test_a_flipped_bit_in_a_compressed_matlab_file_is_found(beamform, tmp_path):
    path = tmp_path / "data.mat"
    SAVERS["7"](path, {"IQ": sample.noise().T})
    whole = path.read_bytes()
    for place in [*range(200, len(whole), len(whole) // 20), len(whole) - 1]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        assert "is damaged" in beamform(None, scan=from_mat(), status=2)


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize("kind", [float, object])
def test_a_damaged_size_in_a_matlab_file_takes_no_memory(beamform, tmp_path, kind, is_packed):
    path = tmp_path / "data.mat"
    savemat(path, {"IQ": np.ones((5, 7), kind)})
    header, variable = path.read_bytes()[:128], path.read_bytes()[128:]
    variable = variable.replace(struct.pack("<2i", 5, 7), struct.pack("<2i", 5, 2 * 10**8), 1)
    if is_packed:
        packed = zlib.compress(variable)
        variable = struct.pack("<2i", 15, len(packed)) + packed
    path.write_bytes(header + variable)
    assert "the variable at byte 128 claims 1e+09 items" in beamform(None, scan=from_mat(), status=2)


@pytest.mark.parametrize("version", ["5", "7"])
def test_deep_cells_are_refused_before_they_are_read(beamform, tmp_path, version):
    nested = np.ones(1)
    for _ in range(20):
        nested, inner = np.empty(1, object), nested
        nested[0] = inner
    SAVERS[version](tmp_path / "data.mat", {"IQ": nested})
    assert 'at "byte 128", it is nested over 16 deep' in beamform(None, scan=from_mat(), status=2)


def must_recording(target, radius=np.inf, pitch=0.4e-3):
    """RF of one target that comes nearer by 5 um in each frame, from 32 elements that fire at once."""
    param = {"fs": 20e6, "FC": 5e6, "pitch": pitch, "Nelements": np.uint8(32), "PRF": 1e3, "t0": 2e-6, "radius": radius}
    param |= {"TXdelay": np.zeros(32, np.uint8), "bandwidth": np.uint8(80), "TXapodization": np.ones(32)}
    along = pitch * (np.arange(32) - 15.5)
    x, z = along, 0 * along
    if np.isfinite(radius):
        x, z = radius * np.sin(along / radius), radius * (np.cos(along / radius) - np.cos(along[0] / radius))
    ways = np.hypot(target[0] - x[:, None], target[1] - z[:, None] - 5e-6 * np.arange(4))
    late = 2e-6 + np.arange(400)[:, None, None] / 20e6 - (ways.min(axis=0) + ways) / 1540
    return {"RF": np.int16(1000 * np.exp(-((late / 0.3e-6) ** 2)) * np.cos(2 * np.pi * 5e6 * late)), "param": param}


@pytest.mark.parametrize(("version", "probe"), [("7", {}), ("7.3", {"radius": 0.03}), ("5", {"pitch": 0.15e-3})])
def test_init_takes_a_must_recording_to_its_doppler_picture(quadrel, tmp_path, version, probe):
    target = (1e-3, 10e-3)
    SAVERS[version](tmp_path / "it's.mat", must_recording(target, **probe))
    assert quadrel.json("init", "it's.mat") == {"scan_file": "scan.toml"}
    assert "warning" not in quadrel("beamform", "scan.toml", "--device", "cpu", "--png", "flow.png").stderr
    assert (tmp_path / "flow.velocity.png").exists()

    power = np.load(tmp_path / "scan.image.power.npy")
    peak = np.unravel_index(power.argmax(), power.shape)
    grid = tomllib.loads((tmp_path / "scan.toml").read_text())["grid"]
    first, second = (np.linspace(*axis)[index] for axis, index in zip(grid.values(), peak, strict=False))
    found = (
        (first, second) if "x" in grid else (second * np.sin(first), second * np.cos(first) + grid.get("apex", [0])[-1])
    )
    assert found == pytest.approx(target, abs=0.15e-3)
    assert np.load(tmp_path / "scan.image.velocity.npy")[peak] == pytest.approx(5e-3, rel=0.05)
    assert "exists already" in quadrel("init", "it's.mat", status=2).stderr


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fs": 20}, "param.fs must be in Hz"),
        ({"pitch": 0.4}, "param.pitch must be in m"),
        ({"pitch": []}, "there is no param.pitch"),
        ({"Nelements": 64}, "no array has the shape of channel data"),
        ({"TXdelay": np.arange(32) / 10}, "all units are SI"),
        ({"RXangle": 0.1}, "RXangle"),
        ({"RXdelay": np.arange(32) * 1e-8}, "RXdelay"),
        ({"radius": 49.6}, "param.radius must be in m"),
        ({"bandwidth": 0.74}, "in percent"),
        ({"TXdelay": np.zeros((32, 3))}, "a column for each of the 32 elements"),
    ],
)
def test_init_refuses_a_param_that_makes_no_sense(quadrel, tmp_path, changes, message):
    variables = must_recording((0, 0.01))
    variables["param"] |= changes
    savemat(tmp_path / "data.mat", variables)
    assert message in quadrel("init", "data.mat", status=2).stderr
    assert not (tmp_path / "scan.toml").exists()


@pytest.mark.parametrize("in_cells", [False, True])
def test_init_is_not_misled_by_what_the_last_transmit_has_left_in_param(quadrel, tmp_path, in_cells):
    delays = np.where(np.arange(32) // 8 == np.arange(4)[:, None], 0.0, np.nan)
    cells = np.empty(4, object)
    cells[:] = list(delays)
    variables = must_recording((0, 0.01)) | {"txdel": cells if in_cells else delays}
    variables["param"] |= {"TXdelay": delays[-1], "TXapodization": np.isfinite(delays[-1]).astype(float)}
    savemat(tmp_path / "data.mat", variables)
    assert "`quadrel init`" in quadrel("beamform", "data.mat", status=2).stderr
    assert "is left out" in quadrel("init", "data.mat").stderr
    assert "weights" not in (tmp_path / "scan.toml").read_text()
    quadrel("beamform", "scan.toml", "--device", "cpu")
    assert np.load(tmp_path / "scan.image.npy").ndim == 2


def test_each_ensemble_has_its_own_doppler_image(beamform, quadrel, tmp_path):
    doppler = '[doppler]\nprf = 6000\nwall_filter = "svd"\nclutter_rank = 2\nensemble = 6'
    images = beamform(sample.noise(14), scan=sample.SCAN + doppler)
    left, values, right = np.linalg.svd(images[:12].reshape(2, 6, -1), full_matrices=False)
    blood = (left[..., 2:] * values[:, None, 2:]) @ right[:, 2:]
    assert_close(np.load(tmp_path / "scan.image.power.npy"), (abs(blood) ** 2).sum(axis=1).reshape(2, 7, 9))
    assert "the last 2 frames fill no ensemble" in quadrel("beamform", "scan.toml").stderr


def test_a_recording_larger_than_memory_goes_through_in_blocks(quadrel, tmp_path):
    memory = 600 << 20
    frames = 2 * memory // (3 * 12 * 4096 * 8)
    data = np.lib.format.open_memmap(tmp_path / "data.npy", "w+", np.complex64, (frames, 3, 12, 4096))
    some = [0, 47, 48, 500, frames - 1]
    data[some, ..., :96] = sample.noise(len(some))
    (tmp_path / "scan.toml").write_text(sample.SCAN + "[doppler]\nprf = 6000\nensemble = 100")

    def run():
        return subprocess.run(
            [quadrel.path, "beamform", "scan.toml", "--threads", "2"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (memory, memory)),
        ).stderr

    assert f"frame {frames} of {frames} (100%)" in run()
    images = np.load(tmp_path / "scan.image.npy")
    assert_close(images[some], np.array([sample.image_of(frame.astype(complex)) for frame in data[some]]))
    assert list(np.flatnonzero(images.any(axis=(1, 2)))) == some
    assert list(np.flatnonzero(np.load(tmp_path / "scan.image.power.npy").any(axis=(1, 2)))) == [0, 5]

    data[900, 1, 2, 3] = np.nan
    assert "the value at [900, 1, 2, 3] is not finite" in run()
    assert np.array_equal(np.load(tmp_path / "scan.image.npy"), images)
    assert not list(tmp_path.glob("*.partial*"))
