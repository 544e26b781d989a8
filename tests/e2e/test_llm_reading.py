"""Phases, modules, shapes and the folders of serving frameworks, as the listings show them."""

import json

import pytest
from llm_fixtures import DECODES, PREFILL, Recording, serving, sglang_step, stepped, training, vllm_step


def listed(kerngate, path, *options, field="calls"):
    return {row["name"]: row.get(field) for row in kerngate.json("hotspots", path, *options)["kernels"]}


def patched_vllm_step(batch, tokens):
    context, generation = ((0, 0), (batch, batch)) if tokens == batch else ((batch, tokens), (0, 0))
    return "execute_{}_context_{}(sq{}sk9sqsq9sqsk9)_generation_{}(sq{}sk9sqsq9sqsk9)".format(
        tokens, *context, *generation)


def tensorrt_step(batch, tokens):
    counts = (0, 0, batch) if tokens == batch else (batch, tokens, 0)
    return "[Executor] _forward_step 7: {} ctx reqs, {} ctx tokens, {} gen reqs".format(*counts)


@pytest.mark.parametrize("name", [vllm_step, patched_vllm_step, sglang_step, tensorrt_step])
def test_a_framework_names_its_steps_and_their_sampling_belongs_to_them(kerngate, name):
    path = kerngate.write("trace.json", serving(name=name))
    assert listed(kerngate, path, "--by", "phase") == {"prefill": 13, "decode": 12 * 13}
    assert len(kerngate.json("hotspots", path, "--steps")["steps"]) == 13


def test_a_users_ranges_are_phases_only_as_a_prefill_and_decode_steps(kerngate):
    path = kerngate.write("both.json", serving(name=lambda batch, tokens: "Decode" if tokens == batch else "prefill"))
    assert listed(kerngate, path, "--by", "phase") == {"prefill": 12, "decode": 144, "(no phase)": 13}
    path = kerngate.write("images.json", serving(DECODES, name=lambda *_: "decode"))
    assert "does not say which phase" in kerngate("hotspots", path, "--by", "phase", expect=2).stderr


def test_long_captures_never_pool_steps_of_different_phases(kerngate):
    path = kerngate.write("trace.json", serving((PREFILL + DECODES[:5]) * 60, layers=1))
    steps = kerngate.json("hotspots", path, "--steps")["steps"]
    assert len(steps) <= 256 and sum(step["steps_pooled"] for step in steps) == 360
    assert {round(step["compute_ns"] / 1e6) for step in steps} == {0, 12}


def test_the_layers_of_one_pass_are_not_steps(kerngate):
    recording = Recording()
    recording.forward(8, layers=12)
    assert len(kerngate.json("hotspots", kerngate.write("trace.json", recording.text()), "--steps")["steps"]) == 1


def test_backward_work_belongs_to_the_module_of_its_forward_operator(kerngate):
    path = kerngate.write("trace.json", training())
    assert listed(kerngate, path, "--by", "module") == {"Net_0.Linear_0": 24, "(no module)": 12}
    times = listed(kerngate, path, "--by", "phase", field="total_ns")
    assert times == pytest.approx({"forward": 3.6e6, "backward": 32.4e6, "optimizer": 2.4e6}, rel=0.01)


