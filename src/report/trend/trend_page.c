/* What moved is markup, and reads without scripts. The charts are drawn from data beside it. */
#include <math.h>

#include "report/page/page.h"
#include "report/page/template.h"
#include "report/trend/wording.h"
#include "report/view.h"

extern const char kg_asset_trend_html[], kg_asset_trend_occasions_html[], kg_asset_trend_moves_html[],
    kg_asset_trend_css[], kg_asset_trend_chart_js[], kg_asset_trend_js[];

enum { OPEN_OCCASIONS = 6, OPEN_ROWS = 4, MOST_LISTED = 2000, NAME_WIDTH = 120 };

typedef struct {
    const kg_trend_view *view;
    kg_arena arena;
    size_t listed;
} writer;

static const char *tone_name(kg_tone tone) {
    return (const char *const[]){
        [KG_TONE_PLAIN] = "plain", [KG_TONE_GOOD] = "good", [KG_TONE_BAD] = "bad", [KG_TONE_DOUBT] = "doubt"}
        [tone];
}

/* Only an id may become part of an address. */
static const char *link_of(writer *w, const kg_point *point) {
    kg_str commit = point->commit;
    if (!w->view->commit_prefix || commit.len < 7 ||
        strspn(commit.data, "0123456789abcdefABCDEF") != commit.len)
        return NULL;
    return kg_arena_printf(&w->arena, "%s%s", w->view->commit_prefix, commit.data);
}

static void describe_point(writer *w, json_object *into, const kg_point *point) {
    kg_set_text(into, "name", kg_point_name(point));
    kg_set_word(into, "link", link_of(w, point));
    kg_set_word(into, "day", kg_show_day(point->date, true).text);
}

static void describe_event(writer *w, json_object *into, const kg_event *event) {
    const kg_move *move = event->move;
    kg_field_type unit = kg_metric_unit(&event->metric->metric);
    kg_set_format(into, "chart", "chart-%td-%td-%td", event->workload - w->view->trend->workloads.items,
                  event->metric - event->workload->metrics.items, event->row - event->metric->rows.items);
    kg_set_text(into, "name", kg_abridge(&w->arena, event->row->name, NAME_WIDTH));
    if (event->metric != event->workload->metrics.items && event->row->subject == KG_ROW_OF_KERNEL)
        kg_set_text(into, "metric", event->metric->metric.name);
    kg_set_word(into, "change", kg_show_change(move).text);
    kg_set_shown(into, "before", unit, move->before);
    kg_set_shown(into, "after", unit, move->after);
    kg_set_word(into, "standing", kg_standing_words(move, w->view->judged));
    kg_set_word(into, "tone", tone_name(kg_standing_tone(move->standing)));
    if (move->source == KG_FROM_CODE)
        kg_set_word(into, "detail", kg_event_detail(&w->arena, event));
}

static void describe_occasion(writer *w, json_object *into, const kg_event *first, const kg_event *end) {
    describe_point(w, into, &first->workload->points.items[first->move->to]);
    if (w->view->trend->workloads.count > 1)
        kg_set_text(into, "workload", first->workload->name);
    if (first->move->source != KG_FROM_CODE)
        kg_set_word(into, "setup", kg_setup_sentence(&w->arena, first->move));
    json_object *list = kg_new_object(), *rest = kg_new_object();
    for (const kg_event *event = first; event < end; event++)
        if (event < first + OPEN_ROWS || w->listed++ < MOST_LISTED)
            describe_event(w, kg_add_entry(event < first + OPEN_ROWS ? list : rest, "moves"), event);
    if (end > first + OPEN_ROWS)
        kg_set_word(into, "further", kg_counted(&w->arena, (uint64_t)(end - first - OPEN_ROWS), "more row"));
    kg_set_filled(into, "open", kg_asset_trend_moves_html, list);
    kg_set_filled(into, "rest", kg_asset_trend_moves_html, rest);
}

static void describe_occasions(writer *w, json_object *page, const kg_events *notable) {
    json_object *open = kg_new_object(), *earlier = kg_new_object();
    size_t count = 0;
    for (const kg_event *first = notable->items, *end; first && first < notable->items + notable->count;
         first = end) {
        end = kg_end_of_occasion(notable, first);
        bool is_open = count++ < OPEN_OCCASIONS;
        describe_occasion(w, kg_add_entry(is_open ? open : earlier, "occasions"), first, end);
    }
    if (count > OPEN_OCCASIONS)
        kg_set_word(page, "further", kg_counted(&w->arena, count - OPEN_OCCASIONS, "more change"));
    kg_set_filled(page, "open", kg_asset_trend_occasions_html, open);
    kg_set_filled(page, "earlier", kg_asset_trend_occasions_html, earlier);
}

