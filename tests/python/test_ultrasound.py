from dataclasses import replace

import array_api_strict
import numpy as np
import pytest
import quadrel as package
import scan_files as known
from quadrel import Beamformer, InputError, beamform
from quadrel.ultrasound import Grid, Probe, Scan, Transmit

DEVICES = [device.name for device in package.devices() if device.usable]
SCAN = Scan(
    Probe.linear(12, 0.4e-3),
    [
        Transmit.plane(known.ANGLE, offset=known.OFFSETS[0]),
        Transmit.diverging(known.SOURCE, offset=known.OFFSETS[1]),
        Transmit.focused(known.FOCUS, offset=known.OFFSETS[2]),
    ],
    Grid.cartesian(x=known.X, z=known.Z),
    sampling_frequency=known.RATE,
    center_frequency=known.CARRIER,
    start_time=known.START,
    sound_speed=known.SPEED,
    f_number=1.3,
    transmit_weights="none",
)
DATA = known.noise()
IMAGE = known.image_of(DATA)


def assert_near(found, expected, tolerance=1e-4):
    assert found.shape == expected.shape
    assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected)


@pytest.mark.parametrize("device", DEVICES)
def test_iq_gives_the_formula(device):
    image = beamform(DATA, SCAN, device=device, precision="double")
    assert image.dtype == np.complex128
    assert_near(image, IMAGE, 1e-10)


def test_one_beamformer_takes_every_type_and_memory_order():
    beamformer = Beamformer(SCAN, device="cpu")
    for kind in np.complex64, ">c16":
        assert_near(beamformer(np.asfortranarray(DATA, kind)), IMAGE)
    for kind in np.int16, np.float32, np.float64:
        image = beamformer(DATA.real.astype(kind))
        assert image.dtype == np.float32
        assert_near(image, known.image_of(DATA.real))
    pairs = np.stack([DATA.real, DATA.imag], axis=-1).astype(np.int16)
    assert_near(beamform(pairs, replace(SCAN, iq_axis=True), device="cpu"), IMAGE)


def test_frames_and_axes_that_are_left_out():
    frames = known.noise(2)
    assert_near(beamform(frames, SCAN, device="cpu"), np.array([known.image_of(frame) for frame in frames]))
    single = Beamformer(replace(SCAN, transmits=SCAN.transmits[:1]), device="cpu")
    images = single(frames[:, :1])
    assert_near(single(frames[:, 0]), images, 1e-6)
    assert_near(single(frames[1, 0]), images[1], 1e-6)


def test_points_and_tables_of_arrivals():
    scan = replace(SCAN, grid=Grid.at(known.POINTS), transmits=[Transmit.table(times) for times in known.ARRIVALS])
    assert_near(beamform(DATA, scan, device="cpu"), IMAGE)
    with pytest.raises(InputError, match=r"shape \(9, 7\), and the grid \(7, 9\)"):
        replace(scan, transmits=[Transmit.table(known.ARRIVALS[0].T)])


def test_the_other_settings_mean_what_they_do_in_a_scan_file(quadrel, tmp_path):
    grid = 'weights = "hann"\ninterpolation = "cubic"\ngrid = { angle = [-0.1, 0.1, 3], range = [4e-3, 6e-3, 4] }'
    text = known.SCAN.replace('"linear"', '"convex", radius = 0.1').replace(known.GRID, grid)
    (tmp_path / "scan.toml").write_text(text + "demodulate = true\nbandwidth = 0.5\n")
    np.save(tmp_path / "data.npy", DATA.real)
    quadrel("beamform", "scan.toml")
    sector = Grid.sector(angles=np.linspace(-0.1, 0.1, 3), ranges=np.linspace(4e-3, 6e-3, 4))
    changes = {"taper": 1, "interpolation": "cubic", "demodulate": True, "bandwidth": 0.5}
    scan = replace(SCAN, probe=Probe.convex(12, 0.4e-3, 0.1), grid=sector, **changes)
    assert_near(beamform(DATA.real, scan, device="cpu"), np.load(tmp_path / "scan.image.npy"))


