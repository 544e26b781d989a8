"""Whether two runs can be compared is one decision, wherever they meet."""

import pytest
from ingest_fixtures import kineto, warnings, write_all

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
    assert ("different-device" in warnings(kerngate.json("diff", "a.json", "b.json"))) != same


def test_different_workloads_are_not_judged_as_repeats(kerngate):
    def table(*names):
        return "name,duration_us\n" + "".join(f"{name},100\n" for name in names)

    write_all(kerngate, {"mixed/a.csv": table("gemm", "norm"), "mixed/b.csv": table("conv", "relu", "pool"),
                         "tuned/a.csv": table("gemm_64", "norm_1"), "tuned/b.csv": table("gemm_128", "norm_2")})
    assert "--pair-by-name" in kerngate("check", "mixed", "mixed", expect=2).stderr
    kerngate("check", "mixed", "mixed", "--pair-by-name")
    kerngate("check", "tuned", "tuned")
