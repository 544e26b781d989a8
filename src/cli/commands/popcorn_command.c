/* popcorn 0.0.3 adds up the events of every phase by their exact name, in the file's own unit. So does
 * this.
 *
 * It differs where popcorn loses data. Names in one file only, names in several categories and differing
 * call counts get a warning. Files of one name get their folder in the title. kdiff compares sums under
 * --no-uniques, and folders are read in order. Empty or unreadable input is exit 2. Names stay text in
 * XLSX, CSV and Markdown, and numbers stay numbers. */
#include <getopt.h>
#include <sys/stat.h>

#include "cli/console.h"
#include "cli/help.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/outputs.h"
#include "io/folder.h"
#include "io/output.h"
#include "report/popcorn/popcorn.h"

/* Every pair of files gets a table. */
enum { MOST_COMPARED_FILES = 100 };

extern const kg_command kg_command_popcorn;

typedef struct {
    const char *output, *type, *analyzer, *category;
    bool folders, full, verbose, quiet, every_event, wants_help, wants_version;
    kg_strs operands;
} request;

typedef struct {
    request asked;
    kg_strs files;
    KG_VEC(kg_tally) tallies;
    kg_pop_book book;
    kg_buf text;
    kg_arena arena;
} job;

static const struct option long_options[] = {
    {"folder", no_argument, NULL, 'f'},
    {"directory", no_argument, NULL, 'f'},
    {"output", required_argument, NULL, 'o'},
    {"o", required_argument, NULL, 'o'},
    {"output-type", required_argument, NULL, 't'},
    {"ot", required_argument, NULL, 't'},
    {"analyzer", required_argument, NULL, 'a'},
    {"a", required_argument, NULL, 'a'},
    {"full-analysis", no_argument, NULL, 'A'},
    {"verbose", no_argument, NULL, 'v'},
    {"quiet", no_argument, NULL, 'q'},
    {"restrict-cat", required_argument, NULL, 'c'},
    {"cat", required_argument, NULL, 'c'},
    {"no-uniques", no_argument, NULL, 'n'},
    {"version", no_argument, NULL, 'V'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void take_option(request *asked, int letter) {
    const char **text = letter == 'o'   ? &asked->output
                        : letter == 't' ? &asked->type
                        : letter == 'a' ? &asked->analyzer
                        : letter == 'c' ? &asked->category
                                        : NULL;
    if (text)
        *text = *optarg || letter != 'o' ? optarg : NULL;
    if (letter == 1)
        KG_PUSH(asked->operands, kg_str_of(optarg));
    asked->folders |= letter == 'f';
    asked->full |= letter == 'A';
    asked->verbose |= letter == 'v';
    asked->quiet |= letter == 'q';
    asked->every_event |= letter == 'n';
    asked->wants_version |= letter == 'V';
    asked->wants_help |= letter == 'h';
}

/* Like popcorn's parser, getopt_long_only takes -ot and -cat, and the prefixes of long options. */
static kg_status read_words(job *j, const kg_strs *words, kg_error *err) {
    int count = (int)words->count + 1;
    char **argv = KG_ARENA_NEW(&j->arena, char *, words->count + 2);
    argv[0] = "popcorn";
    for (int i = 1; i < count; i++)
        argv[i] = (char *)words->items[i - 1].data;
    for (int letter, at = 1;
         (letter = getopt_long_only(count, argv, "-:fo:a:Avqh", long_options, NULL)) != -1; at = optind) {
        if (letter == '?' || letter == ':')
            return kg_fail_usage(err, "popcorn",
                                 letter == ':' ? "%s needs a value" : "unknown or ambiguous option '%s'",
                                 argv[at]);
        take_option(&j->asked, letter);
    }
    for (int i = optind; i < count; i++)
        KG_PUSH(j->asked.operands, kg_str_of(argv[i]));
    return KG_OK;
}

static bool is(const char *value, const char *word) {
    return value && strcmp(value, word) == 0;
}

static kg_status check_request(const request *asked, kg_error *err) {
    if (asked->type && !is(asked->type, "xlsx") && !is(asked->type, "csv") && !is(asked->type, "md"))
        return kg_fail_usage(err, "popcorn", "-ot takes xlsx, csv or md, not '%s'", asked->type);
    if (asked->analyzer && !is(asked->analyzer, "pops") && !is(asked->analyzer, "kdiff"))
        return kg_fail_usage(err, "popcorn", "-a takes pops or kdiff, not '%s'", asked->analyzer);
    if (asked->analyzer && asked->full)
        return kg_fail_usage(err, "popcorn", "-a and -A exclude each other");
    if (asked->verbose && asked->quiet)
        return kg_fail_usage(err, "popcorn", "-v and -q exclude each other");
    return asked->operands.count ? KG_OK : kg_fail_usage(err, "popcorn", "popcorn needs a trace");
}

/* Links to folders are not followed, so the walk ends. */
static kg_status walk_folder(job *j, const char *folder, kg_error *err) {
    kg_strs entries = {0};
    kg_status status = kg_list_folder(folder, &j->arena, &entries, err);
    for (size_t i = 0; i < entries.count && !status; i++) {
        struct stat facts;
        if (lstat(entries.items[i].data, &facts) == 0 && S_ISDIR(facts.st_mode))
            status = walk_folder(j, entries.items[i].data, err);
        else if (kg_str_ends(entries.items[i], "json"))
            KG_PUSH(j->files, entries.items[i]);
    }
    KG_FREE(entries);
    return status;
}

static kg_status find_files(job *j, kg_error *err) {
    KG_EACH (operand, j->asked.operands) {
        size_t known = j->files.count;
        if (j->asked.folders)
            KG_TRY(walk_folder(j, operand->data, err));
        else if (kg_is_folder(operand->data))
            return kg_fail_usage(err, "popcorn", "'%s' is a folder, which needs -f", operand->data);
        else
            KG_PUSH(j->files, *operand);
        if (j->files.count == known)
            return kg_fail(err, KG_ERR_UNREADABLE, operand->data, KG_NOWHERE, "check the folder's name",
                           "it holds no file whose name ends in json");
    }
    if (j->files.count > MOST_COMPARED_FILES && !is(j->asked.analyzer, "pops"))
        return kg_fail(err, KG_ERR_LIMIT, NULL, KG_NOWHERE, "give fewer, or add -a pops",
                       "kdiff takes at most %d files, and there are %zu", MOST_COMPARED_FILES,
                       j->files.count);
    return KG_OK;
}

static kg_status read_files(job *j, kg_error *err) {
    const request *asked = &j->asked;
    kg_load_options load = kg_input_load_options(&(kg_input_arguments){0});
    KG_EACH (file, j->files) {
        KG_PUSH(j->tallies,
                (kg_tally){kg_str_of(asked->category), asked->every_event && !is(asked->analyzer, "kdiff")});
        kg_tally *tally = &KG_LAST(j->tallies);
        KG_TRY(kg_read_tally(file->data, &load.source, tally, err));
        if (asked->folders && !tally->is_trace) {
            kg_say("skipped %s, which has no traceEvents", file->data);
            j->tallies.count--;
        } else if (!tally->by_name.count && tally->is_trace && tally->category.len) {
            return kg_fail(err, KG_ERR_NO_KERNELS, file->data, KG_NOWHERE,
                           "kernels have the category gpu_op in unitrace, and kernel in PyTorch",
                           "no event has the category '%s'", asked->category);
        } else if (!tally->by_name.count) {
            return kg_fail(err, KG_ERR_NO_KERNELS, file->data, KG_NOWHERE,
                           "give a Chrome trace that has events", "it has no traceEvents");
        }
    }
    if (!j->tallies.count)
        return kg_fail(err, KG_ERR_NO_KERNELS, asked->operands.items[0].data, KG_NOWHERE,
                       "check the folder's name", "it holds no trace");
    return j->tallies.count > 1 || !is(asked->analyzer, "kdiff")
               ? KG_OK
               : kg_fail_usage(err, "popcorn", "kdiff needs two traces");
}

static void make_tables(job *j) {
    const kg_tally *tallies = j->tallies.items;
    size_t count = j->tallies.count;
    const char **titles = kg_title_pops(&j->book, tallies, count);
    for (size_t i = 0; i < count && !is(j->asked.analyzer, "kdiff"); i++)
        kg_add_pops(&j->book, &tallies[i], titles[i]);
    for (size_t i = 0; i < count && !is(j->asked.analyzer, "pops"); i++)
        for (size_t other = i + 1; other < count; other++)
            kg_add_kdiff(&j->book, &tallies[i], &tallies[other], titles[i], titles[other]);
}

static kg_status save_text(job *j, const char *path, kg_error *err) {
    KG_TRY(kg_check_not_input(path, &j->files, err));
    return kg_write_file(path, kg_buf_str(&j->text), err);
}

static kg_status save(job *j, kg_error *err) {
    const char *name = j->asked.output ? j->asked.output : "result";
    if (is(j->asked.type, "csv")) {
        KG_TRY(kg_make_folder(name, err));
        KG_EACH (table, j->book.tables) {
            kg_buf_set_len(&j->text, 0);
            kg_write_pop_csv(table, &j->text);
            KG_TRY(save_text(j, kg_arena_printf(&j->arena, "%s/%s.csv", name, table->title), err));
        }
        return KG_OK;
    }
    const char *suffix = is(j->asked.type, "md") ? ".md" : ".xlsx";
    const char *path =
        kg_arena_printf(&j->arena, "%s%s", name, kg_str_ends(kg_str_of(name), suffix) ? "" : suffix);
    if (is(j->asked.type, "md"))
        kg_write_pop_markdown(&j->book, path, &j->text);
    else
        KG_TRY(kg_write_pop_xlsx(&j->book, &j->text, err));
    return save_text(j, path, err);
}

static kg_status carry_out(job *j, const kg_strs *words, kg_error *err) {
    const request *asked = &j->asked;
    KG_TRY(read_words(j, words, err));
    if (asked->wants_help) {
        kg_write_help(&j->text, &kg_command_popcorn, kg_console_width());
        return kg_print(kg_buf_str(&j->text), err);
    }
    if (asked->wants_version)
        return kg_print(KG_STR("popcorn 0.0.3\n"), err);
    KG_TRY(check_request(asked, err));
    KG_TRY(find_files(j, err));
    KG_TRY(read_files(j, err));
    make_tables(j);
    KG_EACH (remark, j->book.remarks)
        kg_say("%s", *remark);
    if (asked->output || asked->type) {
        KG_TRY(save(j, err));
        return kg_print(KG_STR("\nResults saved to file(s)!\n"), err);
    }
    kg_write_pop_console(&j->book, asked->verbose ? 0 : asked->quiet ? 10 : 25, &j->text);
    return kg_print(kg_buf_str(&j->text), err);
}

static int run(const void *unused, const kg_strs *words, kg_error *err) {
    (void)unused;
    job j = {0};
    kg_status status = carry_out(&j, words, err);
    KG_EACH (tally, j.tallies)
        kg_tally_free(tally);
    KG_FREE(j.tallies);
    KG_FREE(j.files);
    KG_FREE(j.asked.operands);
    kg_pop_book_free(&j.book);
    kg_buf_free(&j.text);
    kg_arena_free(&j.arena);
    return status ? KG_EXIT_ERROR : KG_EXIT_PASS;
}

/* For help and completion only. */
static const kg_option options[] = {
    {"folder", NULL, KG_OPTION_FLAG, .help = "The arguments are folders of .json files. Also -f, --dir."},
    {"output", "NAME", KG_OPTION_PATH, .help = "Write NAME.xlsx, NAME.md or the folder NAME. Also -o."},
    {"output-type", "xlsx|csv|md", KG_OPTION_TEXT,
     .help = "Write this format, to 'result' unless -o is given. Also -ot."},
    {"analyzer", "pops|kdiff", KG_OPTION_TEXT,
     .help = "Only the hotspots, or only the differences. Also -a."},
    {"full-analysis", NULL, KG_OPTION_FLAG, .help = "Both, as is the default. Also -A."},
    {"verbose", NULL, KG_OPTION_FLAG, .help = "Show every row, not the first and last 25. Also -v."},
    {"quiet", NULL, KG_OPTION_FLAG, .help = "Show the first and last 10 rows. Also -q."},
    {"restrict-cat", "CATEGORY", KG_OPTION_TEXT, .help = "Keep only events of this category. Also -cat."},
    {"no-uniques", NULL, KG_OPTION_FLAG, .help = "List each event, not each name."},
    {"version", NULL, KG_OPTION_FLAG, .help = "Print the version of popcorn that this stands in for."},
    {0},
};

const kg_command kg_command_popcorn = {
    .name = "popcorn",
    .summary = "stand in for Intel's popcorn, with its flags and its tables",
    .usage = "popcorn [options] FILE...",
    .details = "A difference is the first file minus the second, so the candidate goes first. The tables are "
               "popcorn 0.0.3's, but names that only one file has get a warning, and empty or unreadable "
               "input is exit 2. A link named popcorn to this program runs this command.",
    .examples = "kerngate popcorn new.json base.json -cat kernel\n"
                "kerngate popcorn new.json base.json -a kdiff -ot csv -o tables",
    .order = 120,
    .groups = {{options, 0}},
    .raw = true,
    .run = run,
};
