#include "cli/init/proposal.h"

#include <unistd.h>

#include "base/buffer.h"
#include "cli/shell_line.h"
#include "forge/payload.h"

#define PYTEST "python -m pytest --benchmark-only --benchmark-json={out}"

static const char *first_sign(const kg_survey *survey, kg_sign from, kg_sign to) {
    for (kg_sign sign = from; sign <= to; sign++)
        if (survey->signs[sign])
            return survey->signs[sign];
    return NULL;
}

static bool runs_one_of(const char *command, const char *programs) {
    for (kg_str rest = kg_str_of(programs); rest.len;) {
        kg_str program = kg_str_split(&rest, '|');
        for (kg_str words = kg_str_of(command); words.len;)
            if (kg_str_equal(kg_str_split(&words, ' '), program))
                return true;
    }
    return false;
}

static const char *gpu_sign(const kg_wishes *wishes, const kg_survey *survey) {
    if (runs_one_of(wishes->profile, "nsys|ncu|nvprof|rocprof|rocprofv2|rocprofv3|unitrace"))
        return "the profiler";
    const char *source = first_sign(survey, KG_SIGN_CUDA, KG_SIGN_TORCH);
    return source ? source : survey->signs[KG_SIGN_NVBENCH];
}

static void choose_kind(kg_arena *arena, const kg_wishes *wishes, const kg_survey *survey, const char *gpu,
                        kg_proposal *gate) {
    const char *suite =
        wishes->profile ? NULL : first_sign(survey, KG_SIGN_NVBENCH, KG_SIGN_PYTEST_BENCHMARK);
    const char *kernels = first_sign(survey, KG_SIGN_CUDA, KG_SIGN_HIP);
    const char *host = runs_one_of(wishes->profile, "perf") ? "perf" : survey->signs[KG_SIGN_HOST_CODE];
    if (wishes->binary) {
        gate->kind = KG_GATE_COMPILED;
        gate->reason = "--binary asks for it";
    } else if (kernels && !gate->runner && !wishes->profile) {
        gate->kind = KG_GATE_COMPILED;
        gate->reason =
            kg_arena_printf(arena, "%s shows GPU kernels, and no pipeline names a GPU runner", kernels);
    } else if (suite) {
        gate->kind = KG_GATE_SUITE;
        gate->reason = kg_arena_printf(arena, "%s names a benchmark harness", suite);
    } else if (gpu || !host) {
        gate->kind = KG_GATE_TRACES;
        gate->reason =
            gpu ? kg_arena_printf(arena, "%s shows GPU code", gpu) : "nothing here shows the kind of code";
    } else {
        gate->kind = KG_GATE_TURNS;
        gate->reason =
            kg_arena_printf(arena, "%s shows CPU code, and shared runners differ from job to job", host);
    }
}

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

/* Each side of a gate in turns gets an environment of its own, or both would measure one installed copy. */
static const char *usual_build(bool in_python) {
    if (in_python)
        return exists("pyproject.toml") || exists("setup.py")
                   ? "python3 -m venv .venv && .venv/bin/pip install . pytest-benchmark"
                   : "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt pytest-benchmark";
    if (exists("CMakeLists.txt"))
        return "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel 4";
    if (exists("meson.build"))
        return "meson setup --buildtype release build && meson compile -C build";
    if (exists("Cargo.toml"))
        return "cargo build --release";
    return exists("Makefile") ? "make -j4" : NULL;
}

static const char *example_command(const kg_survey *survey, kg_gate_kind kind) {
    const char *const *signs = survey->signs;
    if (kind == KG_GATE_SUITE)
        return signs[KG_SIGN_NVBENCH] ? "./bench --json {out}"
                                      : "./bench --benchmark_out={out} --benchmark_repetitions=3";
    if (kind == KG_GATE_TURNS)
        return "perf record -e cpu-clock:u -o {out} ./bench";
    if (signs[KG_SIGN_TORCH])
        return "python bench.py {out}";
    if (signs[KG_SIGN_HIP])
        return "rocprofv3 --kernel-trace -d {out} -- ./app";
    return signs[KG_SIGN_SYCL] ? "unitrace --device-timing ./app > {out}"
                               : "nsys profile --export sqlite -o {out} ./app";
}

static const char *in_subshell(kg_arena *arena, const char *command) {
    return kg_arena_printf(arena, "( %s%s)", command, strpbrk(command, "#\n") ? "\n" : " ");
}

