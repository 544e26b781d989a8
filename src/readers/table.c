#include "readers/reader.h"

#define KG_ENTRY(name) extern const kg_reader kg_reader_##name;
#include "readers.inc"
#undef KG_ENTRY

const kg_reader *const kg_readers[] = {
#define KG_ENTRY(name) &kg_reader_##name,
#include "readers.inc" /* NOLINT(readability-duplicate-include) */
    NULL};

kg_status kg_choose_reader(const kg_source *in, const kg_reader **reader, kg_error *err) {
    const kg_reader *rival = NULL;
    kg_score best = KG_NO;
    for (const kg_reader *const *each = kg_readers; (*reader = *each); each++)
        if ((*each)->decisive && (*each)->sniff(kg_source_head(in)) == KG_SURE)
            return KG_OK;
    for (const kg_reader *const *each = kg_readers; *each; each++) {
        kg_score score = (*each)->sniff(kg_source_head(in));
        if (score > best)
            best = score, *reader = *each, rival = NULL;
        else if (score == best && *reader)
            rival = *each;
    }
    if (rival)
        return kg_fail(err, KG_ERR_UNKNOWN_FORMAT, kg_source_name(in), KG_NOWHERE,
                       "keep each profiler's output in a file of its own", "it reads as both %s and %s",
                       (*reader)->id, rival->id);
    return KG_OK;
}

kg_status kg_read_with(const kg_reader *reader, kg_source *in, const kg_read_options *options, kg_trace *to,
                       kg_error *err) {
    to->origin.format = kg_str_of(reader->id);
    to->keeps_api_calls = options->keep_api_calls;
    kg_status status = reader->read(in, options, to, err);
    if (status == KG_ERR_TRUNCATED && options->allow_truncated) {
        to->origin.truncated = true;
        kg_notes_add(&to->notes, "truncated", "%s: %s; only what precedes the cut was read",
                     kg_source_name(in), err->cause);
        status = KG_OK;
    }
    return status ? status : kg_trace_check(to, KG_NOWHERE, err);
}
