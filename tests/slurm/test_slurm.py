"""The manual's recipe for many ranks, as written, inside a Slurm allocation. Start it with tests/slurm/run."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/e2e"))
from llm_fixtures import rank_of_job  # noqa: E402

RANKS = 4
CONFIGURATION = """ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
MpiDefault=none
NodeName=localhost NodeAddr=127.0.0.1 CPUs={ranks}
PartitionName=all Nodes=localhost Default=YES State=UP
"""


def wait_until(ready):
    deadline = time.monotonic() + 30
    while not ready():
        assert time.monotonic() < deadline, "Slurm did not come up"
        time.sleep(0.2)


def node_state(environment):
    return subprocess.run(["sinfo", "-ho", "%t"], env=environment, capture_output=True, text=True).stdout.strip()


@pytest.fixture(scope="module")
def cluster():
    with tempfile.TemporaryDirectory() as name:
        folder, daemons = Path(name), []
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, ranks=RANKS))
        (folder / "munge.key").write_bytes(os.urandom(128))
        environment = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}
        files = {"socket": "munge.socket", "key-file": "munge.key", "pid-file": "munge.pid", "seed-file": "munge.seed"}
        try:
            options = [f"--{option}={folder / file}" for option, file in files.items()]
            daemons.append(subprocess.Popen(["/usr/sbin/munged", "--foreground", "--force", *options]))
            wait_until((folder / "munge.socket").exists)
            for daemon in "slurmctld", "slurmd":
                daemons.append(subprocess.Popen([f"/usr/sbin/{daemon}", "-D"], env=environment))
            wait_until(lambda: node_state(environment) == "idle")
            yield environment
        finally:
            for daemon in daemons:
                daemon.kill()
                daemon.wait()


def recipe():
    manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    script, = [block for block in re.findall(r"^```sh\n(.*?)^```", manual, re.S | re.M) if "srun" in block]
    return script


@pytest.mark.parametrize("cost, exit_code", [(200, 0), (400, 1)])
def test_each_task_reduces_its_rank_and_the_gate_joins_them(kerngate, cluster, cost, exit_code):
    for rank in range(RANKS):
        kerngate.write(f"old/{rank}.json", rank_of_job(rank, world=RANKS))
        unranked = rank_of_job(rank, cost, world=RANKS).replace("distributedInfo", "unread")
        kerngate.write(f"prof/{rank}/trace.json", unranked)
    kerngate("snapshot", "old", "--output", "main.kgs")
    done = subprocess.run(["salloc", f"--ntasks={RANKS}", "sh", "-ec", recipe()], cwd=kerngate.folder, text=True,
                          env=cluster | {"PATH": f"{kerngate.program.parent}:{os.environ['PATH']}"},
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    assert done.returncode == exit_code, done.stdout + done.stderr
    assert ("cross_device_reduce" in done.stdout.split("Total")[0]) == bool(exit_code)
    assert sorted(path.name for path in (kerngate.folder / "small").iterdir()) == [f"{n}.kgs" for n in range(RANKS)]
    assert f"{RANKS} ranks of one run" in kerngate("hotspots", "main.kgs").stdout