/* As text, since a JSON value for each of half a million figures would take more memory than the runs did. */
static void set_series(json_object *into, const char *key, const double *values, size_t count, int digits) {
    kg_buf text = {0};
    for (size_t i = 0; i < count; i++)
        kg_buf_printf(&text, "%s%.*g", i ? " " : "", digits, values[i]);
    kg_set_text(into, key, kg_buf_str(&text));
    kg_buf_free(&text);
}

static json_object *new_chart(writer *w, kg_event event) {
    const kg_trend_row *row = event.row;
    size_t points = event.workload->points.count;
    int digits = event.metric->metric.varies == KG_VARIES_NEVER ? 15 : 4;
    json_object *chart = kg_new_object();
    kg_set(chart, "name", kg_new_text(row->name));
    kg_set_texts(chart, "rawNames", &row->raw_names);
    kg_set_flag(chart, "whole", row->subject != KG_ROW_OF_KERNEL);
    kg_set_number(chart, "noise", row->levels.noise);
    set_series(chart, "values", row->values, points, digits);
    bool differs = false;
    for (size_t i = 0; i < points; i++)
        differs |= fabs(row->steadied[i] / row->values[i] - 1) > 1e-9;
    set_series(chart, "steadied", row->steadied, differs ? points : 0, digits);
    json_object *levels = kg_set(chart, "levels", kg_new_array()),
                *moves = kg_set(chart, "moves", kg_new_array());
    KG_EACH (stretch, row->levels.stretches) {
        json_object *level = kg_append(levels, kg_new_object());
        kg_set_number(level, "from", (double)stretch->from);
        kg_set_number(level, "to", (double)stretch->to - 1);
        kg_set(level, "first", json_object_new_double(stretch->first));
        kg_set(level, "last", json_object_new_double(stretch->last));
    }
    KG_EACH (move, row->moves) {
        json_object *entry = kg_append(moves, kg_new_object());
        event.move = move;
        kg_set_number(entry, "from", (double)move->from);
        kg_set_number(entry, "to", (double)move->to);
        kg_set_flag(entry, "creep", move->is_creep);
        kg_set_flag(entry, "notable", move->standing != KG_MOVE_SMALL);
        kg_set_word(entry, "change", kg_show_change(move).text);
        kg_set_word(entry, "standing", kg_standing_words(move, w->view->judged));
        kg_set_word(entry, "tone", tone_name(kg_standing_tone(move->standing)));
        kg_set_word(entry, "detail", kg_event_detail(&w->arena, &event));
    }
    return chart;
}

static json_object *new_charts(writer *w) {
    json_object *workloads = kg_new_array();
    KG_EACH (workload, w->view->trend->workloads) {
        json_object *entry = kg_append(workloads, kg_new_object());
        kg_set_text(entry, "name", workload->name);
        KG_EACH (point, workload->points)
            describe_point(w, kg_add_entry(entry, "points"), point);
        KG_EACH (metric, workload->metrics) {
            json_object *described = kg_add_entry(entry, "metrics");
            kg_set(described, "name", kg_new_text(metric->metric.name));
            kg_set(described, "unit", kg_new_text(metric->metric.unit));
            json_object *rows = kg_set(described, "rows", kg_new_array());
            KG_EACH (row, metric->rows)
                if (row->levels.stretches.count)
                    kg_append_row(rows, new_chart(w, (kg_event){workload, metric, row}));
                else
                    kg_append(rows, NULL);
        }
    }
    return workloads;
}

/* In JSON a "<" can only be inside a string, where its escape cannot end the script element. */
static void set_data(json_object *page, json_object *data) {
    kg_buf text = {0}, safe = {0};
    kg_finish_report(data, &text);
    for (kg_str rest = kg_buf_str(&text); rest.len;) {
        kg_buf_add(&safe, kg_str_split(&rest, '<'));
        if (rest.len)
            kg_buf_lit(&safe, "\\u003c");
    }
    kg_buf_free(&text);
    kg_set_markup(page, "data", &safe);
}

void kg_write_trend_page(const void *view, kg_buf *out) {
    writer w = {view};
    kg_events notable = kg_list_events(w.view->trend, kg_is_notable);
    const char *sentence = kg_trend_sentence(&w.arena, view, &notable);
    json_object *page = kg_new_object();
    kg_set_word(page, "label", kg_trend_label(view));
    kg_set_word(page, "tone", tone_name(kg_trend_tone(view)));
    kg_set_word(page, "sentence", sentence);
    describe_occasions(&w, page, &notable);
    KG_EACH (warning, w.view->trend->warnings)
        kg_set_word(kg_add_entry(page, "warnings"), "message", warning->message);
    set_data(page, new_charts(&w));
    kg_page_open(out, kg_str_of(sentence), (const char *const[]){kg_asset_trend_css, NULL});
    kg_fill(kg_asset_trend_html, page, out);
    kg_page_close(out, (const char *const[]){kg_asset_trend_chart_js, kg_asset_trend_js, NULL});
    KG_FREE(notable);
    kg_arena_free(&w.arena);
}
