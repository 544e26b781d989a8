"""Each limit on a policy and on matching, at its edge and one past it."""

import json

import pytest
from limit_fixtures import HEADER, MIB, padded, table, word

LENIENT = "limits: {kernel: 500%, total: 500%}\n"


@pytest.fixture
def check(kerngate):
    """Gates a kernel that doubled, so a pass shows that the policy was applied."""
    paths = kerngate.write("a.csv", table(["k"] * 9, 10**6)), kerngate.write("b.csv", table(["k"] * 9, 2 * 10**6))
    return lambda policy, expect: kerngate("check", *paths, "--policy", kerngate.write("p.yml", policy), expect=expect)


def test_the_size_of_a_policy(check):
    check(padded(LENIENT, "\n", MIB, "#"), 0)
    assert "1.00 MiB" in check(padded(LENIENT, "\n", MIB + 1, "#"), 2).stderr


def test_levels_of_a_policy(check):
    def nested(levels):
        return "{<<: " * (levels - 2) + "{" + LENIENT + "}" * (levels - 1)
    check(nested(16), 0)
    assert "more than 16 deep" in check(nested(17), 2).stderr


def test_values_of_a_policy(check):
    def merging(values):  # the root, two keys, five values under limits and the list are nine more
        return LENIENT + "<<: [&none {}" + ",{}" * (values - 11) + ",*none]"
    check(merging(200_000), 0)
    assert "more than 200000 values" in check(merging(200_001), 2).stderr


def test_entries_that_workloads_inherit(kerngate):
    def policy(rules):
        return ("rules:\n" + "".join(f"- {{match: k{'*' * (n % 9)}, limit: 1%}}\n" for n in range(rules)) +
                "workloads:\n" + "".join(f"- {{name: w{n}, baseline: a.csv, candidate: a.csv}}\n" for n in range(100)))
    kerngate.write("a.csv", table(["k"] * 9))
    assert len(kerngate.json("check", "--policy", kerngate.write("p.yml", policy(2000)))["workloads"]) == 100
    assert "200000 values" in kerngate("check", "--policy", kerngate.write("p.yml", policy(2001)), expect=2).stderr


def test_the_length_of_a_regex(check):
    def policy(size):
        return f"limits: {{total: off}}\nrules: [{{regex: '{padded('^k$|', '', size, 'x')}', limit: 500%}}]"
    check(policy(4096), 0)
    assert "at most 4096 bytes" in check(policy(4097), 2).stderr


def rows(kerngate, before, after, *options):
    paths = kerngate.write("a.csv", before), kerngate.write("b.csv", after)
    return kerngate.json("check", *paths, *options, expect=None)["workloads"][0]["kernels"]


@pytest.mark.parametrize("size, is_demangled", [(1024, True), (1025, False)])
def test_the_length_of_a_mangled_name(kerngate, size, is_demangled):
    name = "k" * (size - 7)
    mangled = f"_Z{len(name)}{name}i"
    row, = rows(kerngate, table([mangled]), table([mangled]))
    assert (row["name"], row["match"]) == (f"{name}(int)" if is_demangled else mangled, "exact")


@pytest.mark.parametrize("levels, is_demangled", [(12, True), (13, False)])
def test_the_length_of_a_demangled_name(kerngate, levels, is_demangled):
    """Each level doubles it, to 52 and 104 KiB."""
    mangled = "_Z1f1a1bIS_S_E" + "".join(f"S0_IS{level:X}_S{level:X}_E" for level in range(1, levels))
    row, = rows(kerngate, table([mangled]), table([mangled]))
    assert 32 * 1024 < len(row["name"]) <= 64 * 1024 if is_demangled else row["name"] == mangled


@pytest.mark.parametrize("added, is_aligned", [(479, True), (480, False)])
def test_the_growth_of_a_numbered_family(kerngate, added, is_aligned):
    def family(times):
        return HEADER + "".join(f"loop_fusion.{number},{time}\n" for number, time in enumerate(times))
    old = [10**6, 10**7, 10**8]
    heaviest, = (row for row in rows(kerngate, family(old), family([1000] * added + old))
                 if "loop_fusion.2" in row["baseline_names"])
    assert heaviest["candidate_names"] == [f"loop_fusion.{2 + added * is_aligned}"]


@pytest.mark.parametrize("pieces", [255, 256])
def test_the_size_of_a_row_under_a_forbid(kerngate, pieces):
    policy = kerngate.write("p.yml", "pairs: [{baseline: other, candidate: another, forbid: true}]")
    found = rows(kerngate, table(["split"]), table(f"split<{word(n)}>(int)" for n in range(pieces)), "--policy", policy)
    assert [len(row["candidate_names"]) for row in found if row["baseline_names"]] == [255]
    assert sum(len(row["candidate_names"]) for row in found) == pieces


@pytest.mark.parametrize("launches, by_order", [(32_768, True), (32_771, False)])
def test_the_launch_order_that_is_compared(kerngate, launches, by_order):
    def run(name):
        return "name,duration_ns,step\n" + "fill,9,1\n" * (launches - 3) + f"load,9,1\n{name},9,1\nstore,9,1\n"
    row, = (row for row in rows(kerngate, run("blur"), run("other")) if row["baseline_names"] == ["blur"])
    assert ("launch order" in row["match_reason"]) == by_order


def test_two_policy_files_are_an_error(kerngate):
    run = kerngate.write("a.csv", "name,duration_ns\ngemm,1000\n")
    kerngate.write(".kerngate.yml", "version: 1\n")
    kerngate.write(".kerngate.yaml", "limits: {kernel: 1%}\n")
    assert ".kerngate.yaml" in kerngate("check", run, run, expect=2).stderr


@pytest.mark.parametrize("filler", ["a", "?"])
def test_a_long_glob_on_long_names(kerngate, filler):
    run = kerngate.write("a.csv", "name,duration_ns\n" + "".join(f"{'a' * 40_000}{end},1000\n" for end in "bc"))
    kerngate.write(".kerngate.yml", f'rules: [{{match: "*{filler * 20_000}b*", budget: 1ns}}]\n')
    rows = json.loads(kerngate("check", run, run, "--json", "-", expect=1).stdout)["workloads"][0]["kernels"]
    assert [(row["name"][-1], row["verdict"]) for row in rows] == [("b", "fail"), ("c", "pass")]
