/* perf.data holds addresses but no names, so the perf program reads it: `script` for the samples, and
 * `annotate` for the hottest functions' code. */
#include <sys/stat.h>

#include "io/folder.h"
#include "io/process.h"
#include "readers/perf/annotation.h"
#include "readers/perf/events.h"
#include "readers/perf/script.h"
#include "readers/perf/text.h"

/* The file header's 64-bit words. A recording made through a pipe has only the first two. */
enum { MAGIC, HEADER_SIZE, DATA_OFFSET = 5, DATA_SIZE, FEATURES = 9, HEADER_WORDS };
enum { FEATURE_FOLDER = 24, PIPE_HEADER_BYTES = 16 };
enum { MOST_OPTIONS = 8, FEWEST_SAMPLES = 4 };
#define NOTABLE_SHARE 0.01

typedef struct {
    kg_source *in;
    kg_sample_tally tally;
    const char *path, *folder;
    bool piped;
    struct stat about;
    kg_process_end end;
    kg_arena arena;
    kg_error *err;
} reading;

typedef struct {
    uint32_t kernel;
    const kg_kernel *totals;
    const kg_function_facts *facts;
    double share;
} hot_function;

typedef KG_VEC(hot_function) hot_functions;

static kg_score sniff(kg_str head) {
    return kg_str_starts(head, "PERFILE2") || kg_str_starts(head, "2ELIFREP") ? KG_SURE : KG_NO;
}

static uint64_t header_word(kg_str head, size_t index) {
    uint64_t word = 0;
    for (size_t i = 0; i < sizeof word && (index + 1) * sizeof word <= head.len; i++)
        word = word << 8 | (unsigned char)head.data[index * sizeof word + (head.data[0] == 'P' ? 7 - i : i)];
    return word;
}

/* perf itself takes a cut file for an empty or a shorter one. */
static kg_status find_recording(reading *self) {
    kg_str head = kg_source_head(self->in);
    uint64_t offset = header_word(head, DATA_OFFSET), size = header_word(head, DATA_SIZE);
    self->piped = header_word(head, HEADER_SIZE) == PIPE_HEADER_BYTES;
    KG_TRY(kg_source_real_path(self->in, &self->path, self->err));
    uint64_t stored = stat(self->path, &self->about) == 0 ? (uint64_t)self->about.st_size : 0;
    if (!self->piped && (!size || offset > stored || size > stored - offset))
        return kg_fail(self->err, KG_ERR_TRUNCATED, kg_source_name(self->in), KG_NOWHERE,
                       "record it again, and let perf finish", "the recording is cut off");
    kg_str path = kg_str_of(self->path);
    if (!self->piped && header_word(head, FEATURES) >> FEATURE_FOLDER & 1) /* perf record --threads */
        self->path = kg_arena_printf(&self->arena, "%.*s.", KG_FMT(kg_folder_prefix(path)));
    return KG_OK;
}

/* `options` ends with NULL. --force reads a file that another user owns, as a container's is. */
static kg_status run_perf(reading *self, const char *command, const char *const *options,
                          kg_process process) {
    const char *argv[MOST_OPTIONS + 5] = {"perf", command, "--force",
                                          kg_arena_printf(&self->arena, "--input=%s", self->path)};
    for (size_t i = 0; options[i]; i++)
        argv[4 + i] = options[i];
    process.argv = argv;
    return kg_process_run(&process, &self->end, self->err);
}

