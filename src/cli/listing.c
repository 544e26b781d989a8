#include "cli/listing.h"

#include "report/hotspots/hotspots.h"

const kg_option kg_listing_options[] = {
    {"top", "N", KG_OPTION_COUNT, offsetof(kg_listing_arguments, top), "20", "Rows to show; 0 shows all."},
    {"kind", "auto|kernel|graph|copy|api|host", KG_OPTION_CHOICE, offsetof(kg_listing_arguments, kind),
     "auto", "What to list. With auto, host operators stand in where there are no kernels."},
    {"allow-truncated", NULL, KG_OPTION_FLAG, offsetof(kg_listing_arguments, allow_truncated), NULL,
     "Read a file that is cut off, as far as it goes."},
    {0},
};

kg_load_options kg_listing_load_options(const kg_listing_arguments *listing,
                                        const kg_input_arguments *input) {
    kg_load_options options = kg_input_load_options(input);
    options.read.want_host = listing->kind - 1 == KG_KIND_HOST;
    options.read.allow_truncated = listing->allow_truncated;
    options.allow_no_kernels = listing->kind - 1 > KG_KIND_GRAPH;
    return options;
}

kg_kind kg_listed_kind(const kg_listing_arguments *listing, const kg_runs *runs) {
    return listing->kind ? (kg_kind)(listing->kind - 1) : kg_main_kind(runs);
}
