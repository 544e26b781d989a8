"""Whether two runs can be compared is one decision, wherever they meet."""

import pytest
from ingest_fixtures import kineto, warnings

SAME = [("AMD Instinct MI300X", "AMDInstinctMI300X"), ("NVIDIA A100-SXM4-40GB", "A100-SXM4-40GB"),
        ("Tesla T4 (0)", "NVIDIA Tesla T4 (3)"), ("Intel(R) Arc(TM) A770", "intel arc a770")]
OTHER = [("NVIDIA A10", "NVIDIA A100"), ("AMD Instinct MI300X", "AMD Instinct MI300A"),
         ("NVIDIA A100-SXM4-40GB", "NVIDIA A100-SXM4-80GB")]


@pytest.mark.parametrize("first, second", SAME + OTHER)
def test_sides_repeats_and_history_agree_on_a_model(kerngate, first, second):
    same = (first, second) in SAME
    kerngate.write("a.json", kineto(gpu=first))
    kerngate.write("b.json", kineto(1.001, gpu=second))
    kerngate.write("c.json", kineto(1.002, gpu=first))
    kerngate("check", "a.json", "b.json", expect=0 if same else 2)
    kerngate("check", "--baseline", "a.json", "b.json", "--candidate", "c.json", expect=0 if same else 2)
    assert ("history-skipped" in warnings(kerngate.json("check", "a.json", "c.json", "--history", "b.json"))) != same