/* A command that writes to a path of its own, which may be a glob. */
static const char *moving_to_out(kg_arena *arena, const char *command, const char *traces) {
    kg_buf line = {0};
    kg_buf_printf(&line, "%s && mkdir {out} && mv -- ", in_subshell(arena, command));
    for (const char *c = traces; *c; c++) {
        kg_buf_repeat(&line, '\\', strchr(" \t\"'\\$`&|;<>()#", *c) != NULL);
        kg_buf_char(&line, *c);
    }
    const char *whole = kg_arena_printf(arena, "%s {out}/", line.data);
    kg_buf_free(&line);
    return whole;
}

static void choose_commands(kg_arena *arena, const kg_wishes *wishes, const kg_survey *survey,
                            kg_proposal *gate) {
    bool pytest = gate->kind == KG_GATE_SUITE && survey->signs[KG_SIGN_PYTEST_BENCHMARK] &&
                  !first_sign(survey, KG_SIGN_NVBENCH, KG_SIGN_GOOGLE_BENCHMARK);
    bool own_environment = pytest && gate->in_turns && !wishes->build;
    /* A command of the user's own may build, as older pipelines have it. */
    gate->build =
        wishes->build || (wishes->profile && !gate->in_turns) ? wishes->build : usual_build(own_environment);
    if (wishes->profile) {
        gate->command =
            strstr(wishes->profile, KG_OUT_MARK)
                ? wishes->profile
                : moving_to_out(arena, wishes->profile, wishes->traces ? wishes->traces : "trace.json.gz");
    } else if (gate->kind == KG_GATE_COMPILED) {
        gate->traces = wishes->binary ? wishes->binary : "build";
    } else if (pytest) {
        gate->command = own_environment ? ".venv/bin/" PYTEST : PYTEST;
    } else {
        gate->lacks_command = true;
        gate->command =
            kg_arena_printf(arena, "echo 'Replace this with your own command, such as: %s' && false",
                            example_command(survey, gate->kind));
    }
}

kg_proposal kg_propose_gate(kg_arena *arena, const kg_wishes *wishes, const kg_survey *survey,
                            const kg_pipelines *pipelines) {
    const char *gpu = gpu_sign(wishes, survey);
    kg_proposal gate = {(kg_gate_kind)wishes->kind, "--gate asks for it"};
    const char *given =
        wishes->runner ? kg_arena_printf(arena, "[%s]", kg_payload_quote(arena, kg_str_of(wishes->runner)))
                       : NULL;
    gate.runner = given ? given : pipelines->gpu_runner ? pipelines->gpu_runner : pipelines->own_runner;
    if (gate.kind == KG_GATE_AUTO)
        choose_kind(arena, wishes, survey, gpu, &gate);
    gate.in_turns = gate.kind == KG_GATE_TURNS || (gate.kind == KG_GATE_SUITE && !gpu);
    if (gate.kind == KG_GATE_COMPILED || (gate.in_turns && !gpu))
        gate.runner = given;
    bool is_unknown = !gpu && wishes->profile && wishes->kind == KG_GATE_AUTO;
    gate.needs_own_runner =
        !gate.runner && gate.kind != KG_GATE_COMPILED && (gpu || !(gate.in_turns || is_unknown));
    choose_commands(arena, wishes, survey, &gate);

    /* The compiler's version is pinned, since it changes the code. Ubuntu's perf is tied to the runner's
     * kernel. */
    gate.uses_perf = gate.in_turns && !gate.runner && runs_one_of(gate.command, "perf");
    /* Otherwise the second install would replace the first, and both sides would measure it. */
    if (gate.in_turns && wishes->build && kg_names_an_install(wishes->build)) {
        gate.command = kg_arena_printf(arena, "%s && %s", in_subshell(arena, gate.build),
                                       in_subshell(arena, gate.command));
        gate.build = NULL;
    }
    if (gate.kind == KG_GATE_COMPILED)
        gate.image =
            survey->signs[KG_SIGN_HIP] ? "rocm/dev-ubuntu-24.04:6.4" : "nvidia/cuda:12.8.1-devel-ubuntu24.04";
    else if (gate.uses_perf)
        gate.image = exists("Cargo.toml") ? "rust:1-bookworm" : "debian:12";
    if (gate.image)
        gate.packages =
            kg_arena_printf(arena, "build-essential ca-certificates cmake git%s%s",
                            exists("meson.build") ? " meson" : "", gate.uses_perf ? " linux-perf" : "");
    return gate;
}
