"""The properties of USTB's classes that change an image. Each is checked against the sum at USTB's points."""

import h5py
import numpy as np
import pytest
import scan_files as sample
from scan_files import uff_group, uff_point
from scipy.spatial.transform import Rotation

X, Y, Z = sample.X, np.array([-1e-3, 0.5e-3]), sample.Z
AZIMUTHS, ELEVATIONS = np.array([-0.2, 0.1, 0.3]), np.array([-0.15, 0.25])
SHIFT = np.array([0.4e-3, 0, 0.3e-3])


@pytest.fixture
def uff(tmp_path):
    sample.write_uff(tmp_path / "a.uff", sample.noise(), has_scan=False)
    with h5py.File(tmp_path / "a.uff", "r+") as file:
        yield file


@pytest.fixture
def beamform(quadrel, uff, tmp_path):
    """Gives the plain sum over all elements, or for another status than 0 the messages."""

    def call(*words, keys="", status=0):
        uff.close()
        (tmp_path / "scan.toml").write_text(f'transmit_weights = "none"\ndata.file = "a.uff"\n{keys}')
        done = quadrel("beamform", "scan.toml", "--device", "cpu", "--precision", "double", *words, status=status)
        return np.load(tmp_path / "scan.image.npy") if status == 0 else done.stderr

    return call


def assert_image(image, points, arrivals=None, speed=sample.SPEED, limit=1e-9):
    arrivals = sample.arrivals_at(points) if arrivals is None else arrivals
    wanted = sample.image_of(sample.noise(), points, arrivals, speed, f_number=0)
    assert image.shape == wanted.shape
    assert np.linalg.norm(image - wanted) < limit * np.linalg.norm(wanted)


def box(y):
    return np.stack(np.meshgrid(X, y, Z, indexing="ij"), axis=-1).squeeze()


def fan(elevations):
    azimuth, elevation, depth = np.meshgrid(AZIMUTHS, elevations, Z, indexing="ij")
    line = [np.sin(azimuth), np.cos(azimuth) * np.sin(elevation), np.cos(azimuth) * np.cos(elevation)]
    return (depth[..., None] * np.stack(line, axis=-1)).squeeze()


@pytest.mark.parametrize(
    ("kind", "middle"),
    [
        ("uff.linear_scan", [0]),
        ("uff.linear_scan", Y[:1]),
        ("uff.linear_scan", Y),
        ("uff.linear_scan_3D", Y),
        ("uff.sector_scan", [0]),
        ("uff.sector_scan", ELEVATIONS[:1]),
        ("uff.sector_scan", ELEVATIONS),
        ("uff.sector_scan_3D", ELEVATIONS),
    ],
)
@pytest.mark.parametrize("pitch", [0, 0.2])
def test_scans_have_three_axes_and_a_transform(uff, beamform, kind, middle, pitch):
    if "linear" in kind:
        scan, points = uff_group(uff, "scan", kind, x_axis=X, y_axis=middle, z_axis=Z), box(middle)
    else:
        scan = uff_group(uff, "scan", kind, azimuth_axis=AZIMUTHS, elevation_axis=middle, depth_axis=Z)
        points = fan(middle)
    uff_point(uff_group(scan, "transform", "uff.transform", pitch=pitch), "origo", SHIFT)
    assert_image(beamform("--png", "a.png"), points @ Rotation.from_euler("y", pitch).as_matrix().T + SHIFT)


@pytest.mark.parametrize(("order", "axes"), [("ypr", "ZYX"), ("yrp", "ZYX"), ("rpy", "XYZ"), ("pry", "YXZ")])
def test_transforms_follow_each_other_and_turn_in_their_order(uff, beamform, order, axes):
    scan = uff_group(uff, "scan", "uff.linear_scan", x_axis=X, z_axis=Z)
    uff_point(uff_group(scan, "transform/transform_0001", "uff.transform"), "origo", SHIFT)
    numbers = {"roll": 0.1, "pitch": -0.2, "yaw": 0.7, "rotation_order": np.float32([[ord(c)] for c in order])}
    uff_group(scan, "transform/transform_0002", "uff.transform", **numbers)
    turn = Rotation.from_euler(axes, [{"X": 0.1, "Y": -0.2, "Z": 0.7}[axis] for axis in axes])
    assert_image(beamform(), (box([0]) + SHIFT) @ turn.as_matrix().T)


