#include "readers/chrome/harvest.h"

#include "readers/chrome/operators.h"

enum { MOST_CATEGORIES = 16 };

kg_role kg_role_of_category(kg_str category) {
    static const struct {
        const char *category;
        kg_role role;
    } roles[] = {
        {"Kernel", KG_ROLE_KERNEL},
        {"gpu_memcpy", KG_ROLE_COPY},
        {"gpu_memset", KG_ROLE_COPY},
        {"Operator", KG_ROLE_OPERATOR},
        {"Runtime", KG_ROLE_API},
        {"cuda_driver", KG_ROLE_API},
        {"xpu_runtime", KG_ROLE_API},
        {"xpu_driver", KG_ROLE_API},
        {"Memcpy", KG_ROLE_COPY},
        {"Memset", KG_ROLE_COPY},
        {"user_annotation", KG_ROLE_ANNOTATION},
        {"gpu_op", KG_ROLE_UNITRACE_WORK},
        {"Node", KG_ROLE_ONNX_NODE},
        {"Session", KG_ROLE_ONNX_SESSION},
        {"Op", KG_ROLE_TENSORFLOW_OP},
        {"gpu_user_annotation", KG_ROLE_UNUSED},
        {"cuda_sync", KG_ROLE_UNUSED},
        {"cuda_profiler_range", KG_ROLE_UNUSED},
        {"overhead", KG_ROLE_UNUSED},
        {"Trace", KG_ROLE_UNUSED},
    };
    for (size_t i = 0; i < KG_COUNT(roles); i++)
        if (category.data[0] == roles[i].category[0] && kg_str_is(category, roles[i].category))
            return roles[i].role;
    return KG_ROLE_UNKNOWN;
}

void kg_note_category(kg_harvest *harvest, kg_str category) {
    if (harvest->unknown_categories.keys.count < MOST_CATEGORIES)
        kg_intern_add(&harvest->unknown_categories, category);
}

void kg_note_process(kg_harvest *harvest, kg_str process) {
    if (harvest->unknown_processes.keys.count < MOST_CATEGORIES)
        kg_intern_add(&harvest->unknown_processes, process);
}

void kg_drop_operators(kg_harvest *harvest) {
    harvest->operators_dropped = true;
    KG_FREE(harvest->operators);
    size_t kept = 0;
    KG_EACH (span, harvest->held)
        if (span->role != KG_ROLE_ISSUE)
            harvest->held.items[kept++] = *span;
    harvest->held.items = kg_resize(harvest->held.items, kept, sizeof(kg_held_span));
    harvest->held.count = harvest->held.capacity = kept;
}

void kg_harvest_start(kg_harvest *harvest, const kg_read_options *options, kg_trace *trace) {
    *harvest = (kg_harvest){.options = options, .trace = trace};
    KG_PUSH(harvest->operator_runs, (kg_operator_ids){0});
}

static void join_operators(kg_harvest *harvest, const kg_harvest *next, const uint32_t *texts,
                           const uint32_t *signatures) {
    uint32_t *threads = KG_NEW(uint32_t, next->threads.keys.count);
    for (uint32_t id = 0; id < next->threads.keys.count; id++) {
        kg_held_thread thread = kg_held_thread_at(next, id);
        threads[id] = kg_held_thread_id(harvest, (kg_held_thread){texts[thread.pid], texts[thread.tid]});
    }
    KG_EACH (span, next->operators)
        KG_PUSH(harvest->operators,
                (kg_host_span){span->start, span->duration, texts[span->name], threads[span->thread],
                               .signature = signatures[span->signature]});
    free(threads);
}

static void join_held(kg_harvest *harvest, kg_harvest *next) {
    kg_id_map map;
    kg_catalog_merge(&harvest->held_names, &next->held_names, &map);
    const uint32_t *texts = map.texts.items;
    uint32_t *signatures = KG_NEW(uint32_t, next->signatures.keys.count + 1);
    for (uint32_t id = 1; id <= next->signatures.keys.count; id++) {
        kg_signature signature = kg_signature_at(next, id);
        signatures[id] = kg_signature_id(harvest, texts[signature.name], signature.dimensions);
    }
    join_operators(harvest, next, texts, signatures);
    KG_EACH (span, next->held) {
        span->name = texts[span->name], span->op = texts[span->op];
        span->pid = texts[span->pid], span->tid = texts[span->tid];
        span->shape = map.shapes.items[span->shape];
        KG_PUSH(harvest->held, *span);
    }
    KG_EACH (label, next->labels)
        KG_PUSH(harvest->labels,
                (kg_label){texts[label->pid], texts[label->tid], texts[label->name], label->of_thread});
    KG_EACH (id, next->operator_runs.items[0])
        id->signature = signatures[id->signature];
    KG_PUSH(harvest->operator_runs, next->operator_runs.items[0]);
    next->operator_runs.count = 0;
    free(signatures);
    kg_id_map_free(&map);
}

void kg_harvest_join(kg_harvest *harvest, kg_harvest *next) {
    if (harvest->operators_dropped != next->operators_dropped)
        kg_drop_operators(harvest->operators_dropped ? next : harvest);
    join_held(harvest, next);
    kg_host_record_join(&harvest->host, &next->host);
    KG_EACH (id, next->launch_operators)
        KG_PUSH(harvest->launch_operators, *id);
    KG_EACH (category, next->unknown_categories.keys)
        kg_note_category(harvest, *category);
    KG_EACH (process, next->unknown_processes.keys)
        kg_note_process(harvest, *process);
    harvest->unknown_spans += next->unknown_spans;
    harvest->unphased_spans += next->unphased_spans;
    harvest->span_count += next->span_count;
    harvest->skipped += next->skipped;
    harvest->untimed_operators += next->untimed_operators;
    harvest->roles_seen |= next->roles_seen;
    harvest->marks_seen |= next->marks_seen;
    harvest->finer_than_microseconds |= next->finer_than_microseconds;
    harvest->tracer_started |= next->tracer_started;
    kg_trace_append(harvest->trace, next->trace);
    next->trace = NULL;
}

void kg_harvest_free(kg_harvest *harvest) {
    kg_catalog_free(&harvest->held_names);
    KG_FREE(harvest->held);
    KG_FREE(harvest->operators);
    kg_intern_free(&harvest->threads);
    KG_FREE(harvest->labels);
    KG_EACH (run, harvest->operator_runs)
        KG_FREE(*run);
    KG_FREE(harvest->operator_runs);
    KG_FREE(harvest->launch_operators);
    kg_intern_free(&harvest->signatures);
    KG_FREE(harvest->signature_callers);
    KG_FREE(harvest->bare_signatures);
    kg_host_record_free(&harvest->host);
    KG_FREE(harvest->api_traits);
    kg_intern_free(&harvest->unknown_categories);
    kg_intern_free(&harvest->unknown_processes);
}