static kg_status read_samples(reading *self) {
    static const char *const options[] = {"--header",           "--fields=period,event,ip,sym,dso",
                                          "--max-stack=2",      "--no-inline",
                                          "--show-lost-events", NULL};
    KG_TRY(kg_make_temporary_folder(&self->arena, &self->folder, self->err));
    const char *text = kg_arena_printf(&self->arena, "%s/script", self->folder);
    KG_TRY(run_perf(self, "script", options, (kg_process){.output_path = text}));
    if (self->end.exit_code)
        return kg_fail(self->err, KG_ERR_UNREADABLE, kg_source_name(self->in), KG_NOWHERE,
                       "read it with the perf that recorded it, or give the text of `perf report --stdio`",
                       "perf script failed with exit code %d: %.*s", self->end.exit_code,
                       KG_FMT(kg_str_trim(kg_str_of(self->end.tail))));
    kg_source *script = NULL;
    KG_TRY(kg_source_open(text, NULL, &script, self->err));
    kg_status status = kg_tally_script(script, &self->tally, self->err);
    kg_source_close(script);
    return kg_tally_finish(&self->tally, status, self->err);
}

static int hottest_first(const void *left, const void *right) {
    const hot_function *a = left, *b = right;
    return a->share != b->share ? KG_ORDER(b->share, a->share) : KG_ORDER(a->kernel, b->kernel);
}

static hot_functions rank_functions(const reading *self) {
    const kg_catalog *catalog = &self->tally.trace->catalog;
    hot_functions ranked = {0};
    double total = 1;
    KG_EACH (kernel, catalog->kernels)
        total += (double)kernel->total;
    KG_EACH (kernel, catalog->kernels) {
        uint32_t id = kg_intern_find(&self->tally.functions, kernel->name);
        if (id != KG_NO_ID)
            KG_PUSH(ranked, (hot_function){(uint32_t)(kernel - catalog->kernels.items), kernel,
                                           &self->tally.facts.items[id], (double)kernel->total / total});
    }
    KG_SORT(ranked, hottest_first);
    return ranked;
}

static bool has_build_id(kg_str listed, kg_str object) {
    while (listed.len) {
        kg_str line = kg_take_line(&listed);
        if (!kg_str_starts(line, " ") && kg_take_word(&line).len && kg_str_equal(kg_str_trim(line), object))
            return true;
    }
    return false;
}

/* With no build id, perf takes names from whatever is at the path now: plausible, and wrong. */
static kg_status check_build_ids(reading *self, const hot_functions *ranked) {
    kg_buf listed = {0};
    kg_status status =
        self->piped ? KG_OK
                    : run_perf(self, "buildid-list", (const char *[]){NULL}, (kg_process){.output = &listed});
    for (size_t i = 0; i < ranked->count && ranked->items[i].share >= NOTABLE_SHARE && !status; i++) {
        const kg_function_facts *facts = ranked->items[i].facts;
        kg_str object = self->tally.objects.keys.items[facts->object];
        struct stat about;
        if (facts->unnamed || facts->in_kernel || kg_str_ends(object, ".map") ||
            has_build_id(kg_buf_str(&listed), object) || stat(object.data, &about) != 0)
            continue;
        if (about.st_mtime > self->about.st_mtime)
            status =
                kg_fail(self->err, KG_ERR_NO_SYMBOLS, kg_source_name(self->in), KG_NOWHERE, KG_KEEP_SYMBOLS,
                        "%s was rebuilt after the recording, which has no build id for it, so its symbols "
                        "would be wrong",
                        object.data);
        kg_notes_add(&self->tally.trace->notes, "no-build-id",
                     "%s has no build id in the recording, so its names are right only if it was not rebuilt",
                     object.data);
    }
    kg_buf_free(&listed);
    return status;
}

/* The name may stand for several functions, and have a listing for each event. */
static const kg_annotated *best_listing(const kg_annotation *annotation, kg_str event) {
    const kg_annotated *best = NULL;
    bool best_fits = false;
    kg_buf name = {0};
    KG_EACH (function, annotation->functions) {
        name.len = 0;
        kg_add_event_name(&name, function->event);
        bool fits = kg_str_equal(kg_buf_str(&name), event);
        if (!best || fits > best_fits || (fits == best_fits && function->samples > best->samples))
            best = function, best_fits = fits;
    }
    kg_buf_free(&name);
    return best;
}