@pytest.mark.parametrize("indent", [None, 8])
@pytest.mark.parametrize("operator, dims, flops", [
    ("aten::mm", [[2000, 1000], [1000, 500]], 2e9),
    ("aten::addmm", [[500], [2000, 1000], [1000, 500], [], []], 2e9),
    ("aten::bmm", [[4, 500, 1000], [4, 1000, 500]], 2e9),
    ("aiter::gemm_a16w16", [[2000, 1000], [500, 1000], []], 2e9),
    ("aten::_flash_attention_forward", [[2, 1000, 10, 50], [2, 2000, 5, 50], [2, 2000, 5, 50]], 8e9),
    ("aten::_scaled_dot_product_cudnn_attention_backward", [[2, 10, 1000, 50]] * 2 + [[2, 5, 2000, 50]] * 2, 20e9),
    ("aten::add", [[2000, 1000], [2000, 1000]], None),
])
def test_products_and_attention_show_their_rate(kerngate, operator, dims, flops, indent):
    def body(recording):
        with recording.op(operator, dims):
            recording.launch("main", 100)
            recording.launch("helper", 2)

    path = kerngate.write("trace.json", json.dumps(json.loads(stepped(body)), indent=indent))
    rate = flops and pytest.approx(flops / 100e-6 / 1e12, rel=0.01)
    assert listed(kerngate, path, "--by", "operator", field="tflops") == {operator: rate}


def test_diff_lists_modules(kerngate):
    slower = serving(slow=lambda kernel, layer, decodes: 2 if (kernel, layer) == ("MLP", 2) else 1)
    text = kerngate("diff", kerngate.write("a.json", serving()), kerngate.write("b.json", slower), "--by", "module",
                    "--top", 1).stdout
    assert "Model_0.Layer_2.MLP_2" in text and "MLP_1" not in text
    assert text.splitlines()[0].endswith(" modules") and "\n  Module " in text


def write_stages(kerngate, folder, capture="17.5"):
    for rank in 0, 1:
        for stage, steps in (("EXTEND", PREFILL), ("DECODE", DECODES)):
            text = serving(steps, name=lambda *_: "forward", rank=rank, seed=capture)
            kerngate.write(f"{folder}/{capture}-TP-{rank}-{stage}.trace.json", text)


def test_stages_ranks_and_their_merged_trace_are_one_run(kerngate):
    write_stages(kerngate, "run")
    kerngate.write("run/merged-17.5.trace.json", serving(rank=0))
    assert listed(kerngate, "run", "--by", "phase") == {"prefill": 2 * 13, "decode": 2 * 12 * 13}
    assert "2 ranks of one run" in kerngate("hotspots", "run").stdout
    write_stages(kerngate, "run", "18.5")
    assert "2 repeat runs of 2 ranks each" in kerngate("hotspots", "run").stdout


def test_a_rank_without_one_of_its_stages_is_refused(kerngate):
    write_stages(kerngate, "run")
    (kerngate.folder / "run/17.5-TP-1-DECODE.trace.json").unlink()
    assert "TP-1-EXTEND.trace.json: its rank has no decode stage" in kerngate("check", "run", "run", expect=2).stderr


@pytest.mark.parametrize("category", ["cpu_op", "python_function"])
def test_the_front_end_of_vllm_is_no_run(kerngate, category):
    front_end = Recording()
    front_end.event(category, "aten::empty", 0, 5)
    kerngate.write("run/host_1.async_llm.17.pt.trace.json", front_end.text())
    kerngate.write("run/dp0_pp0_tp0_dcp0_ep0_rank0.17.pt.trace.json", serving())
    assert listed(kerngate, "run") == {"gemm": 104, "attention": 52, "sample": 13}


def test_rocm_kernels_ran_on_the_listed_model(kerngate):
    path = kerngate.write("rocm.json", serving(gpu="AMD Instinct MI300X", device=2))
    refusal = kerngate("check", kerngate.write("cuda.json", serving()), path, expect=2).stderr
    assert "MI300X" in refusal and "H100" in refusal


def test_a_gpu_without_a_name_is_known_by_its_compute_units(kerngate):
    for name, units in (("", 304), ("MI300X", 304), ("H100", 132)):
        device = {"id": 0, "name": name, "numSms": units}
        kerngate.write(f"gpu{name}.json", json.dumps(json.loads(serving()) | {"deviceProperties": [device]}))
    kerngate("check", "gpu.json", "gpuMI300X.json")
    assert "132 compute units" in kerngate("check", "gpu.json", "gpuH100.json", expect=2).stderr
