/* `perf annotate` states each function's samples but not their period, so the unit is samples. */
#include "readers/perf/annotation.h"
#include "readers/perf/events.h"
#include "readers/perf/tally.h"
#include "readers/perf/text.h"

static bool is_title(kg_str line) {
    return kg_str_has(line, KG_ANNOTATION_TITLE) && kg_str_has(line, "|");
}

static bool is_stdio2_title(kg_str line) {
    return kg_str_starts(line, "Samples: ") && kg_str_has(line, "Event count (approx.)");
}

static kg_score sniff(kg_str head) {
    return kg_head_has_line(head, is_title)          ? KG_SURE
           : kg_head_has_line(head, is_stdio2_title) ? KG_LIKELY
                                                     : KG_NO;
}

static kg_status add_functions(kg_sample_tally *tally, const kg_annotation *annotation, kg_error *err) {
    bool counted = false;
    KG_EACH (function, annotation->functions)
        counted |= function->samples > 0;
    if (!counted && annotation->functions.count > 1)
        return kg_fail(err, KG_ERR_MALFORMED, tally->trace->origin.path.data, KG_NOWHERE,
                       "annotate one function at a time with --symbol, or give the perf.data",
                       "its titles have no sample counts, so its functions cannot be weighed");
    KG_EACH (function, annotation->functions) {
        uint32_t event =
            kg_tally_event(tally, function->event, counted ? KG_WEIGHT_SAMPLES : KG_WEIGHT_MILLIONTHS);
        double samples = (double)function->samples;
        kg_sampled sampled = {function->name, function->object, .event = event, .samples = samples,
                              .weight = counted ? samples : 1e6};
        KG_TRY(kg_tally_add(tally, &sampled, err));
    }
    return KG_OK;
}

/* perf puts the hottest first, so of two functions with one name the first is kept. */
static void add_listings(kg_trace *to, const kg_annotation *annotation) {
    kg_buf event = {0};
    KG_EACH (function, annotation->functions) {
        uint32_t kernel = kg_catalog_find_kernel(&to->catalog, KG_KIND_KERNEL, function->name);
        event.len = 0;
        kg_add_event_name(&event, function->event);
        if (kernel != KG_NO_ID && !to->catalog.kernels.items[kernel].listing.count &&
            kg_str_equal(kg_buf_str(&event), to->origin.event))
            kg_catalog_set_listing(&to->catalog, kernel,
                                   (kg_listing){function->code.items, function->code.count});
    }
    kg_buf_free(&event);
}

static kg_status read_listings(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    if (!kg_head_has_line(kg_source_head(in), is_title))
        return kg_fail(
            err, KG_ERR_UNKNOWN_FORMAT, kg_source_name(in), KG_NOWHERE,
            "give the perf.data, or the text of `perf annotate --stdio`",
            "it is perf's --stdio2 or screen layout, which has no addresses and no samples by function");
    kg_annotation annotation = {0};
    kg_sample_tally tally = {.trace = to};
    kg_status status = kg_read_annotation(in, &annotation, &to->notes, err);
    kg_status added = !status || status == KG_ERR_TRUNCATED ? add_functions(&tally, &annotation, err) : KG_OK;
    status = kg_tally_finish(&tally, added ? added : status, err);
    add_listings(to, &annotation);
    kg_sample_tally_free(&tally);
    kg_annotation_free(&annotation);
    return status;
}

const kg_reader kg_reader_perf_annotate = {"perf-annotate", sniff, read_listings};