/* Times can be judged without code, so a failure here is only a note. */
static kg_status add_listing(reading *self, const hot_function *function) {
    kg_trace *trace = self->tally.trace;
    const char *name = function->totals->name.data;
    const char *options[] = {"--stdio", kg_arena_printf(&self->arena, "--symbol=%s", name), NULL};
    kg_buf text = {0};
    kg_source *source = NULL;
    kg_annotation annotation = {0};
    kg_error ignored;
    kg_status status = run_perf(self, "annotate", options, (kg_process){.output = &text});
    if (!status && !kg_source_open_bytes(name, kg_buf_str(&text), NULL, &source, &ignored))
        kg_read_annotation(source, &annotation, &trace->notes, &ignored);
    const kg_annotated *best = best_listing(&annotation, trace->origin.event);
    if (best)
        kg_catalog_set_listing(&trace->catalog, function->kernel,
                               (kg_listing){best->code.items, best->code.count});
    else if (function->share >= NOTABLE_SHARE)
        kg_notes_add(&trace->notes, "no-assembly", "perf annotate gave no assembly for %s%s", name,
                     kg_program_exists("objdump") ? "" : "; install binutils, for objdump");
    kg_annotation_free(&annotation);
    kg_source_close(source);
    kg_buf_free(&text);
    return status;
}

static kg_status read_with_perf(reading *self, size_t listing_count) {
    if (!kg_program_exists("perf"))
        return kg_fail(
            self->err, KG_ERR_UNREADABLE, kg_source_name(self->in), KG_NOWHERE,
            "install perf (linux-perf or linux-tools), or give a snapshot or the text of `perf report "
            "--stdio` from the machine that recorded it",
            "it is a perf.data, which only perf can open, and that is not installed");
    KG_TRY(find_recording(self));
    kg_status cut = read_samples(self);
    /* A policy may allow the cut, and the names still have to be right. */
    if (cut && cut != KG_ERR_TRUNCATED)
        return cut;
    hot_functions ranked = rank_functions(self);
    kg_status status = check_build_ids(self, &ranked);
    for (size_t i = 0; i < KG_MIN(ranked.count, listing_count) && !status; i++) {
        const hot_function *function = &ranked.items[i];
        bool telling = function->totals->calls >= FEWEST_SAMPLES || function->share >= NOTABLE_SHARE;
        if (telling && !function->facts->unnamed && !function->facts->in_kernel)
            status = add_listing(self, function);
    }
    KG_FREE(ranked);
    return status ? status : cut;
}

static kg_status read_data(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    reading self = {in, {.trace = to}, .err = err};
    kg_status status = read_with_perf(&self, options->listing_count);
    kg_remove_folder(self.folder);
    kg_sample_tally_free(&self.tally);
    kg_arena_free(&self.arena);
    return status;
}

static bool has_file(const kg_strs *files, const char *name) {
    KG_EACH (file, *files)
        if (kg_str_is(kg_file_name(*file), name))
            return true;
    return false;
}

/* What `perf record --threads` writes. perf finds data.0 and the rest from `data`. */
static bool is_threads_folder(const kg_strs *files) {
    return has_file(files, "data") && has_file(files, "data.0");
}

static void leave_out_threads(kg_strs *files, kg_strs *folders) {
    size_t kept = 0;
    (void)folders;
    KG_EACH (file, *files)
        if (!kg_str_starts(kg_file_name(*file), "data."))
            files->items[kept++] = *file;
    files->count = kept;
}

static const kg_folder_layout threads_folder = {is_threads_folder, leave_out_threads, .one_run = true};

static const kg_input_format formats[] = {
    {"perf-data", .native = true},
    {0},
};

const kg_reader kg_reader_perf_data = {"perf-data",
                                       sniff,
                                       read_data,
                                       .formats = formats,
                                       .extensions = ".data",
                                       .table_words = "annotate|folded|report|script",
                                       .side_files = {.skipped = "*.data.old"},
                                       .folder = &threads_folder};
