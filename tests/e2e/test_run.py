"""run, with commands that copy made-up recordings."""

import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

# A machine whose speed varies by 8% from run to run, seeded by the count of runs so far.
NOISY = """awk -v n=$(wc -l < log) -v slow=%s 'BEGIN { srand(n + %d); print "name,duration_us"
    for (k = 1; k <= 3; k++) { t = 1000 * k * (k == 2 ? slow : 1) * (0.92 + 0.16 * rand())
        for (i = 0; i < 20; i++) printf "kernel%%d,%%.1f\\n", k, t * (0.995 + 0.01 * rand()) } }' > {out}
    echo >> log"""


@pytest.fixture
def run(kerngate):
    for name, time_us in (("fast.csv", 1000), ("slow.csv", 1500)):
        kerngate.write(name, "name,duration_us\n" + f"gemm,{time_us}\nscale,200\n" * 20)
    kerngate.write("log", "")
    (kerngate.folder / "tmp").mkdir()

    def call(baseline, candidate, *options, expect=0, tmp="tmp"):
        (kerngate.folder / tmp).mkdir(exist_ok=True)
        done = kerngate("run", "--baseline-command", baseline, "--candidate-command", candidate, "--json", "-",
                        *options, expect=expect, env={"TMPDIR": str(kerngate.folder / tmp)})
        assert not list((kerngate.folder / tmp).iterdir())
        done.report, done.log = json.loads(done.stdout), (kerngate.folder / "log").read_text()
        return done
    return call


