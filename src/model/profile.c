#include "model/profile.h"

kg_profile *kg_profile_new(const kg_origin *origin) {
    kg_profile *profile = KG_NEW(kg_profile, 1);
    kg_origin *copy = &profile->origin;
    *copy = *origin;
    kg_str *texts[] = {&copy->path,        &copy->format, &copy->producer, &copy->metric.name,
                       &copy->metric.unit, &copy->event,  &copy->commit,   &copy->driver};
    for (size_t i = 0; i < KG_COUNT(texts); i++)
        *texts[i] = kg_arena_copy(&profile->catalog.arena, *texts[i]);
    profile->scope = KG_STR("");
    return profile;
}

void kg_profile_free(kg_profile *profile) {
    if (!profile)
        return;
    KG_EACH (series, profile->series) {
        KG_FREE(series->samples);
        KG_FREE(series->longest);
        KG_FREE(series->cells);
    }
    KG_FREE(profile->series);
    KG_FREE(profile->steps);
    KG_FREE(profile->order);
    KG_FREE(profile->ranks);
    KG_FREE(profile->collectives);
    kg_notes_free(&profile->notes);
    kg_catalog_free(&profile->catalog);
    kg_device_code_free(&profile->build);
    free(profile);
}

const kg_kernel *kg_kernel_named(const kg_profile *run, kg_kind kind, kg_str name) {
    uint32_t id = kg_catalog_find_kernel(&run->catalog, kind, name);
    return id == KG_NO_ID ? NULL : &run->catalog.kernels.items[id];
}

void kg_runs_free(kg_runs *runs) {
    KG_EACH (profile, runs->profiles)
        kg_profile_free(*profile);
    KG_EACH (trace, runs->traces)
        kg_trace_free(*trace);
    KG_FREE(runs->profiles);
    KG_FREE(runs->traces);
    KG_FREE(runs->paths);
    kg_notes_free(&runs->notes);
    kg_arena_free(&runs->arena);
    *runs = (kg_runs){0};
}
