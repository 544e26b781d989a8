#include "cli/outputs.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/word_lists.h"
#include "cli/console.h"
#include "ingest/own_reports.h"
#include "ingest/snapshot/snapshot.h"
#include "io/folder.h"
#include "io/output.h"
#include "readers/reader.h"
#include "report/check/check.h"

#define PATH_OF(format) offsetof(kg_output_arguments, paths[format])

/* This report is meant to be read as a recording, and may still be written again. */
#define LAUNCH_LIST_HEADER "name,duration_ns,start_ns,step,rank,"

enum { LEAST_RECORDING_BYTES = 64 };

const kg_option kg_output_options[] = {
    {"markdown", "FILE", KG_OPTION_PATH, PATH_OF(KG_FORMAT_MARKDOWN), NULL,
     "Write the summary as Markdown. For every report, - is standard output."},
    {"json", "FILE", KG_OPTION_PATH, PATH_OF(KG_FORMAT_JSON), NULL, "Write every row as JSON."},
    {"csv", "FILE", KG_OPTION_PATH, PATH_OF(KG_FORMAT_CSV), NULL, "Write every row as CSV."},
    {"xlsx", "FILE", KG_OPTION_PATH, PATH_OF(KG_FORMAT_XLSX), NULL, "Write every row to a spreadsheet."},
    {0},
};

bool kg_is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || kg_same_file(path, "/dev/stdout");
}

static bool is_plain_file(const char *path) {
    struct stat about;
    return strcmp(path, "-") != 0 && stat(path, &about) == 0 && S_ISREG(about.st_mode);
}

static const char *folder_of(kg_arena *arena, const char *path) {
    return kg_arena_printf(arena, "%.*s.", KG_FMT(kg_folder_prefix(kg_str_of(path))));
}

bool kg_holds_report(const char *path) {
    kg_source *in = NULL;
    kg_error ignored;
    if (!is_plain_file(path) || kg_source_open(path, NULL, &in, &ignored))
        return false;
    bool is_report = kg_is_own_report(kg_source_head(in));
    kg_source_close(in);
    return is_report;
}

static bool starts_with_folder(const char *path, const char *folder) {
    kg_str rest = kg_str_of(path);
    return kg_str_take_prefix(&rest, folder) &&
           (!rest.len || rest.data[0] == '/' || strcmp(folder, "/") == 0);
}

bool kg_is_within(const char *path, const char *folder) {
    kg_arena arena = {0};
    kg_error ignored;
    const char *root, *real;
    bool within = false,
         is_folder = kg_is_folder(folder) && !kg_absolute_path(folder, &arena, &root, &ignored);
    /* A link counts where it lies as well as where it leads, and a new path where it would lie. */
    for (kg_str rest = kg_str_of(path); is_folder && !within;) {
        const char *place = rest.len ? kg_arena_copy(&arena, rest).data : path[0] == '/' ? "/" : ".";
        struct stat about;
        within = !kg_absolute_path(place, &arena, &real, &ignored) && starts_with_folder(real, root);
        if (!rest.len || (lstat(place, &about) == 0 && !S_ISLNK(about.st_mode)))
            break;
        rest.len -= kg_file_name(rest).len;
        kg_str_take_suffix(&rest, "/");
    }
    kg_arena_free(&arena);
    return within;
}

/* "check --json base.json new.json" is an easy slip, and a recording may have taken hours. */
static bool holds_recording(const char *path, bool snapshot_counts) {
    kg_source *in = NULL;
    kg_error ignored;
    if (kg_source_open(path, NULL, &in, &ignored))
        return false;
    kg_str head = kg_source_head(in);
    bool possible = head.len >= LEAST_RECORDING_BYTES && !kg_str_starts(head, LAUNCH_LIST_HEADER);
    bool recording = snapshot_counts && kg_is_snapshot(head);
    for (const kg_reader *const *reader = kg_readers; *reader && possible; reader++)
        recording |= (*reader)->sniff(head) != KG_NO;
    kg_source_close(in);
    return recording;
}

/* In an input folder, a file may be a recording or a side table of one, unless it is empty or named like a
 * document. */
