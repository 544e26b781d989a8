/* The policy lines that accept a failing result: one for each failing row, with the change that it accepts.
 */
#include <math.h>

#include "match/names.h"
#include "policy/quoting.h"
#include "report/check/parts.h"

enum { MOST_WAIVERS = 200, ROUNDING_PERCENT = 5, MARGIN_PERCENT = 2 };

typedef struct {
    kg_document *document;
    const kg_result *result;
    kg_block *yaml; /* NULL until the first line */
    size_t left_out;
} offer;

/* The next run will not measure the very same figure. */
static double with_margin(double percent) {
    return ceil((percent * 1.1 + MARGIN_PERCENT) / ROUNDING_PERCENT) * ROUNDING_PERCENT;
}

static void add_figure(kg_buf *line, const char *key, double figure, bool is_time) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; is_time && figure >= 1000 && unit + 1 < KG_COUNT(units); unit++)
        figure /= 1000;
    /* A bare number is nanoseconds too, and keeps its fraction. */
    bool has_unit = is_time && (unit || figure >= 100);
    int decimals = figure > 0 ? KG_MAX(0, 3 - (int)floor(log10(figure))) : 0;
    kg_buf_printf(line, ", %s: %.*f", key, decimals, figure);
    while (decimals-- > 0 && line->data[line->len - 1] == '0')
        kg_buf_set_len(line, line->len - 1 - (decimals == 0));
    kg_buf_add(line, kg_str_of(has_unit ? units[unit] : ""));
}

static void add_text(kg_buf *line, const char *key, kg_str text) {
    kg_buf_printf(line, ", %s: ", key);
    kg_add_yaml_text(line, text);
}

/* New waivers go first, since the first that matches is the one that applies. */
static kg_block *add_invitation(kg_document *document, const kg_result *result) {
    static const struct {
        const char *place, *key;
    } ways[] = {[KG_WAIVERS_ABSENT] = {"at the end of", "waivers:"},
                [KG_WAIVERS_AS_LINES] = {"right under the line waivers: in", ""},
                [KG_WAIVERS_EMPTY] = {"in place of the empty waivers: line in", "waivers:"},
                [KG_WAIVERS_IN_BRACKETS] = {"right after the bracket that opens waivers: in", ""}};
    kg_add_block(document, KG_BLOCK_TEXT, "To accept it, paste this %s %s, with your reason:",
                 ways[result->waiver_list.spelling].place,
                 result->policy_path.len ? result->policy_path.data : ".kerngate.yml");
    return kg_add_block(document, KG_BLOCK_YAML, "%s", ways[result->waiver_list.spelling].key);
}

static void add_line(offer *to, const kg_workload *workload, const kg_row *row, const kg_strs *rivals) {
    const kg_waivable *change = &row->waivable;
    kg_waiver_list list = to->result->waiver_list;
    bool in_brackets = list.spelling == KG_WAIVERS_IN_BRACKETS;
    kg_buf line = {0};
    kg_buf_printf(&line, "%*s%s{", list.indent, "", in_brackets ? "" : "- ");
    if (change->sum) {
        kg_buf_printf(&line, "of: %s", change->sum);
    } else if (change->arch.len) {
        kg_buf_lit(&line, "match: ");
        kg_add_yaml_text(&line,
                         kg_str_of(kg_arena_printf(&to->document->arena, "* [%.*s]", KG_FMT(change->arch))));
    } else {
        kg_buf_lit(&line, "match: ");
        kg_add_yaml_glob(&line, change->kernel, rivals);
    }
    kg_str whole_name = workload->whole_name.len ? workload->whole_name : workload->name;
    if (kg_is_named_workload(whole_name))
        add_text(&line, "workload", whole_name);
    if (workload->whole_name.len)
        add_text(&line, "phase", workload->phase);
    kg_str metric = change->metric.len ? change->metric : row->metric.name;
    if (change->arch.len || (!change->sum && !kg_str_equal(metric, workload->total.metric.name)))
        add_text(&line, "metric", metric);
    kg_buf_printf(&line, ", up_to: %.0f%%", with_margin(row->waiver_percent));
    if (!change->arch.len) {
        add_figure(&line, "from", change->from, kg_is_time(&row->metric));
        add_figure(&line, "to", change->to, kg_is_time(&row->metric));
    }
    to->yaml = to->yaml ? to->yaml : add_invitation(to->document, to->result);
    bool repeated = false; /* as for a compiled kernel's architectures */
    KG_EACH (item, to->yaml->items)
        repeated |= kg_str_starts(*item, line.data) && item->data[line.len] == ',';
    if (!repeated)
        kg_add_item(to->document, to->yaml, "%s, reason: \"accepted\"}%s", line.data, in_brackets ? "," : "");
    kg_buf_free(&line);
}

/* A pattern is held against both spellings of every kernel. */
static void gather_names(kg_arena *arena, const kg_workload *workload, kg_intern *known) {
    KG_EACH (row, workload->rows)
        for (int side = 0; side < KG_SIDES; side++)
            KG_EACH (raw, row->sides[side].names) {
                size_t count = known->keys.count;
                if (kg_intern_add(known, *raw) == count)
                    kg_intern_add(known, kg_clean_name(arena, *raw));
            }
}

static void add_workload(offer *to, const kg_workload *workload) {
    kg_arena arena = {0};
    kg_intern names = {0};
    const kg_row *row;
    for (size_t i = 0; (row = kg_judged_row(workload, i)); i++) {
        if (row->verdict != KG_FAIL || isnan(row->waiver_percent))
            continue;
        if (to->yaml && to->yaml->items.count == MOST_WAIVERS) {
            to->left_out++;
            continue;
        }
        if (!names.keys.count && kg_may_shorten_glob(row->waivable.kernel))
            gather_names(&arena, workload, &names);
        add_line(to, workload, row, &names.keys);
    }
    kg_intern_free(&names);
    kg_arena_free(&arena);
}

void kg_add_waivers(kg_document *document, const kg_result *result) {
    offer to = {document, result};
    KG_EACH (workload, result->workloads)
        add_workload(&to, workload);
    if (to.left_out)
        kg_add_block(document, KG_BLOCK_TEXT, "The next report has the lines for the other %s.",
                     kg_counted(&document->arena, to.left_out, "row"));
}
