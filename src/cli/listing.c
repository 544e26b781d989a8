#include "cli/listing.h"

#include "report/inputs.h"

const kg_option kg_listing_options[] = {
    {"top", "N", KG_OPTION_COUNT, offsetof(kg_listing_arguments, top), "20", "Rows to show; 0 shows all."},
    {"kind", "auto|kernel|graph|copy|api|host", KG_OPTION_CHOICE, offsetof(kg_listing_arguments, kind),
     "auto", "What to list. With auto, host operators stand in where there are no kernels."},
    {"by", KG_ROW_KEYS, KG_OPTION_CHOICE, offsetof(kg_listing_arguments, by), "kernel", "What a row is."},
    {"allow-truncated", NULL, KG_OPTION_FLAG, offsetof(kg_listing_arguments, allow_truncated), NULL,
     "Read a file that is cut off, as far as it goes."},
    {0},
};

kg_load_options kg_listing_load_options(const kg_listing_arguments *listing) {
    kg_load_options options = kg_input_load_options(&listing->input);
    options.read.want_host = listing->kind - 1 == KG_KIND_HOST;
    options.read.skip_api_calls = listing->kind - 1 != KG_KIND_API;
    options.read.allow_truncated = listing->allow_truncated;
    options.allow_different_device = true; /* nothing is judged, and there is no policy to allow it */
    options.allow_no_kernels = listing->kind - 1 > KG_KIND_GRAPH;
    return options;
}

kg_kind kg_listed_kind(const kg_listing_arguments *listing, const kg_runs *inputs, size_t count) {
    kg_kind kind = KG_KIND_HOST;
    for (size_t i = 0; i < count; i++)
        kind = KG_MIN(kind, kg_main_kind(&inputs[i]));
    return listing->kind ? (kg_kind)(listing->kind - 1) : kind;
}

void kg_refuse_listing(const void *arguments, const kg_strs *operands, const kg_error *err) {
    kg_write_error_outputs(&((const kg_listing_arguments *)arguments)->outputs, operands, NULL, err);
}

int kg_finish_listing(const void *arguments, const kg_strs *operands, kg_status status, kg_error *err) {
    err->code = status;
    if (status)
        kg_refuse_listing(arguments, operands, err);
    return status ? KG_EXIT_ERROR : KG_EXIT_PASS;
}
