#include "base/word_lists.h"
#include "cli/listing.h"
#include "cli/options.h"
#include "ingest/folders/file_names.h"
#include "io/folder.h"
#include "io/output.h"
#include "report/annotate.h"
#include "report/hotspots/hotspots.h"
#include "report/inputs.h"
#include "report/unique_names.h"

enum { FILE_WIDTH = 400, SPARE_LISTINGS = 5 };

typedef struct {
    kg_listing_arguments listing;
    double min_share;
    const char *output_folder;
} arguments;

static const kg_option options[] = {
    {"top", "N", KG_OPTION_COUNT, offsetof(arguments, listing.top), "10",
     "Functions to take from each recording; 0 takes all."},
    {"min-share", "PERCENT", KG_OPTION_PERCENT, offsetof(arguments, min_share), "1%",
     "Take only functions with at least this share of the samples."},
    {"output-dir", "DIR", KG_OPTION_PATH, offsetof(arguments, output_folder), NULL,
     "Also write NAME_hotspots.txt and NAME_assembly.txt there, for each recording."},
    {0},
};

typedef struct {
    const arguments *given;
    kg_annotations all;
    kg_strs paths;         /* of the inputs that are named like an output */
    size_t spare_listings; /* a function may be hot in only one of two versions */
    kg_arena arena;
} job;

static bool is_named_like_output(kg_str path) {
    return kg_str_ends(path, "_hotspots.txt") || kg_str_ends(path, "_assembly.txt");
}

static kg_status add_recording(job *self, kg_str path, kg_error *err) {
    const arguments *given = self->given;
    kg_hotspot_query query = {KG_KIND_KERNEL, given->listing.top, given->min_share};
    kg_load_options load = kg_listing_load_options(&given->listing);
    load.read.listing_count = query.top ? KG_MAX(query.top, query.top + self->spare_listings) : SIZE_MAX;
    kg_runs runs = {0};
    kg_status status = kg_load_runs(&path, 1, &load, &runs, err);
    const kg_origin *origin = status ? NULL : kg_origin_of(&runs);
    if (origin && !kg_is_sampled(&origin->metric))
        status = kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path.data, KG_NOWHERE,
                         "give a recording of perf; `kerngate hotspots --kernel` shows a GPU kernel in depth",
                         "it is a %s file, which has no sampled functions", origin->format.data);
    status = status ? status : kg_annotate(&self->all, &runs, &query, err);
    kg_runs_free(&runs);
    if (is_named_like_output(path))
        KG_PUSH(self->paths, path);
    return status;
}

/* Programs and sources often lie beside their recordings, and perf keeps an overwritten one as .old. */
static kg_status add_folder(job *self, const char *folder, kg_error *err) {
    kg_strs entries = {0};
    size_t before = self->all.profiles.count;
    kg_status status = kg_list_folder(folder, &self->arena, &entries, err);
    for (size_t i = 0; i < entries.count && !status; i++) {
        kg_str path = entries.items[i];
        if (kg_str_ends(path, ".old") || is_named_like_output(path))
            continue;
        status = add_recording(self, path, err);
        bool is_foreign = status == KG_ERR_UNKNOWN_FORMAT || status == KG_ERR_DIFFERENT_MEASUREMENT ||
                          (kg_is_folder(path.data) && status == KG_ERR_NO_KERNELS);
        if (is_foreign && !kg_str_ends(path, ".data"))
            status = KG_OK;
    }
    KG_FREE(entries);
    if (status || self->all.profiles.count > before)
        return status;
    return kg_fail(err, KG_ERR_UNKNOWN_FORMAT, folder, KG_NOWHERE,
                   "give a folder of perf.data files, their snapshots, or texts of `perf annotate --stdio`",
                   "it holds no recording of perf");
}

static kg_str name_of(kg_str path) {
    kg_str name = kg_unpacked_name(path);
    const char *dot = kg_str_last(name, '.');
    if (kg_str_is(path, "-"))
        return KG_STR("stdin");
    return dot && dot > name.data ? kg_str_between(name.data, dot) : name;
}

static kg_str path_at(const job *self, size_t index) {
    return self->all.profiles.items[index]->runs.paths.items[0];
}

static kg_str folder_name(kg_str path) {
    return kg_file_name(kg_folder_of(path));
}