static bool may_be_read(const char *path) {
    struct stat about;
    kg_str name = kg_file_name(kg_str_of(path));
    return stat(path, &about) == 0 && about.st_size > 0 && !kg_str_starts(name, ".") &&
           !kg_has_one_of(name, ".xlsx|.html|.svg|.md");
}

static kg_status check_writable(const char *path, kg_error *err) {
    if (kg_is_folder(path))
        return kg_fail(err, KG_ERR_OUTPUT, path, KG_NOWHERE, "give the report a file name",
                       "cannot write it: it is a folder");
    kg_arena arena = {0};
    int cause = access(path, F_OK) == 0 || access(folder_of(&arena, path), W_OK | X_OK) == 0 ? 0 : errno;
    kg_arena_free(&arena);
    if (!cause)
        return KG_OK;
    return kg_fail(err, KG_ERR_OUTPUT, path, KG_NOWHERE,
                   cause == ENOENT ? "create its folder first"
                                   : "choose a folder that this user may write to",
                   "cannot write it: %s", strerror(cause));
}

kg_status kg_check_not_input(const char *path, const kg_strs *inputs, kg_error *err) {
    KG_EACH (input, *inputs) {
        if (kg_same_file(path, kg_str_is(*input, "-") ? "/dev/stdin" : input->data))
            return kg_fail(err, KG_ERR_USAGE, path, KG_NOWHERE, "give the report a name of its own",
                           "it is an input, and would be overwritten");
        if (kg_is_within(path, input->data) && may_be_read(path))
            return kg_fail(err, KG_ERR_USAGE, path, KG_NOWHERE, "write it outside that folder",
                           "it is read with the input %s, and would be overwritten", input->data);
    }
    return KG_OK;
}

static kg_status check_output(const char *path, const kg_strs *inputs, bool keeps_snapshot, kg_error *err) {
    if (!is_plain_file(path))
        return strcmp(path, "-") == 0 ? KG_OK : check_writable(path, err);
    if (kg_holds_report(path)) /* which is never read as a run, even where a glob names it */
        return KG_OK;
    KG_TRY(kg_check_not_input(path, inputs, err));
    if (holds_recording(path, keeps_snapshot))
        return kg_fail(err, KG_ERR_USAGE, path, KG_NOWHERE,
                       "put the report's own file name after the option, or remove this file first",
                       "it holds a recording, and would be overwritten");
    return KG_OK;
}

kg_status kg_check_output(const char *path, const kg_strs *inputs, kg_error *err) {
    return check_output(path, inputs, true, err);
}

kg_status kg_check_snapshot_output(const char *path, const kg_strs *inputs, kg_error *err) {
    return check_output(path, inputs, false, err);
}

static bool is_same_place(const char *a, const char *b) {
    if (kg_same_file(a, "/dev/null"))
        return false;
    if (kg_is_standard_output(a) || kg_is_standard_output(b))
        return kg_is_standard_output(a) && kg_is_standard_output(b);
    kg_arena arena = {0};
    bool same = kg_same_file(a, b) || (kg_str_equal(kg_file_name(kg_str_of(a)), kg_file_name(kg_str_of(b))) &&
                                       kg_same_file(folder_of(&arena, a), folder_of(&arena, b)));
    kg_arena_free(&arena);
    return same;
}

static kg_status check_format(const kg_output_arguments *outputs, kg_format format, const kg_strs *inputs,
                              kg_error *err) {
    const char *path = outputs->paths[format];
    for (kg_format earlier = 0; earlier < format; earlier++)
        if (outputs->paths[earlier] && is_same_place(outputs->paths[earlier], path))
            return kg_fail(err, KG_ERR_USAGE, strcmp(path, "-") ? path : "standard output", KG_NOWHERE,
                           "give each report a file of its own", "two reports would go there");
    if (format == KG_FORMAT_XLSX && kg_is_standard_output(path) && isatty(STDOUT_FILENO))
        return kg_fail(err, KG_ERR_USAGE, "standard output", KG_NOWHERE, "give --xlsx a file name",
                       "a spreadsheet cannot be shown on a terminal");
    return kg_check_output(path, inputs, err);
}

