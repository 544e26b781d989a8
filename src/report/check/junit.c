/* JUnit XML that every common consumer reads: flat suites, true counts, a time on every level, and failures
 * with both a message and a text. */
#include <inttypes.h>

#include "base/hash.h"
#include "report/check/parts.h"
#include "report/escape.h"
#include "report/view.h"

/* GitLab keeps 255 characters of a name, and refuses a file of 250,000 XML objects. */
enum { NAME_WIDTH = 200, MOST_CASES = 20000 };

typedef enum { PASSED, FAILURE, SKIPPED, BROKEN, OUTCOME_COUNT } outcome;

typedef struct {
    size_t cases, by_outcome[OUTCOME_COUNT];
    double seconds;
} tally;

typedef struct {
    kg_buf cases;
    tally counts;
    kg_str class_name;
    kg_intern names;
    kg_arena arena;
} suite;

/* A name that had to change gains a hash of the whole, so it stays unique and the same in every report. */
static kg_str unique_name(kg_arena *arena, kg_intern *taken, kg_str whole) {
    kg_buf visible = {0};
    kg_escape_plain(&visible, whole);
    kg_str name = kg_arena_copy(arena, kg_abridge(arena, kg_str_trim(kg_buf_str(&visible)), NAME_WIDTH));
    kg_buf_free(&visible);
    uint64_t hash = kg_hash(whole);
    kg_str unique = name;
    for (bool usable = name.len && kg_str_equal(name, whole);
         !usable || kg_intern_find(taken, unique) != KG_NO_ID; usable = true)
        unique = kg_str_of(kg_arena_printf(arena, "%s [%08" PRIx32 "]", name.data, (uint32_t)hash++));
    kg_intern_add(taken, unique);
    return unique;
}

static void write_attribute(kg_buf *out, const char *name, kg_str value) {
    kg_buf_printf(out, " %s=\"", name);
    kg_escape_xml(out, value);
    kg_buf_char(out, '"');
}

static void add_case(suite *s, kg_str name, double seconds, outcome ending, const char *message,
                     kg_str text) {
    static const char *const elements[] = {NULL, "failure", "skipped", "error"};
    s->counts.cases++;
    s->counts.by_outcome[ending]++;
    kg_buf_lit(&s->cases, "    <testcase");
    write_attribute(&s->cases, "classname", s->class_name);
    write_attribute(&s->cases, "name", unique_name(&s->arena, &s->names, name));
    kg_buf_printf(&s->cases, " time=\"%.9f\"", seconds);
    if (ending == PASSED) {
        kg_buf_lit(&s->cases, "/>\n");
        return;
    }
    kg_buf_printf(&s->cases, ">\n      <%s", elements[ending]);
    write_attribute(&s->cases, "message", kg_str_of(message));
    kg_buf_char(&s->cases, '>');
    kg_escape_xml(&s->cases, kg_str_of(message));
    kg_buf_repeat(&s->cases, '\n', text.len > 0);
    kg_escape_xml(&s->cases, text);
    kg_buf_printf(&s->cases, "</%s>\n    </testcase>\n", elements[ending]);
}

static outcome outcome_of(const kg_workload *workload, kg_verdict verdict) {
    if (verdict == KG_INCONCLUSIVE)
        return workload->inconclusive_fails && workload->verdict != KG_PASS ? FAILURE : SKIPPED;
    return verdict == KG_FAIL ? FAILURE : PASSED;
}

static double seconds_of(const kg_row *row) {
    double judged = row->sides[KG_CANDIDATE].judged;
    return kg_type_of_metric(&row->metric) == KG_FIELD_TIME && judged > 0 ? judged / 1e9 : 0;
}

static void add_row(suite *s, const kg_workload *workload, const kg_row *row, outcome ending) {
    kg_str name = kg_row_title(&s->arena, row);
    if (kg_is_sum(workload, row))
        name = row == &workload->total ? KG_STR("total") : KG_STR("step wall time");
    else if (row->kind != KG_KIND_KERNEL)
        name = kg_str_of(kg_arena_printf(&s->arena, "%s: %.*s", kg_kind_name(row->kind), KG_FMT(name)));
    const char *message =
        kg_arena_printf(&s->arena, "%s%s", row->verdict == KG_INCONCLUSIVE ? "inconclusive: " : "",
                        kg_row_figures(&s->arena, workload, row));
    add_case(s, name, seconds_of(row), ending, message, kg_row_explanation(&s->arena, row, SIZE_MAX));
}

