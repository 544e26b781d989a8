#include "analysis/annotate.h"

#include "analysis/runs.h"
#include "match/pairing.h"

/* A row may stand for several symbols, and for several runs. The hottest with a listing speaks for it. */
static kg_coded_function with_code(const kg_coded_profile *profile, const kg_hotspot *row) {
    const kg_kernel *hottest = NULL;
    KG_EACH (run, profile->runs.profiles)
        KG_EACH (name, row->raw_names) {
            const kg_kernel *kernel = kg_kernel_named(*run, KG_KIND_KERNEL, *name);
            if (kernel && kernel->listing.count && (!hottest || kernel->total > hottest->total))
                hottest = kernel;
        }
    kg_listing listing = hottest ? hottest->listing : (kg_listing){0};
    return (kg_coded_function){row, listing, kg_listing_mix(listing)};
}

kg_status kg_annotate(kg_annotations *all, kg_runs *runs, const kg_hotspot_query *query, kg_error *err) {
    kg_coded_profile *profile = KG_NEW(kg_coded_profile, 1);
    KG_PUSH(all->profiles, profile);
    profile->runs = *runs;
    *runs = (kg_runs){0};
    KG_TRY(kg_find_hotspots(&profile->runs, query, &profile->hotspots, err));
    bool has_code = false;
    KG_EACH (row, profile->hotspots.rows) {
        if (row->share_percent < query->min_share || (query->top && profile->functions.count == query->top))
            break;
        KG_PUSH(profile->functions, with_code(profile, row));
        has_code |= KG_LAST(profile->functions).listing.count > 0;
    }
    const char *path = profile->runs.paths.items[0].data;
    kg_gather_notes(&all->warnings, &profile->runs, kg_arena_printf(&profile->runs.arena, "%s: ", path));
    if (profile->functions.count && !has_code)
        kg_notes_add(
            &all->warnings, "no-assembly",
            "%s has no assembly; give a perf.data, its snapshot, or the text of `perf annotate --stdio`",
            path);
    return KG_OK;
}

static const kg_hotspot *row_of(const kg_coded_profile *profile, const kg_named *member) {
    const kg_hotspots *found = &profile->hotspots;
    uint32_t name = kg_intern_find(&found->raw_names, member->raw);
    uint32_t row = name == KG_NO_ID ? KG_NO_ID : found->row_of_name.items[name];
    return row == KG_NO_ID ? NULL : &found->rows.items[row];
}

static bool is_chosen(const kg_coded_profile *profile, const kg_hotspot *row) {
    return row && row < profile->hotspots.rows.items + profile->functions.count;
}

static int by_address(const void *left, const void *right) {
    return KG_ORDER(*(const kg_hotspot *const *)left, *(const kg_hotspot *const *)right);
}

/* Where several functions replace several others, they face each other from the hottest down. */
static void add_pairs(kg_annotations *all, const kg_pair *pair) {
    KG_VEC(const kg_hotspot *) rows[KG_SIDES] = {0};
    for (int side = 0; side < KG_SIDES; side++) {
        KG_EACH (member, pair->members[side])
            if (row_of(all->profiles.items[side], member))
                KG_PUSH(rows[side], row_of(all->profiles.items[side], member));
        KG_SORT(rows[side], by_address);
        size_t kept = 0;
        KG_EACH (row, rows[side])
            if (!kept || *row != rows[side].items[kept - 1])
                rows[side].items[kept++] = *row;
        rows[side].count = kept;
    }
    for (size_t i = 0; i < KG_MAX(rows[0].count, rows[1].count); i++) {
        kg_coded_pair facing = {0};
        bool chosen = false;
        for (int side = 0; side < KG_SIDES; side++)
            if (i < rows[side].count) {
                facing.sides[side] = with_code(all->profiles.items[side], rows[side].items[i]);
                chosen |= is_chosen(all->profiles.items[side], rows[side].items[i]);
            }
        if (chosen)
            KG_PUSH(all->pairs, facing);
    }
    for (int side = 0; side < KG_SIDES; side++)
        KG_FREE(rows[side]);
}

/* The second version's functions by their share, then those that only the first has. */
static int hottest_first(const void *left, const void *right) {
    const kg_coded_function *a = ((const kg_coded_pair *)left)->sides,
                            *b = ((const kg_coded_pair *)right)->sides;
    if (!a[1].row != !b[1].row)
        return a[1].row ? -1 : 1;
    return a[1].row ? KG_ORDER(a[1].row, b[1].row) : KG_ORDER(a[0].row, b[0].row);
}

void kg_pair_annotations(kg_annotations *all) {
    kg_arena arena = {0};
    kg_pairs pairs = {0};
    kg_pair_kernels(&all->profiles.items[0]->runs, &all->profiles.items[1]->runs, &(kg_pairing_rules){0},
                    &arena, &pairs);
    KG_EACH (pair, pairs)
        add_pairs(all, pair);
    KG_SORT(all->pairs, hottest_first);
    kg_pairs_free(&pairs);
    kg_arena_free(&arena);
}

void kg_annotations_free(kg_annotations *all) {
    KG_EACH (each, all->profiles) {
        KG_FREE((*each)->functions);
        kg_hotspots_free(&(*each)->hotspots);
        kg_runs_free(&(*each)->runs);
        free(*each);
    }
    KG_FREE(all->profiles);
    KG_FREE(all->pairs);
    kg_notes_free(&all->warnings);
}
