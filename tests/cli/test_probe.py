"""`quadrel probe`, as a user calls it."""

import re
from xml.etree import ElementTree

import pytest


def test_access_predicts_with_no_gpu(quadrel):
    report = quadrel.json("probe", "access", "--index", "tid*9", "--bytes", "4", "--device", "cpu")
    assert (report["shared"]["ways"], report["global"]["sectors"], report["measured"]) == (1, 32, None)
    assert [lane["bank"] for lane in report["map"]] == [9 * tid % 32 for tid in range(32)]
    assert quadrel.json("probe", "access", "--index", "tid", "--lanes", "64", "--banks", "16")["shared"]["ways"] == 4
    assert quadrel.json("probe", "access", "--index", "-tid+31")["global"]["sectors"] == 4


def test_access_explains_and_cures(quadrel):
    text = quadrel("probe", "access", "--index", "tid*32").stdout.decode()
    assert "a bank conflict of 32 ways" in text
    assert "Pad each row of 32 elements to 33: no bank conflict" in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["access"], "--index is required"),
        (["access", "--index", "8/(tid-2)+8"], "division by zero when tid = 2\n  8/(tid-2)+8\n   ^"),
        (["access", "--index", "tid", "--bytes", "17"], "bytes must be from 1 to 16"),
        (["access", "--index", "tid", "--lanes", "0"], "lanes must be"),
        (["access", "--index", "tid", "--banks", "-1"], "banks must be"),
        (["access", "--index", "tid", "--device", "cuda:99"], "cuda"),
        (["access", "--index", "tid", "--html", "p.html"], "--html"),
        (["access", "--index", "tid", "sort"], "sort"),
        (["sort", "access", "--index", "tid"], "EXPERIMENT"),
        (["sorting"], 'no experiment "sorting"; the choices are limits, '),
        (["--device", "cpu"], "the GPU model does not apply"),
        (["--html", "missing/p.html"], "no folder missing"),
    ],
)
def test_a_wrong_request_is_refused(quadrel, words, message):
    done = quadrel("probe", *words, status=2)
    assert message in done.stderr
    assert done.stdout == b""


def test_experiments_by_name_with_a_page_that_stands_alone(quadrel, tmp_path):
    findings = quadrel.json("probe", "Sort", "atomics", "--html", "probe.html")
    assert [experiment["name"] for experiment in findings["experiments"]] == ["sort", "atomics"]
    assert findings["gpu"] or "the GPU model does not apply" in findings["caveat"]
    figure = findings["experiments"][0]["tables"][0]["rows"][0]["figures"][0]
    assert figure["value"] > 0
    assert figure["spread"] >= 0

    page = (tmp_path / "probe.html").read_text()
    assert not re.search(r"<script|src=|href=(?!.data:)|url\(|nan|inf\b", page)
    plots = [ElementTree.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", page)]
    assert [len({line.get("stroke") for line in plot.findall("polyline")}) for plot in plots] == [2, 3]