static bool is_judged(const kg_workload *workload, const kg_row *row) {
    return row == &workload->total || row->verdict == KG_FAIL || row->verdict == KG_INCONCLUSIVE ||
           (row->gated && row->verdict != KG_IGNORED);
}

/* Returns how many cases the limit left out. Rows come worst first. */
static size_t add_workload(suite *s, const kg_workload *workload, size_t room) {
    size_t left_out = 0;
    for (size_t i = 0; kg_judged_row(workload, i); i++) {
        const kg_row *row = kg_judged_row(workload, i);
        if (is_judged(workload, row) && (s->counts.cases < room || kg_is_sum(workload, row)))
            add_row(s, workload, row, outcome_of(workload, row->verdict));
        else
            left_out += is_judged(workload, row);
    }
    outcome ending = outcome_of(workload, workload->verdict);
    if (ending != PASSED && !s->counts.by_outcome[ending])
        add_case(s, KG_STR("verdict"), 0, ending, kg_verdict_name(workload->verdict),
                 kg_str_of(workload->advice));
    s->counts.seconds = seconds_of(&workload->total);
    return left_out;
}

static void write_counts(kg_buf *out, const tally *counts) {
    kg_buf_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"", counts->cases,
                  counts->by_outcome[FAILURE], counts->by_outcome[BROKEN], counts->seconds);
}

/* Also frees the suite. */
static void write_suite(kg_buf *out, suite *s, kg_str name, size_t left_out, tally *all) {
    kg_buf_lit(out, "  <testsuite");
    write_attribute(out, "name", name);
    write_counts(out, &s->counts);
    kg_buf_printf(out, " skipped=\"%zu\">\n", s->counts.by_outcome[SKIPPED]);
    kg_buf_add(out, kg_buf_str(&s->cases));
    if (left_out)
        kg_buf_printf(out,
                      "    <system-out>%zu more kernels left out; the JSON report has them</system-out>\n",
                      left_out);
    kg_buf_lit(out, "  </testsuite>\n");
    all->cases += s->counts.cases;
    all->seconds += s->counts.seconds;
    for (size_t i = 0; i < OUTCOME_COUNT; i++)
        all->by_outcome[i] += s->counts.by_outcome[i];
    kg_buf_free(&s->cases);
    kg_intern_free(&s->names);
    kg_arena_free(&s->arena);
}

void kg_write_junit(const void *subject, kg_buf *out) {
    const kg_result *result = subject;
    kg_buf suites = {0};
    kg_intern suite_names = {0};
    tally all = {0};
    if (result->verdict == KG_ERROR) {
        suite s = {.class_name = KG_STR("kerngate")};
        add_case(&s, KG_STR("comparison"), 0, BROKEN, kg_result_sentence(&s.arena, result),
                 kg_str_of(result->error.fix));
        write_suite(&suites, &s, s.class_name, 0, &all);
    }
    KG_EACH (workload, result->workloads) {
        suite s = {0};
        kg_str name =
            unique_name(&s.arena, &suite_names, workload->name.len ? workload->name : KG_STR("default"));
        s.class_name = kg_str_of(kg_arena_printf(&s.arena, "kerngate.%s", name.data));
        size_t left_out = add_workload(&s, workload, MOST_CASES - KG_MIN(all.cases, MOST_CASES));
        write_suite(&suites, &s, name, left_out, &all);
    }
    kg_buf_lit(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"kerngate\"");
    write_counts(out, &all);
    kg_buf_lit(out, ">\n");
    kg_buf_add(out, kg_buf_str(&suites));
    kg_buf_lit(out, "</testsuites>\n");
    kg_buf_free(&suites);
    kg_intern_free(&suite_names);
}
