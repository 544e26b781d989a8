"""The trend's scores on real histories must meet their goals, and not get worse."""

import re
import subprocess
import sys

CEILINGS = ("chance", "false")
# What was reached, in percent, with the scorer's own seed: docs/history.md has the method.
REACHED = {"+5%": 63.4, "+10%": 85.2, "+25%": 96.0, "creep": 85.2, "chance": 9.7, "false": 0.5}


def test_the_scores_hold(kerngate, shared):
    done = subprocess.run([sys.executable, "-B", shared / "tools/score_trend.py", kerngate.program],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    rates = dict(re.findall(r"(\S+) ([\d.]+)%", done.stdout.splitlines()[-1]))
    for label, reached in REACHED.items():
        assert float(rates[label]) <= reached if label in CEILINGS else float(rates[label]) >= reached, done.stdout