def test_each_line_of_a_sector_may_have_its_own_origin(uff, beamform):
    scan = uff_group(uff, "scan", "uff.sector_scan", azimuth_axis=AZIMUTHS, depth_axis=Z)
    for k in range(3):
        uff_point(scan, f"origin/origin_{k + 1:04}", k * SHIFT)
    assert_image(beamform(), (fan([0]) + np.arange(3)[:, None, None] * SHIFT).reshape(-1, 3))


def test_a_scan_whose_axes_were_never_set_has_its_pixels(uff, beamform):
    x, y, z = box(Y).reshape(-1, 3).T
    uff_group(uff, "scan", "uff.linear_scan", x_axis=0, y_axis=0, z_axis=0, x=x, y=y, z=z)
    assert_image(beamform(), box(Y).reshape(-1, 3))


def test_a_wave_goes_out_at_its_own_speed(uff, beamform):
    for wave in uff["my_data/sequence"].values():
        wave["sound_speed"] = 1400.0
    assert_image(beamform(keys=sample.GRID), sample.POINTS, sample.arrivals_at(sample.POINTS, 1400))


def test_the_speed_of_a_scan_file_holds_for_the_waves_too(uff, beamform):
    uff["my_data/sequence/sequence_0002/sound_speed"] = sample.SPEED
    image = beamform(keys=f"sound_speed = 1400\n{sample.GRID}")
    assert_image(image, sample.POINTS, sample.arrivals_at(sample.POINTS, 1400), 1400)


@pytest.mark.parametrize("nudge", [0, 1])
def test_single_elements_far_out_fire_at_the_probe_in_single_precision(uff, beamform, nudge):
    """As a float, a right angle is a little too wide. Its neighbour is a little too narrow."""
    right_angle = np.float32(np.pi / 2) - np.float32(nudge * 2**-23)
    sources = np.array([-30e-3, 1e-3, 40e-3])
    for wave, x in zip(uff["my_data/sequence"].values(), sources, strict=True):
        for name in list(wave):
            del wave[name]
        uff_group(wave, "source", "uff.point", distance=abs(x), azimuth=np.sign(x) * right_angle)
        wave["delay"] = 2 * abs(x) / sample.SPEED
    ways = [np.linalg.norm(sample.POINTS - [x, 0, 0], axis=-1) - abs(x) for x in sources]
    assert_image(beamform(keys=sample.GRID), sample.POINTS, np.array(ways) / sample.SPEED, limit=1e-4)


def test_the_elements_of_a_curved_matrix_face_outwards(uff, beamform, tmp_path):
    """The radius is so large that the probe is as good as flat. The azimuths are those that USTB stores."""
    probe = uff["my_data/probe"]
    probe.attrs["class"] = "uff.curvilinear_matrix_array"
    probe["radius_x"] = 1e5
    probe["geometry"][3] = np.where(sample.ELEMENT_X < 0, -np.pi, 0)
    np.testing.assert_allclose(beamform("--f-number", "1.3", keys=sample.GRID), sample.image_of(sample.noise()))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("my_data/sequence/sequence_0002/sound_speed", 0, "sequence_0002/sound_speed must be positive"),
        ("my_data/sequence/sequence_0002/event", 1, "event, which reorders the waves, is not supported"),
        ("scan/transform/rotation_order", [121, 121, 112], 'must be an order of y, p and r, not "yyp"'),
        ("scan/origin/origin_0003/distance", 0, "scan/origin has 3 points, and the scan 2 lines"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(uff, beamform, name, value, message):
    scan = uff_group(uff, "scan", "uff.sector_scan", azimuth_axis=AZIMUTHS[:2], depth_axis=Z)
    for k in 1, 2:
        uff_point(scan, f"origin/origin_{k:04}", SHIFT)
    uff[name] = value
    assert message in beamform(status=2)
