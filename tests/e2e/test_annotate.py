"""annotate, and the other commands on perf's texts. None of this needs perf itself."""

import re
import shutil

import pytest

from report_fixtures import validated


@pytest.fixture
def texts(samples):
    return samples / "perf"


def functions(profile):
    return {function["name"]: function for function in profile["functions"]}


def test_three_texts_of_one_recording_agree(kerngate, texts):
    reports = [kerngate.json("hotspots", texts / name) for name in ("report.txt", "script.txt", "stacks.folded")]
    assert [report["format"] for report in reports] == ["perf-report", "perf-script", "folded"]
    samples = [{row["name"]: row["calls"] for row in report["kernels"]} for report in reports]
    assert samples[0] == samples[1] == samples[2] and "vector_add" in samples[0]
    assert reports[0]["total_ns"] == pytest.approx(reports[1]["total_ns"], rel=1e-3)
    assert reports[2]["total_ns"] is None and reports[2]["total"] == reports[2]["calls"]


def test_json_has_instructions_and_their_kinds(kerngate, texts):
    report = validated(kerngate.json("annotate", texts / "annotate-vectorised.txt", texts / "annotate-scalar.txt"),
                       "annotate")
    fast, slow = (functions(profile)["matrix_multiply"] for profile in report["profiles"])
    assert fast["mix"]["vector_256"] == sum("%ymm" in line["text"] for line in fast["instructions"]) > 0
    assert fast["mix"]["fma"] == sum("vfmadd" in line["text"] for line in fast["instructions"]) > 0
    assert (slow["mix"]["vector"], slow["mix"]["fma"], slow["mix"]["scalar_float"]) == (0, 0, 2)
    assert slow["mix_percent"]["all"] == pytest.approx(100, abs=0.2)
    assert any("c[i * SIDE + j] +=" in (line["source"] or "") for line in slow["instructions"])
    assert {"before": "reduce", "after": "reduce"} in report["pairs"]


def test_marks_follow_the_shares(kerngate, texts):
    path = texts / "annotate-scalar.txt"
    shown = kerngate("annotate", path).stdout
    for function in kerngate.json("annotate", path)["profiles"][0]["functions"]:
        for line in function["instructions"]:
            mark = "!!" if line["percent"] > 5 else "!" if line["percent"] > 1 else ""
            assert re.search(rf"^ +{mark} +([\d.]+% +)?{line['address'][2:]} ", shown, re.M), line


def test_top_and_min_share_choose_the_functions(kerngate, texts):
    def names(*options):
        return list(functions(kerngate.json("annotate", texts / "annotate-scalar.txt", *options)["profiles"][0]))
    assert len(names()) == 3 and names("--top", "1") == names()[:1] and names("--min-share", "90%") == []


def test_a_renamed_function_faces_its_earlier_self(kerngate, texts):
    kerngate.write("a.txt", (texts / "annotate-scalar.txt").read_text().replace("vector_add", "vector_add_simple"))
    kerngate.write("b.txt", (texts / "annotate-vectorised.txt").read_text().replace("vector_add", "vector_add_wide"))
    shown = kerngate("annotate", "a.txt", "b.txt", env={"COLUMNS": "160"}).stdout
    assert re.search("vector_add_simple.*-> vector_add_wide", shown) and re.search("ss .*ymm", shown)


def test_a_folder_is_done_in_one_call_and_again(kerngate, texts):
    shutil.copytree(texts, kerngate.folder / "in")
    for _ in range(2):
        report = kerngate.json("annotate", "in", "--output-dir", "in")
        assert len(report["profiles"]) == 5
    assert "vfmadd" in (kerngate.folder / "in/annotate-vectorised_assembly.txt").read_text()
    assert "vector_add" in (kerngate.folder / "in/report_hotspots.txt").read_text()
    assert [warning["code"] for warning in report["warnings"]] == ["no-assembly"] * 3


def test_recordings_of_one_name_get_files_of_their_own(kerngate, texts):
    paths = [kerngate.write(name, (texts / "report.txt").read_text()) for name in ("v1/p.txt", "v2/p.txt", "v2/p.log")]
    kerngate("annotate", *paths, "--output-dir", "out")
    assert sorted(path.name for path in kerngate.folder.glob("out/*_assembly.txt")) == [
        "v1_p_assembly.txt", "v2_p_2_assembly.txt", "v2_p_assembly.txt"]


def test_other_input_is_refused(kerngate):
    kerngate.write("gpu/t.csv", "name,duration_us\ngemm,5\n")
    assert "no sampled functions" in kerngate("annotate", "gpu/t.csv", expect=2).stderr
    assert "no recording of perf" in kerngate("annotate", "gpu", expect=2).stderr


def test_a_snapshot_keeps_the_assembly(kerngate, texts):
    kerngate("snapshot", texts / "annotate-scalar.txt", "--output", "s.kgs")
    kept, read = (kerngate.json("annotate", path)["profiles"][0] for path in ("s.kgs", texts / "annotate-scalar.txt"))
    assert kept["functions"] == read["functions"]


def test_check_names_the_lost_vectors(kerngate, texts):
    done = kerngate("check", texts / "annotate-vectorised.txt", texts / "annotate-scalar.txt", "--html", "r.html",
                    expect=1)
    assert re.search(r"no longer vectorised: 256-bit instructions \d+ -> 0, FMA \d+ -> 0", done.stdout)
    page = (kerngate.folder / "r.html").read_text()
    assert "vfmadd" in page and "mulss" in page


@pytest.mark.parametrize("event, code", [("cpu-clock:pppu", 0), ("cycles:u", 2), ("cpu-clock:k", 2)])
def test_events_must_agree_except_in_precision(kerngate, texts, event, code):
    kerngate.write("other.txt", (texts / "report.txt").read_text().replace("cpu-clock:u", event))
    report = kerngate.json("check", texts / "report.txt", "other.txt", expect=code)
    assert not code or report["error"]["code"] == "different-measurement"


def test_bare_shares_are_diffed_but_gated_only_by_max_share(kerngate):
    kerngate.write("a.txt", "  60.00%  app  app  [.] f\n  40.00%  app  app  [.] g\n")
    kerngate.write("b.txt", "  80.00%  app  app  [.] f\n  20.00%  app  app  [.] g\n")
    assert "80.0%" in kerngate("diff", "a.txt", "b.txt").stdout
    assert "max_share" in kerngate("check", "a.txt", "b.txt", expect=2).stderr
    kerngate.write(".kerngate.yml", "version: 1\nrules: [{match: f, max_share: 70%}]\n")
    kerngate("check", "a.txt", "b.txt", expect=1)


def test_perf_data_without_perf_says_what_to_do(kerngate):
    kerngate.write("perf.data", b"PERFILE2" + bytes(200))
    assert "install perf" in kerngate("hotspots", "perf.data", env={"PATH": ""}, expect=2).stderr
