/* The terminal's and Markdown's summary, and the table of all moves. */
#include <math.h>

#include "report/trend/wording.h"

/* So that one commit that moved every row does not hide the other commits. */
enum { ROWS_OF_AN_OCCASION = 3, SHOWN_ROWS = 25 };

static void put_event(kg_document *document, kg_table *table, const kg_trend_view *view,
                      const kg_event *event) {
    const kg_move *move = event->move;
    const kg_point *point = &event->workload->points.items[move->to];
    kg_field_type unit = kg_metric_unit(&event->metric->metric);
    bool further = event->metric != event->workload->metrics.items && event->row->subject == KG_ROW_OF_KERNEL;
    kg_put_code(table, kg_point_name(point));
    kg_put_text(table, kg_arena_printf(&document->arena, "%s", kg_show_day(point->date, true).text));
    kg_put_code(table, view->trend->workloads.count > 1 ? event->workload->name : KG_STR(""));
    if (event->row->subject == KG_ROW_OF_KERNEL)
        kg_put_name(table, event->row->name);
    else
        kg_put_text(table, event->row->name.data);
    kg_put_code(table, further ? event->metric->metric.name : KG_STR(""));
    kg_put_number(table, unit, move->before);
    kg_put_number(table, unit, move->after);
    if (isfinite(move->change_percent))
        kg_put_change(table, KG_FIELD_PERCENT, move->change_percent);
    else
        kg_put_text(table, "from 0");
    kg_put_text(table, kg_standing_words(move, view->judged));
    kg_set_tone(table, kg_standing_tone(move->standing));
    KG_PUSH(table->details, kg_str_of(kg_event_detail(&document->arena, event)));
}

static void add_code_changes(kg_document *document, const kg_trend_view *view, const kg_events *notable) {
    static const kg_column columns[] = {{"At"},
                                        {"Date", .spare = 3},
                                        {"Workload"},
                                        {"Row"},
                                        {"Metric"},
                                        {"Before", .spare = 2},
                                        {"After", .spare = 2},
                                        {"Change"},
                                        {"Standing"},
                                        {0}};
    kg_table *table = NULL;
    for (const kg_event *first = notable->items, *end; first && first < notable->items + notable->count;
         first = end) {
        end = kg_end_of_occasion(notable, first);
        if (first->move->source != KG_FROM_CODE)
            continue;
        table = table ? table : kg_add_table(document, "Moves", KG_FIELD_TIME, columns);
        for (const kg_event *event = first; event < end; event++)
            if (notable->count <= SHOWN_ROWS || event < first + ROWS_OF_AN_OCCASION)
                put_event(document, table, view, event);
            else
                table->omitted++;
        table->shown = SHOWN_ROWS;
        table->hint = "--html, --json and --csv have all";
    }
}

static void add_setup_changes(kg_document *document, const kg_trend *trend, const kg_events *notable) {
    kg_arena *arena = &document->arena;
    kg_block *list = NULL;
    for (const kg_event *first = notable->items, *end; first && first < notable->items + notable->count;
         first = end) {
        end = kg_end_of_occasion(notable, first);
        if (first->move->source == KG_FROM_CODE)
            continue;
        if (!list) {
            kg_add_block(document, KG_BLOCK_SECTION, "Not the code");
            list = kg_add_list(document);
        }
        bool several = trend->workloads.count > 1;
        kg_add_item(document, list, "At %.*s, %s: %s moved%s%s.",
                    KG_FMT(kg_point_name(&first->workload->points.items[first->move->to])),
                    kg_setup_sentence(arena, first->move), kg_counted(arena, (uint64_t)(end - first), "row"),
                    several ? " in " : "", several ? first->workload->name.data : "");
    }
}

static void summarise(const void *subject, kg_document *document) {
    const kg_trend_view *view = subject;
    kg_events notable = kg_list_events(view->trend, kg_is_notable);
    kg_block *headline =
        kg_add_block(document, KG_BLOCK_HEADLINE, "%s", kg_trend_sentence(&document->arena, view, &notable));
    headline->label = kg_trend_label(view);
    headline->tone = kg_trend_tone(view);
    if (view->judged && view->trend->verdict == KG_FAIL)
        kg_add_block(document, KG_BLOCK_TEXT,
                     "Fix it, or accept it with a waiver in the policy. Where commits lie between two runs, "
                     "kerngate bisect finds the one.")
            ->label = "Next";
    add_code_changes(document, view, &notable);
    add_setup_changes(document, view->trend, &notable);
    kg_add_warnings(document, &view->trend->warnings);
    KG_FREE(notable);
}

static void tabulate(const void *subject, kg_document *document) {
    static const kg_column columns[] = {
        {NULL, "workload"},       {NULL, "name"},     {NULL, "metric"}, {NULL, "unit"},   {NULL, "move"},
        {NULL, "from"},           {NULL, "to"},       {NULL, "commit"}, {NULL, "before"}, {NULL, "after"},
        {NULL, "change_percent"}, {NULL, "standing"}, {NULL, "source"}, {NULL, "detail"}, {0}};
    kg_table *table = kg_add_table(document, "Moves", KG_FIELD_AMOUNT, columns);
    kg_events events = kg_list_events(((const kg_trend_view *)subject)->trend, NULL);
    KG_EACH (event, events) {
        const kg_move *move = event->move;
        kg_put_code(table, event->workload->name);
        kg_put_name(table, event->row->name);
        kg_put_code(table, event->metric->metric.name);
        kg_put_code(table, event->metric->metric.unit);
        kg_put_text(table, move->is_creep ? "creep" : "step");
        kg_put_count(table, move->from);
        kg_put_count(table, move->to);
        kg_put_code(table, event->workload->points.items[move->to].commit);
        kg_put_number(table, KG_FIELD_AMOUNT, move->before);
        kg_put_number(table, KG_FIELD_AMOUNT, move->after);
        kg_put_change(table, KG_FIELD_PERCENT, isfinite(move->change_percent) ? move->change_percent : NAN);
        kg_put_text(table, kg_standing_name(move->standing));
        kg_put_text(table, kg_source_name_of(move->source));
        kg_put_text(table, kg_event_detail(&document->arena, event));
    }
    KG_FREE(events);
}

const kg_report kg_trend_report = {
    summarise, tabulate, {[KG_FORMAT_JSON] = kg_write_trend_json, [KG_FORMAT_HTML] = kg_write_trend_page}};