static kg_intern names_in_several_folders(const job *self) {
    kg_intern names = {0}, shared = {0};
    kg_strs first_folders = {0};
    for (size_t i = 0; i < self->all.profiles.count; i++) {
        kg_str path = path_at(self, i);
        uint32_t id = kg_intern_add(&names, name_of(path));
        if (id >= first_folders.count)
            KG_PUSH(first_folders, folder_name(path));
        else if (!kg_str_equal(first_folders.items[id], folder_name(path)))
            kg_intern_add(&shared, name_of(path));
    }
    KG_FREE(first_folders);
    kg_intern_free(&names);
    return shared;
}

/* v1/perf.data and v2/perf.data become v1_perf and v2_perf. A number tells apart what is still alike. */
static const char *output_stem(job *self, kg_str path, const kg_intern *shared_names,
                               kg_unique_names *taken) {
    kg_str name = name_of(path), folder = folder_name(path);
    bool shared = kg_intern_find(shared_names, name) != KG_NO_ID;
    shared &= folder.len && !kg_is_one_of(folder, ".|..");
    const char *stem = kg_arena_printf(&self->arena, "%s/%.*s%s%.*s", self->given->output_folder,
                                       KG_FMT(shared ? folder : KG_STR("")), shared ? "_" : "", KG_FMT(name));
    return kg_claim_name(taken, &self->arena, stem);
}

static kg_status write_text(job *self, const char *path, const kg_report *report, const void *subject,
                            kg_error *err) {
    KG_TRY(kg_check_output(path, &self->paths, err));
    kg_buf text = {0};
    kg_render_terminal(report, subject, (kg_terminal_style){FILE_WIDTH}, &text);
    kg_status status = kg_write_file(path, kg_buf_str(&text), err);
    kg_buf_free(&text);
    return status;
}

static kg_status write_texts(job *self, kg_error *err) {
    kg_unique_names taken = {0};
    kg_intern shared_names = names_in_several_folders(self);
    kg_status status = kg_make_folder(self->given->output_folder, err);
    for (size_t i = 0; i < self->all.profiles.count && !status; i++) {
        const char *stem = output_stem(self, path_at(self, i), &shared_names, &taken);
        kg_annotations one = {{&self->all.profiles.items[i], 1}};
        status = write_text(self, kg_arena_printf(&self->arena, "%s_hotspots.txt", stem), &kg_hotspots_report,
                            &self->all.profiles.items[i]->hotspots, err);
        if (!status)
            status = write_text(self, kg_arena_printf(&self->arena, "%s_assembly.txt", stem),
                                &kg_annotate_report, &one, err);
    }
    kg_unique_names_free(&taken);
    kg_intern_free(&shared_names);
    return status;
}

static kg_status annotate(job *self, const kg_strs *operands, kg_error *err) {
    kg_output_arguments outputs = self->given->listing.outputs;
    if (!operands->count)
        return kg_fail_usage(err, "annotate", "no recording given");
    KG_TRY(kg_check_outputs(&outputs, operands, err));
    KG_EACH (path, *operands)
        KG_TRY(kg_is_folder(path->data) && !kg_is_one_recording(path->data)
                   ? add_folder(self, path->data, err)
                   : add_recording(self, *path, err));
    if (operands->count == 2 && self->all.profiles.count == 2)
        kg_pair_annotations(&self->all);
    if (self->given->output_folder)
        KG_TRY(write_texts(self, err));
    return kg_write_outputs(&outputs, &kg_annotate_report, &self->all, err);
}

static int run(const void *given, const kg_strs *operands, kg_error *err) {
    job self = {given, .spare_listings = operands->count == 2 ? SPARE_LISTINGS : 0};
    kg_status status = annotate(&self, operands, err);
    kg_annotations_free(&self.all);
    KG_FREE(self.paths);
    kg_arena_free(&self.arena);
    return kg_finish_listing(given, operands, status, err);
}

const kg_command kg_command_annotate = {
    .name = "annotate",
    .summary = "show the assembly of a perf recording's hottest functions",
    .usage = "annotate PATH... [options]",
    .details = "Shows each instruction's share of the samples (!! above 5%, ! above 1%), and counts vector, "
               "FMA and other kinds on x86-64 and AArch64. It takes perf.data, its snapshot, or the text of "
               "`perf annotate --stdio`. Two recordings go side by side.",
    .examples = "kerngate annotate perf.data --top 3\n"
                "# What did the compiler do differently?\n"
                "kerngate annotate before.data after.data\n"
                "kerngate annotate recordings/ --output-dir analysis/",
    .order = 50,
    .groups = {{options, 0},
               {kg_output_options, offsetof(kg_listing_arguments, outputs)},
               {kg_input_options, offsetof(kg_listing_arguments, input)}},
    .arguments_size = sizeof(arguments),
    .run = run,
    .refuse = kg_refuse_listing,
};
