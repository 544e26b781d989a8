#include "ingest/folders/parts.h"

#include "base/pool.h"
#include "ingest/digest/fold.h"
#include "ingest/folders/bundle_reading.h"
#include "ingest/folders/file_names.h"
#include "ingest/folders/neighbours.h"
#include "ingest/folders/second_views.h"
#include "ingest/folders/stages.h"
#include "ingest/work.h"
#include "io/folder.h"
#include "readers/descriptors.h"

enum { NAMES_SHOWN = 4, NONE = 0, SEVERAL = INT32_MAX };

typedef struct {
    kg_bundles *bundles;
    kg_bundle_content *contents; /* by bundle */
    kg_load_options options;
    kg_notes *notes;
} loading;

static kg_status read_one(void *context, size_t index, kg_error *err) {
    loading *self = context;
    KG_TRY(kg_read_bundle(&self->bundles->items[index], &self->options, &self->contents[index], err));
    if (self->options.fold_from && self->bundles->count >= self->options.fold_from)
        KG_EACH (part, self->contents[index].parts)
            kg_fold_profile(part->profile, self->options.fold_warmup);
    return KG_OK;
}

/* Whether a bundle holds only side tables that could belong to any process. */
static bool is_stray(const kg_bundle_content *content) {
    const kg_trace *trace = content->without_work.count == 1 ? content->without_work.items[0] : NULL;
    return trace && !content->parts.count && kg_is_side_table(trace) && kg_has_side_events(trace) &&
           kg_process_in_name(&trace->origin) == KG_UNKNOWN;
}

/* Of the bundles in one folder, counted from 1: the one with the best view of the folder's only run. */
static uint32_t timing_bundle(const loading *self, uint32_t so_far, const kg_part *part, uint32_t its) {
    if (so_far == SEVERAL || part->from_snapshot)
        return SEVERAL;
    if (so_far == NONE)
        return its;
    const kg_part *known = self->contents[so_far - 1].parts.items;
    if (!kg_is_second_view(known, part))
        return SEVERAL;
    return part->richness > known->richness ? its : so_far;
}

/* Copies, calls and ranges are needed before the digest. So where their files' names did not show that they
 * belong to the folder's only timing file, that one is read again with them. */
static kg_status adopt_strays(loading *self, kg_error *err) {
    size_t count = self->bundles->count;
    kg_intern folders = {0};
    uint32_t *timing = KG_NEW(uint32_t, count); /* by folder: 1 + the bundle */
    bool *grown = KG_NEW(bool, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t folder = kg_place_id(&folders, &self->bundles->items[i], self->bundles->items[i].folder);
        KG_EACH (part, self->contents[i].parts)
            timing[folder] = timing_bundle(self, timing[folder], part, i + 1);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t owner =
            timing[kg_place_id(&folders, &self->bundles->items[i], self->bundles->items[i].folder)];
        if (owner == NONE || owner == SEVERAL || !is_stray(&self->contents[i]))
            continue;
        KG_EACH (file, self->bundles->items[i].files)
            KG_PUSH(self->bundles->items[owner - 1].files, *file);
        self->bundles->items[i].files.count = 0;
        kg_bundle_content_free(&self->contents[i]);
        grown[owner - 1] = true;
    }
    kg_status status = KG_OK;
    for (size_t i = 0; !status && i < count; i++)
        if (grown[i]) {
            kg_bundle_content_free(&self->contents[i]);
            status = read_one(self, i, err);
        }
    kg_intern_free(&folders);
    free(timing);
    free(grown);
    return status;
}

static size_t end_of_root(const kg_bundles *bundles, size_t first) {
    size_t end = first;
    while (end < bundles->count && bundles->items[end].root.data == bundles->items[first].root.data)
        end++;
    return end;
}

static kg_status no_trace_in(const kg_bundle *bundle, const kg_error *why, kg_error *err) {
    kg_arena arena = {0};
    kg_error_set(err, KG_ERR_UNKNOWN_FORMAT, kg_arena_copy(&arena, bundle->root).data, KG_NOWHERE, why->fix,
                 "no file in the folder is a trace; as for %.*s, %s",
                 KG_FMT(kg_file_name(kg_str_of(why->file))), why->cause);
    kg_arena_free(&arena);
    return KG_ERR_UNKNOWN_FORMAT;
}

