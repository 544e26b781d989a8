/* Counters and device descriptions join the nearest timed runs, by kernel name and device. Counter passes
 * are repeat runs; beside a run without counters they give only their counters, since their times are
 * slowed. */
#include "ingest/folders/neighbours.h"

#include "ingest/folders/file_names.h"
#include "ingest/folders/join.h"
#include "io/folder.h"

/* What is offered to the parts in and below one folder. */
typedef struct {
    kg_catalog catalog;
    bool has_plain_run, counters_taken;
} offer;

typedef struct {
    kg_intern folders;
    KG_VEC(offer) by_folder;
} offers;

/* Steps from a bundle's folder towards the path that was given. False when it is there already. */
static bool climb(const kg_bundle *bundle, kg_str *folder) {
    if (folder->len <= bundle->root.len)
        return false;
    *folder = kg_folder_of(*folder);
    return true;
}

bool kg_folder_of_passes(kg_str folder, kg_str *above) {
    for (int level = 0; level < 2; level++, folder = kg_folder_of(folder))
        if (kg_names_a_counter_pass(kg_file_name(folder))) {
            *above = kg_folder_of(folder);
            return true;
        }
    return false;
}

static offer *offer_at(offers *all, kg_str folder) {
    uint32_t id = kg_intern_add(&all->folders, folder);
    while (all->by_folder.count <= id)
        KG_PUSH(all->by_folder, (offer){0});
    return &all->by_folder.items[id];
}

static void add_to_offer(offer *to, const kg_catalog *catalog) {
    kg_id_map map;
    kg_catalog_merge(&to->catalog, catalog, &map);
    kg_id_map_free(&map);
}

/* The nearest folder that has a part in or below it, or only a plain run; NULL when there is none. */
static offer *nearest_offer(offers *all, const kg_bundle *bundle, bool plain_only) {
    kg_str folder = bundle->folder;
    do {
        uint32_t id = kg_intern_find(&all->folders, folder);
        if (id < all->by_folder.count && (!plain_only || all->by_folder.items[id].has_plain_run))
            return &all->by_folder.items[id];
    } while (climb(bundle, &folder));
    return NULL;
}

static bool is_counter_pass(const kg_part *part) {
    return part->profile->origin.metric.disturbance == KG_UNDER_COUNTERS && !part->from_snapshot;
}

/* Derived counters need raw ones from several passes, so passes that stay as repeats share theirs. */
static void offer_pass(offers *all, const kg_part *pass) {
    offer *to = nearest_offer(all, pass->bundle, true);
    kg_str above;
    if (!to && kg_folder_of_passes(pass->bundle->folder, &above))
        to = offer_at(all, above);
    if (to)
        add_to_offer(to, &pass->profile->catalog);
}

static void take_offers(offers *all, kg_part *part) {
    kg_catalog *catalog = &part->profile->catalog;
    kg_str folder = part->bundle->folder;
    bool plain = kg_same_method(&part->profile->origin.metric, &kg_device_time);
    do {
        offer *offered = offer_at(all, folder);
        offered->counters_taken |=
            kg_join_counters(catalog, &offered->catalog) && (plain || !offered->has_plain_run);
        kg_join_devices(catalog, &offered->catalog);
    } while (climb(part->bundle, &folder));
}

void kg_join_neighbours(kg_parts *parts, kg_side_files *files) {
    offers all = {0};
    KG_EACH (part, *parts) {
        kg_str folder = part->bundle->folder;
        do
            offer_at(&all, folder)->has_plain_run |=
                kg_same_method(&part->profile->origin.metric, &kg_device_time);
        while (climb(part->bundle, &folder));
    }
    KG_EACH (file, *files) {
        offer *to = nearest_offer(&all, file->bundle, false);
        if (to)
            add_to_offer(to, &file->trace->catalog);
    }
    KG_EACH (part, *parts)
        if (is_counter_pass(part))
            offer_pass(&all, part);
    KG_EACH (part, *parts)
        take_offers(&all, part);
    KG_EACH (file, *files) {
        const offer *to = nearest_offer(&all, file->bundle, false);
        file->joined = to && (!kg_is_measured(&file->trace->origin.metric) &&
                              (!file->trace->catalog.kernels.count || to->counters_taken));
    }
    KG_EACH (part, *parts) {
        const offer *to = is_counter_pass(part) ? nearest_offer(&all, part->bundle, true) : NULL;
        if (to && to->counters_taken)
            kg_part_drop(part);
    }
    kg_parts_compact(parts);
    KG_EACH (each, all.by_folder)
        kg_catalog_free(&each->catalog);
    KG_FREE(all.by_folder);
    kg_intern_free(&all.folders);
}
