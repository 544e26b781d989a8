/* What every report of a trend says, and in which order. */
#ifndef KG_REPORT_TREND_WORDING_H
#define KG_REPORT_TREND_WORDING_H

#include "base/day.h"
#include "report/trend/trend.h"

typedef struct {
    const kg_trend_workload *workload;
    const kg_trend_metric *metric;
    const kg_trend_row *row;
    const kg_move *move;
} kg_event;

typedef KG_VEC(kg_event) kg_events;

/* Failures first, then the newest, with the steps of one point together. Free the list. */
kg_events kg_list_events(const kg_trend *trend, bool (*wanted)(const kg_event *));
/* Over the limit of a row that has one. */
bool kg_is_notable(const kg_event *event);
/* Where the events that belong with the first one end: one point's, and from one source. */
const kg_event *kg_end_of_occasion(const kg_events *events, const kg_event *first);

const char *kg_trend_label(const kg_trend_view *view);
kg_tone kg_trend_tone(const kg_trend_view *view);
const char *kg_trend_sentence(kg_arena *arena, const kg_trend_view *view, const kg_events *notable);
/* A short commit id, or else the run's path. */
kg_str kg_point_name(const kg_point *point);
/* Such as "the driver changed from 12040 to 12080". */
const char *kg_setup_sentence(kg_arena *arena, const kg_move *step);
/* The causes, or what else there is to say; it may be empty. */
const char *kg_event_detail(kg_arena *arena, const kg_event *event);
/* For people, and as the JSON spells it. */
const char *kg_standing_words(const kg_move *move, bool judged);
const char *kg_standing_name(kg_move_standing standing);
const char *kg_source_name_of(kg_source_of_change source);
kg_tone kg_standing_tone(kg_move_standing standing);
kg_field_type kg_metric_unit(const kg_metric *metric);
kg_shown kg_show_change(const kg_move *move);

#endif