/* Each given folder has to yield a run, and so do the given files together. */
static kg_status require_parts(loading *self, size_t first, size_t end, kg_error *err) {
    size_t telling = end, unknown = end;
    for (size_t i = first; i < end; i++) {
        const kg_bundle_content *content = &self->contents[i];
        if (content->parts.count)
            return KG_OK;
        if (content->without_work.count &&
            (telling == end || kg_has_side_events(content->without_work.items[0])))
            telling = i;
        unknown = unknown == end && content->first_unknown ? i : unknown;
    }
    if (telling == end)
        return no_trace_in(&self->bundles->items[first], self->contents[unknown].first_unknown, err);
    if (!self->options.allow_no_kernels || !kg_has_side_events(self->contents[telling].without_work.items[0]))
        return kg_require_work(self->contents[telling].without_work.items[0], err);
    return KG_OK;
}

/* The caller wants copies or API calls, so a recording that has only those is a run. */
static kg_status admit_without_work(loading *self, size_t first, size_t end, kg_error *err) {
    for (size_t i = first; i < end; i++)
        if (self->contents[i].parts.count)
            return KG_OK;
    for (size_t i = first; i < end; i++) {
        kg_traces *traces = &self->contents[i].without_work;
        while (traces->count && kg_has_side_events(KG_LAST(*traces)))
            KG_TRY(kg_add_part(&self->contents[i], &self->bundles->items[i], traces->items[--traces->count],
                               &self->options, err));
    }
    return KG_OK;
}

/* Among run1.json and run2.json, a run3.json that no reader knows is a damaged trace. */
static kg_status refuse_lookalikes(const loading *self, kg_error *err) {
    kg_intern patterns = {0};
    kg_buf pattern = {0};
    const kg_error *found = NULL;
    for (size_t i = 0; i < self->bundles->count; i++)
        KG_EACH (part, self->contents[i].parts) {
            pattern.len = 0;
            kg_add_name_pattern(&pattern, part->profile->origin.path);
            kg_intern_add(&patterns, kg_buf_str(&pattern));
        }
    for (size_t i = 0; !found && i < self->bundles->count; i++) {
        const kg_bundle_content *content = &self->contents[i];
        for (size_t file = 0; !content->parts.count && file < content->passed_over.count; file++) {
            pattern.len = 0;
            kg_add_name_pattern(&pattern, content->passed_over.items[file]);
            found =
                kg_intern_find(&patterns, kg_buf_str(&pattern)) != KG_NO_ID ? content->first_unknown : found;
        }
    }
    kg_intern_free(&patterns);
    kg_buf_free(&pattern);
    if (found)
        *err = *found;
    return found ? found->code : KG_OK;
}

static void note_passed_over(const loading *self) {
    kg_buf names = {0};
    size_t count = 0;
    for (size_t i = 0; i < self->bundles->count; i++)
        KG_EACH (file, self->contents[i].passed_over) {
            bool is_exported = self->contents[i].parts.count && kg_is_raw_data(*file);
            if (!is_exported && !kg_is_companion(*file) && count++ < NAMES_SHOWN)
                kg_buf_printf(&names, "%s%s", names.len ? ", " : "", file->data);
        }
    if (count > NAMES_SHOWN)
        kg_buf_printf(&names, " and %zu more", count - NAMES_SHOWN);
    if (count)
        kg_notes_add(self->notes, "passed-over", "passed over, since %s not a trace: %s",
                     count > 1 ? "each is" : "it is", names.data);
    kg_buf_free(&names);
}

/* A profiler also writes files for a launcher script, which never uses the device. They are harmless beside
 * the files of a process that did; alone in their folder, they are a run that failed. */
static bool is_failed_capture(const kg_side_file *file, bool beside_work) {
    const kg_trace *trace = file->trace;
    bool of_a_process = kg_process_in_name(&trace->origin) != KG_UNKNOWN;
    if (trace->gpu_launch_calls || (file->bundle->named && !file->joined))
        return true;
    if (!kg_is_side_table(trace))
        return !(of_a_process && beside_work);
    return of_a_process && !beside_work && !kg_is_untimed_counters(trace);
}

