#include "ingest/folders/stages.h"

#include "ingest/digest/digest.h"
#include "ingest/folders/file_names.h"
#include "ingest/launches/step_work.h"
#include "io/folder.h"

bool kg_is_front_end(kg_str path) {
    return kg_str_has(kg_file_name(path), ".async_llm.");
}

/* The folder and the capture's id: "17.5" of 17.5-TP-0.trace.json and of merged-17.5.trace.json. */
static kg_str capture_key(kg_buf *key, const kg_part *part, kg_str name, const char *id_end) {
    key->len = 0;
    kg_buf_printf(key, "%.*s/%.*s", KG_FMT(part->bundle->folder),
                  KG_FMT(kg_str_slice(name, 0, kg_str_find(name, id_end))));
    return kg_buf_str(key);
}

void kg_drop_server_extras(kg_parts *parts) {
    kg_intern captures = {0};
    kg_buf key = {0};
    bool has_worker = false;
    KG_EACH (part, *parts) {
        kg_str name = kg_file_name(part->profile->origin.path);
        has_worker |= !kg_is_host_time(&part->profile->origin.metric);
        if (kg_str_has(name, "-TP-"))
            kg_intern_add(&captures, capture_key(&key, part, name, "-TP-"));
    }
    KG_EACH (part, *parts) {
        kg_str name = kg_file_name(part->profile->origin.path);
        if ((has_worker && kg_is_front_end(name)) ||
            (kg_str_take_prefix(&name, "merged-") &&
             kg_intern_find(&captures, capture_key(&key, part, name, ".trace.")) != KG_NO_ID))
            kg_part_drop(part);
    }
    kg_parts_compact(parts);
    kg_intern_free(&captures);
    kg_buf_free(&key);
}

static bool has_phase(const kg_profile *profile, const char *phase) {
    KG_EACH (series, profile->series)
        if (kg_str_is(kg_text_at(&profile->catalog, series->phase), phase))
            return true;
    return false;
}

/* A snapshot of both stages is a whole run, whatever file it is named after. */
static const char *stage_of(const kg_part *part) {
    bool whole =
        part->from_snapshot && has_phase(part->profile, "prefill") && has_phase(part->profile, "decode");
    return part->scope_fix || whole ? NULL : kg_stage_in_name(part->profile->origin.path);
}

kg_status kg_check_same_stages(const kg_profile *a, const kg_profile *b, kg_error *err) {
    static const char *const stages[] = {"prefill", "decode"};
    if (!kg_stage_in_name(a->origin.path) || !kg_stage_in_name(b->origin.path))
        return KG_OK;
    for (size_t i = 0; i < KG_COUNT(stages); i++) {
        const kg_profile *lacking = has_phase(a, stages[i]) ? b : a, *other = lacking == a ? b : a;
        if (!has_phase(lacking, stages[i]) && has_phase(other, stages[i]))
            return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, lacking->origin.path.data, KG_NOWHERE,
                           "give every rank's file of every stage",
                           "its rank has no %s stage, but that of %s has", stages[i],
                           other->origin.path.data);
    }
    return KG_OK;
}

/* The earlier stage comes first, so that steps are in the order in which they ran. */
static void join(kg_part *into, kg_part *other) {
    if (!strcmp(stage_of(other), "prefill")) {
        kg_part earlier = *other;
        *other = *into;
        *into = earlier;
    }
    kg_profile_add_stage(into->profile, other->profile);
    if (into->trace && other->trace) {
        kg_trace_append(into->trace, other->trace);
        other->trace = NULL;
    }
    kg_part_drop(other);
}

void kg_join_stages(kg_parts *parts) {
    kg_intern counted = {0}, runs = {0};
    kg_ids seen = {0};
    KG_VEC(kg_part *) firsts = {0};
    KG_EACH (part, *parts) {
        const char *stage = stage_of(part);
        if (!stage)
            continue;
        int64_t key[] = {part->profile->ranks.items[0].rank, (int64_t)part->profile->ranks.count, stage[0]};
        uint32_t id = kg_intern_add(&counted, KG_BYTES_OF(key));
        while (id >= seen.count)
            KG_PUSH(seen, 0);
        key[2] = seen.items[id]++;
        uint32_t run = kg_intern_add(&runs, KG_BYTES_OF(key));
        if (run >= firsts.count)
            KG_PUSH(firsts, part);
        else
            join(firsts.items[run], part);
    }
    kg_parts_compact(parts);
    kg_intern_free(&counted);
    kg_intern_free(&runs);
    KG_FREE(seen);
    KG_FREE(firsts);
}