def has_ended(pid):
    for _ in range(100):
        status = Path(f"/proc/{pid}/stat")
        if not status.exists() or ") Z " in status.read_text():
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize("candidate, code", [("fast.csv", 0), ("slow.csv", 1)])
def test_sides_take_turns_until_the_verdict_is_clear(run, candidate, code):
    done = run("printf A >> log; cp fast.csv {out}", f"printf B >> log; cp {candidate} {{out}}", expect=code)
    assert done.log == "ABBA" * (len(done.log) // 4) and 8 <= len(done.log) < 60
    assert "round 1 of at most 60" in done.stderr and "the verdict was clear" in done.stderr


def test_max_runs_and_the_time_budget_end_it(run):
    command = "printf x >> log; cp fast.csv {out}"
    assert run(command, command, "--max-runs", "3").log == "x" * 6
    done = run("sleep 0.6; " + command, command, "--time-budget", "1s")
    assert done.log == "x" * 8 and "--time-budget" in done.stderr


def test_noise_takes_more_rounds_but_raises_no_alarm(run, kerngate):
    for seed in (0, 1000, 2000):
        kerngate.write("log", "")
        assert len(run(NOISY % (1, seed), NOISY % (1, seed)).log) > 8
        done = run(NOISY % (1, seed), NOISY % (1.2, seed), expect=1)
        assert done.report["workloads"][0]["kernels"][0]["name"] == "kernel2"


# A neighbour halves the speed of four runs in ten. The rows move by different amounts, so none is another's control.
TWO_SPEEDS = """awk -v n=$(wc -l < log) -v slow=%s 'BEGIN { srand(n); rand(); busy = rand() < 0.4
    print "name,duration_us"; print "steady," 1000 * (1 + 0.02 * rand())
    print "shaken," 1000 * slow * (1 + busy) * (1 + 0.04 * rand()) }' > {out}; echo >> log"""


@pytest.mark.parametrize("slow, verdict", [(1, "pass"), (1.15, "fail"), (0.85, "pass")])
def test_a_machine_with_two_speeds_gives_a_clear_verdict(run, slow, verdict):
    done = run(TWO_SPEEDS % 1, TWO_SPEEDS % slow, expect=int(verdict == "fail"))
    (workload,) = done.report["workloads"]
    (row,) = [row for row in workload["kernels"] if row["name"] == "shaken"]
    low, high = row["interval_percent"]
    assert done.report["verdict"] == verdict and low < 100 * (slow - 1) < high < low + 25
    assert "like speed" in " ".join(workload["method"])


def test_a_noisy_row_does_not_hold_the_same_builds_to_the_last_round(run):
    command = """awk -v n=$(wc -l < log) 'BEGIN { print "name,duration_us"; print "steady," 1000 + n % 3
        print "shaken," 100 * exp((n * 7 % 11 - 5) / 14) }' > {out}; echo >> log"""
    done = run(command, command)
    assert done.report["verdict"] == "pass" and len(done.log) <= 2 * 40 and "would not change" in done.stderr


def test_a_noisy_throughput_is_not_passed_at_the_first_look(run, kerngate):
    command = """awk -v n=$(wc -l < log) 'BEGIN { print "benchmark,tokens_per_second"
        print "decode," 1000 * %s * exp((n * 7 %% 11 - 5) / 25) }' > {out}; echo >> log"""
    assert run(command % 1, command % 0.8, expect=1).report["verdict"] == "fail"
    kerngate.write("log", "")
    same = run(command % 1, command % 1, "--max-runs", "2").report
    assert "unsettled" in [warning["code"] for warning in same["warnings"]]


def test_the_verdicts_of_many_rounds_cost_linear_time(run):
    done = run("cp fast.csv {out}", "cp fast.csv {out}", "--min-runs", "100", "--max-runs", "300")
    assert re.findall(r"round (\d+) of .* total", done.stderr) == ["1", "100"]


def test_a_warning_of_a_later_round_is_given_once(run):
    late = "cp fast.csv {out}; [ $(wc -l < log) -lt 1 ] || printf tail,9 >> {out}; echo >> log"
    warnings = run("cp fast.csv {out}", late, "--max-runs", "3").report["warnings"]
    assert [warning["code"] for warning in warnings].count("unended-line") == 1


def test_a_command_that_copies_one_recording_gets_a_warning(run):
    warnings = run(NOISY % (1, 1000), "cp fast.csv {out}", "--max-runs", "3", expect=None).report["warnings"]
    assert [warning["message"][:10] for warning in warnings if warning["code"] == "copied-runs"] == ["candidate:"]


@pytest.mark.parametrize("slow_rounds, fails, rounds", [(4, False, 30), (30, True, 12)])
def test_four_unlucky_rounds_on_a_processor_are_no_failure(run, slow_rounds, fails, rounds):
    folded = "n=$(wc -l < log); echo \"main;hot $((2000 + n + (n < %d) * 2000))\" > {out}"
    done = run(folded % 0, folded % slow_rounds + "; echo >> log", "--max-runs", "30", expect=None)
    assert (done.report["verdict"] == "fail") == fails and 8 <= len(done.log) <= rounds


def test_an_early_end_says_what_it_could_not_rule_out(run):
    same = "n=$(wc -l < log); echo >> log; [ $n -lt 2 ] && f=fast || f=slow; cp $f.csv {out}"
    assert "unsettled" in [warning["code"] for warning in run(same, same, "--max-runs", "2").report["warnings"]]


@pytest.mark.parametrize("command", [
    "cp fast.csv {out}", 'cp fast.csv "{out}"', "cp fast.csv '{out}.csv'", "cd / && cp \"$OLDPWD\"/fast.csv {out}_1",
    "mkdir -p {out}/host && cp fast.csv {out}/host/k.csv", 'cp fast.csv "$(printf %s {out})"; echo done > {out}.log',
])
def test_out_is_a_file_a_folder_or_a_prefix_at_any_path(run, kerngate, command):
    done = run(command, command, "--max-runs", "1", tmp="""a b'c"d$(touch x);`touch x`*""")
    assert done.report["verdict"] == "pass" and not (kerngate.folder / "x").exists()


def test_kept_recordings_can_be_checked_again_and_are_never_mixed(run, kerngate):
    record = "echo >> log; (cat %s.csv; echo tail,$(wc -l < log)) > {out}"
    commands = (record % "fast", record % "slow", "--keep", "my runs", "--max-runs", "2")
    run(*commands, expect=1)
    assert "2 repeat runs" in kerngate("check", "my runs/baseline", "my runs/candidate", expect=1).stdout
    assert "there already" in run(*commands, expect=2).stderr


@pytest.mark.parametrize("command, words", [
    ("seq 9999; echo no device >&2; exit 3; {out}", ("candidate command failed with exit code 3", "9999", "no device")),
    ("true {out}", ("wrote nothing",)),
    ("echo hello > {out}", ("--keep",)),
    ("mkfifo {out}", ("left a pipe or a device",)),
    ("mkdir -p {out}/host; cp fast.csv {out}/host; mkfifo {out}/host/k.csv", ("left a pipe or a device",)),
    ("ln -s /dev/zero {out}", ("left a pipe or a device",)),
    ("cp fast.csv out", ("has no {out}",)),
])
def test_a_failing_command_is_an_error_in_every_report(run, command, words):
    done = run("cp fast.csv {out}", command, expect=2)
    assert all(word in done.stderr and word in done.report["error"]["message"] for word in words)


@pytest.mark.parametrize("stuck", ["sleep 100", "mkfifo {out}; cat fast.csv > {out}"])
def test_a_timeout_stops_the_children(run, kerngate, stuck):
    done = run(stuck + " & echo $! > pid; wait; {out}", "cp fast.csv {out}", "--timeout", "1s", expect=2)
    assert "timed out" in done.stderr and has_ended(int((kerngate.folder / "pid").read_text()))


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_the_children(kerngate, interrupt):
    command, pid = "sleep 100 & echo $! > part; mv part pid; wait; {out}", kerngate.folder / "pid"
    with subprocess.Popen([kerngate.program, "run", "--baseline-command", command, "--candidate-command", command],
                          cwd=kerngate.folder, env=os.environ | {"TMPDIR": str(kerngate.folder)},
                          stderr=subprocess.PIPE) as process:
        while not pid.exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(interrupt)
        assert b"interrupted" in process.communicate(timeout=30)[1] and process.returncode == 2
    assert has_ended(int(pid.read_text())) and list(kerngate.folder.iterdir()) == [pid]