kg_status kg_check_outputs(kg_output_arguments *outputs, const kg_strs *inputs, kg_error *err) {
    kg_status first = KG_OK;
    kg_error later;
    for (kg_format format = 0; format < KG_FORMAT_COUNT; format++) {
        kg_status status =
            outputs->paths[format] ? check_format(outputs, format, inputs, first ? &later : err) : KG_OK;
        if (status)
            outputs->paths[format] = NULL;
        first = first ? first : status;
    }
    return first;
}

bool kg_takes_standard_output(const kg_output_arguments *outputs) {
    for (kg_format format = 0; format < KG_FORMAT_COUNT; format++)
        if (outputs->paths[format] && kg_is_standard_output(outputs->paths[format]))
            return true;
    return false;
}

kg_status kg_replace_report(const char *path, kg_str content, kg_error *err) {
    kg_status status = kg_write_file(path, content, err);
    if (status && is_plain_file(path) && !kg_is_standard_output(path) && truncate(path, 0) != 0)
        unlink(path);
    return status;
}

static kg_status write_report(const char *path, kg_format format, const kg_report *report,
                              const void *subject, kg_error *err) {
    kg_buf text = {0};
    kg_status status = kg_render(report, subject, format, &text, err);
    status = status ? status : kg_replace_report(path, kg_buf_str(&text), err);
    kg_buf_free(&text);
    return status;
}

kg_status kg_write_outputs(const kg_output_arguments *outputs, const kg_report *report, const void *subject,
                           kg_error *err) {
    kg_clear_progress();
    /* Standard output comes last: what went there cannot be replaced by a later failure's error. */
    for (int on_standard_output = 0; on_standard_output <= 1; on_standard_output++)
        for (kg_format format = 0; format < KG_FORMAT_COUNT; format++)
            if (outputs->paths[format] && kg_is_standard_output(outputs->paths[format]) == on_standard_output)
                KG_TRY(write_report(outputs->paths[format], format, report, subject, err));
    if (kg_takes_standard_output(outputs))
        return KG_OK;
    kg_buf text = {0};
    kg_render_terminal(report, subject,
                       (kg_terminal_style){kg_console_width(), kg_console_colour(STDOUT_FILENO)}, &text);
    kg_status status = kg_print(kg_buf_str(&text), err);
    kg_buf_free(&text);
    return status;
}

void kg_write_error_outputs(const kg_output_arguments *outputs, const kg_strs *inputs, const kg_strs *notes,
                            const kg_error *err) {
    kg_output_arguments usable = *outputs;
    kg_error ignored; /* the first error is the one to tell */
    kg_check_outputs(&usable, inputs, &ignored);
    kg_result result = {.verdict = KG_ERROR, .error = *err};
    if (notes)
        kg_add_user_notes(&result, notes);
    kg_clear_progress();
    for (kg_format format = 0; format < KG_FORMAT_COUNT; format++) {
        const char *path = usable.paths[format];
        /* A pipe's reader may be gone with the report that it was already given. */
        bool is_spent = path && err->code == KG_ERR_OUTPUT && !is_plain_file(path) &&
                        access(path, F_OK) == 0 && !kg_is_standard_output(path);
        if (path && !is_spent)
            write_report(path, format, &kg_check_report, &result, &ignored);
    }
    kg_result_clear(&result);
}

void kg_withdraw_outputs(const kg_output_arguments *outputs, const kg_strs *inputs) {
    kg_output_arguments earlier = {0};
    for (kg_format format = 0; format < KG_FORMAT_COUNT; format++) {
        const char *path = outputs->paths[format];
        if (path && !kg_is_standard_output(path) &&
            (format == KG_FORMAT_XLSX ? is_plain_file(path) : kg_holds_report(path)))
            earlier.paths[format] = path;
    }
    kg_error unfinished;
    kg_error_set(&unfinished, KG_ERR_COMMAND, NULL, KG_NOWHERE, "wait for it, or run it again",
                 "the run that writes this report has not finished");
    kg_write_error_outputs(&earlier, inputs, NULL, &unfinished);
}