def test_delays_and_foci_give_the_same_beams_as_in_a_scan_file(quadrel, tmp_path):
    foci = [np.array([x, 0, 2e-3]) for x in (-0.4e-3, 0, 0.4e-3)]
    ways = np.array([np.hypot(known.ELEMENT_X - x, z) for x, _, z in foci])
    delays = 3e-6 - np.where(known.ELEMENT_X > -2e-3, ways, np.nan) / known.SPEED
    np.save(tmp_path / "delays.npy", delays)
    np.save(tmp_path / "data.npy", DATA)
    text = known.SCAN.replace(known.TRANSMITS, 'transmit = [{ kind = "delays", file = "delays.npy" }]')
    (tmp_path / "scan.toml").write_text(text.replace('"none"', '"beam"'))
    quadrel("beamform", "scan.toml")
    for transmits in (
        [Transmit.delays(row) for row in delays],
        [Transmit.focused(focus, offset=3e-6, origin=(0.2e-3, 0, 0), aperture=4.4e-3) for focus in foci],
    ):
        image = beamform(DATA, replace(SCAN, transmits=transmits, transmit_weights="beam"), device="cpu")
        assert_near(image, np.load(tmp_path / "scan.image.npy"))


def test_the_images_may_not_overwrite_the_data():
    data = DATA.astype(np.complex64)
    with pytest.raises(InputError, match="would overwrite the channel data"):
        beamform(data, SCAN, out=data.ravel()[100:163].reshape(7, 9), device="cpu")


def array_library(name):
    """Its function that makes an array: on the GPU, if it can."""
    if name == "strict":
        return array_api_strict.asarray
    library = pytest.importorskip(name)
    if "cuda:0" not in DEVICES:
        pytest.skip("there is no CUDA device")
    return library.asarray if name == "cupy" else lambda values: library.asarray(values, device="cuda")


@pytest.mark.parametrize("name", ["strict", "torch", "cupy"])
def test_the_arrays_of_other_libraries_stay_theirs(name):
    make = array_library(name)
    data = make(DATA.astype(np.complex64))
    beamformer = Beamformer(SCAN)
    image = beamformer(data)
    assert (type(image), image.device) == (type(data), data.device)
    assert_near(np.from_dlpack(image, device="cpu"), IMAGE)

    assert beamformer(2 * data, out=image) is image
    assert_near(np.from_dlpack(image, device="cpu"), 2 * IMAGE)
    with pytest.raises(InputError, match="data must be contiguous"):
        beamformer(data[:, :, ::2])


@pytest.mark.parametrize(
    ("data", "changes", "out", "message"),
    [
        (DATA[:2], {}, None, r"shape \(2, 12, 96\), but the transmits and the probe call for \(3, 12, 'samples'\)"),
        (DATA[None, None], {}, None, "call for"),
        (DATA[..., :0], {}, None, "hold nothing"),
        (DATA.real.astype(np.int32), {}, None, "not int32"),
        (np.where(np.arange(96) == 5, np.nan, DATA), {}, None, r"value at \[0, 0, 5\] is not finite"),
        (DATA, {"iq_axis": True}, None, "two real numbers"),
        (DATA, {"interpolation": "sinc"}, None, "interpolation must be one of .* not 'sinc'"),
        (DATA, {"center_frequency": None}, None, "needs the center_frequency"),
        (DATA, {"bandwidth": 0.5}, None, "bandwidth needs demodulate"),
        (DATA, {"transmits": 3 * [Transmit.delays([0, 0])]}, None, "2 delays, and the probe 12 elements"),
        (DATA, {"sampling_frequency": -1}, None, "sampling"),
        (DATA, {"grid": Grid.cartesian(x=1e3 * known.X, z=1e3 * known.Z)}, None, "record"),
        (DATA, {}, np.empty((9, 7), np.complex64), r"out must be \(7, 9\) of complex64"),
        (DATA, {}, np.frombuffer(bytes(8 * 63), np.complex64).reshape(7, 9), "read-only"),
    ],
)
def test_wrong_input_is_named(data, changes, out, message):
    with pytest.raises(InputError, match=message):
        beamform(data, replace(SCAN, **changes), out=out, device="cpu")
