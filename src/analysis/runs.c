#include "analysis/runs.h"

#include "base/join.h"
#include "base/quantity.h"

const kg_origin *kg_origin_of(const kg_runs *runs) {
    return &runs->profiles.items[0]->origin;
}

bool kg_runs_have(const kg_runs *runs, kg_kind kind) {
    KG_EACH (profile, runs->profiles)
        if (kg_catalog_has(&(*profile)->catalog, kind))
            return true;
    return false;
}

kg_kind kg_main_kind(const kg_runs *runs) {
    if (kg_runs_have(runs, KG_KIND_KERNEL))
        return KG_KIND_KERNEL;
    return kg_runs_have(runs, KG_KIND_GRAPH) ? KG_KIND_GRAPH : KG_KIND_HOST;
}

uint64_t kg_count_steps(const kg_runs *runs) {
    uint64_t count = 0;
    KG_EACH (profile, runs->profiles)
        KG_EACH (step, (*profile)->steps)
            count += step->count;
    return count;
}

kg_str kg_device_models(kg_arena *arena, const kg_runs *runs) {
    const kg_profile *profile = runs->profiles.items[0];
    kg_intern models = {0};
    uint64_t count = 0;
    KG_EACH (device, profile->catalog.devices) {
        kg_str model = device->model.len ? device->model : device->architecture;
        if (device->used && model.len)
            kg_intern_add(&models, model);
    }
    KG_EACH (rank, profile->ranks)
        count += rank->devices;
    kg_str text = kg_join_texts(arena, &models.keys, ", ");
    if (count > 1 && models.keys.count == 1)
        text = kg_str_of(kg_arena_printf(arena, "%s x %s", kg_show_count(count).text, text.data));
    kg_intern_free(&models);
    return text;
}

void kg_gather_notes(kg_notes *notes, const kg_runs *runs, const char *lead) {
    KG_EACH (note, runs->notes)
        kg_notes_add(notes, note->code, "%s%s", lead, note->message);
    KG_EACH (profile, runs->profiles)
        KG_EACH (note, (*profile)->notes)
            kg_notes_add(notes, note->code, "%s%s", lead, note->message);
}
