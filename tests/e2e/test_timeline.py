import xml.etree.ElementTree as ElementTree

import pytest
from ingest_fixtures import V3_STATS
from visual_fixtures import HOSTILE_NAMES, copy_compute_copy, nvprof, scattered_launches, stepped

SVG = "{http://www.w3.org/2000/svg}"


def draw(kerngate, *args):
    return ElementTree.fromstring(kerngate("timeline", *args, "--output", "-").stdout)


def marks(picture):
    return [{"name": rect[0].text, "x": float(rect.get("x")), "width": float(rect.get("width")),
             "fill": group.get("fill")} for group in picture.iter(SVG + "g") for rect in group]


def texts(picture):
    return ["".join(text.itertext()) for text in picture.iter(SVG + "text")]


def test_lanes_legend_axis_and_kinds(kerngate):
    picture = draw(kerngate, kerngate.write("a.csv", copy_compute_copy()))
    assert [text for text in texts(picture) if "stream" in text] == ["GPU 0, stream 7", "GPU 0, stream 13"]
    assert {"kernel", "host-to-device copy", "device-to-host copy", "200 us"} <= set(texts(picture))
    up, down, kernel = marks(picture)
    assert len({up["fill"], down["fill"], kernel["fill"]}) == 3
    assert kernel["name"] == "gemm(int)\n200 us at 100 us"
    assert kernel["width"] == pytest.approx(2 * up["width"], abs=1)
    assert down["x"] == pytest.approx(kernel["x"] + kernel["width"], abs=1)


def test_two_inputs_share_one_scale(kerngate):
    picture = draw(kerngate, *[kerngate.write(f"{scale}.csv", copy_compute_copy(scale)) for scale in (1, 3)])
    short, long = [mark for mark in marks(picture) if mark["name"].startswith("gemm")]
    assert short["x"] == long["x"] and long["width"] == pytest.approx(3 * short["width"], abs=2)


def test_a_window_keeps_only_its_launches(kerngate):
    trace = kerngate.write("a.csv", copy_compute_copy())
    [kernel] = marks(draw(kerngate, trace, "--from", "150us", "--to", "250us"))
    assert kernel["name"].startswith("gemm") and kernel["width"] > 1000
    assert "window" in kerngate("timeline", trace, "--output", "t.svg", "--from", "1s", expect=2).stderr


def test_hostile_names_stay_text(kerngate):
    picture = draw(kerngate, kerngate.write("<a&b>.json", stepped(dict.fromkeys(HOSTILE_NAMES, 50))))
    assert {node.tag.removeprefix(SVG) for node in picture.iter()} == {"svg", "title", "style", "rect", "text", "tspan",
                                                                       "path", "g"}
    assert any(mark["name"].startswith(HOSTILE_NAMES[0]) for mark in marks(picture))


def test_joined_launches_are_all_counted(kerngate):
    found = marks(draw(kerngate, kerngate.write("a.csv", nvprof(scattered_launches(30000)))))
    assert len(found) <= 10000
    assert sum(int(mark["name"].split()[0]) if " launches;" in mark["name"] else 1 for mark in found) == 30000


def test_lanes_past_the_limit_are_pooled(kerngate):
    picture = draw(kerngate, kerngate.write("a.csv", nvprof((10 * n, 1000 + n, n, "k()") for n in range(200))))
    assert "73 other streams" in texts(picture) and len(marks(picture)) == 200


def test_a_summary_says_why_it_has_no_timeline(kerngate):
    earlier = kerngate.write("t.svg", "earlier")
    done = kerngate("timeline", kerngate.write("stats.csv", V3_STATS), "--output", earlier, expect=2)
    assert "stats.csv" in done.stderr and "no timestamps" in done.stderr
    assert earlier.read_text() == "earlier"


def test_samples_have_no_timeline(kerngate, samples):
    assert "samples and no launches" in kerngate("timeline", samples / "perf/script.txt", "--output=-", expect=2).stderr


@pytest.mark.parametrize("args, message", [
    ([], "--output"),
    (["--output", "t.png"], "SVG or as HTML"),
    (["--output", "a.csv", "--format", "svg"], "a.csv"),
    (["--output", "t.svg", "--to", "5"], "unit"),
    (["--output", "t.svg", "--from", "2ms", "--to", "1ms"], "empty"),
])
def test_bad_usage(kerngate, args, message):
    trace = kerngate.write("a.csv", copy_compute_copy())
    assert message in kerngate("timeline", "a.csv", *args, expect=2).stderr
    assert trace.read_text() == copy_compute_copy()