static kg_status settle_side_files(loading *self, kg_parts *parts, kg_error *err) {
    kg_side_files files = {0};
    kg_intern with_work = {0};
    kg_status status = KG_OK;
    KG_EACH (part, *parts)
        kg_intern_add(&with_work, part->bundle->folder);
    for (size_t i = 0; i < self->bundles->count; i++)
        KG_EACH (trace, self->contents[i].without_work)
            KG_PUSH(files, (kg_side_file){*trace, &self->bundles->items[i]});
    kg_drop_server_extras(parts);
    kg_drop_second_views(parts);
    kg_join_stages(parts);
    kg_join_neighbours(parts, &files);
    for (size_t i = 0; !status && i < files.count; i++) {
        const kg_side_file *file = &files.items[i];
        if (kg_is_front_end(file->trace->origin.path))
            continue;
        if (is_failed_capture(file, kg_intern_find(&with_work, file->bundle->folder) != KG_NO_ID))
            status = kg_require_work(file->trace, err);
        else if (!file->joined || !kg_is_side_table(file->trace))
            kg_notes_add(self->notes, "passed-over",
                         "passed over, since it has no timed kernels and belongs to no file that does: %s",
                         file->trace->origin.path.data);
    }
    kg_intern_free(&with_work);
    KG_FREE(files);
    return status;
}

/* A profiler's recording says most, then a harness's data, then what it printed. */
static int standing_of(const kg_part *part) {
    const kg_origin *origin = &part->profile->origin;
    return !origin->metric.of_suite ? 2 : !kg_format_named(origin->format)->printed;
}

/* A harness's output that was kept beside a better recording of the same program is no run of its own. */
static void pass_over_printouts(loading *self, size_t first, size_t end) {
    int best = 0;
    for (size_t i = first; i < end; i++)
        KG_EACH (part, self->contents[i].parts)
            best = KG_MAX(best, standing_of(part));
    for (size_t i = first; i < end; i++) {
        KG_EACH (part, self->contents[i].parts) {
            if (part->bundle->named || part->from_snapshot || standing_of(part) == best)
                continue;
            kg_notes_add(self->notes, "passed-over",
                         "passed over, since the folder also holds a fuller recording: %s",
                         part->profile->origin.path.data);
            kg_part_drop(part);
        }
        kg_parts_compact(&self->contents[i].parts);
    }
}

static kg_status read_and_settle(loading *self, unsigned threads, kg_parts *parts, kg_error *err) {
    KG_TRY(kg_run_jobs(self->bundles->count, threads, read_one, self, err));
    KG_TRY(adopt_strays(self, err));
    for (size_t first = 0, end = 0; first < self->bundles->count; first = end) {
        end = end_of_root(self->bundles, first);
        pass_over_printouts(self, first, end);
        KG_TRY(require_parts(self, first, end, err));
        KG_TRY(admit_without_work(self, first, end, err));
    }
    KG_TRY(refuse_lookalikes(self, err));
    note_passed_over(self);
    for (size_t i = 0; i < self->bundles->count; i++) {
        self->bundles->files_used +=
            self->bundles->items[i].files.count - self->contents[i].passed_over.count;
        KG_EACH (part, self->contents[i].parts)
            KG_PUSH(*parts, *part);
        KG_FREE(self->contents[i].parts);
    }
    return settle_side_files(self, parts, err);
}

kg_status kg_read_parts(kg_bundles *bundles, const kg_load_options *options, kg_parts *parts, kg_notes *notes,
                        kg_error *err) {
    loading self = {bundles, KG_NEW(kg_bundle_content, bundles->count), *options, notes};
    unsigned threads = KG_MAX(options->source.threads, 1);
    self.options.read.keep_api_calls = options->scope.range.len || options->scope.device.len;
    self.options.source.threads = (unsigned)((threads + bundles->count - 1) / bundles->count);
    kg_status status = read_and_settle(&self, threads, parts, err);
    for (size_t i = 0; i < bundles->count; i++)
        kg_bundle_content_free(&self.contents[i]);
    free(self.contents);
    return status;
}
