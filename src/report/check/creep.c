/* The creep that the baseline already had. */
#include <math.h>

#include "base/day.h"
#include "report/check/parts.h"
#include "report/view.h"

enum { MOST_TOLD = 3, NAME_WIDTH = 60 };

static const char *clause_of(kg_arena *arena, const kg_workload *workload, const kg_earlier_creep *creep) {
    const kg_origin *now = &workload->runs[KG_BASELINE]->profiles.items[0]->origin;
    bool long_ago = now->date - creep->date > 300 * 24 * 3600,
         further =
             !kg_str_equal(creep->metric, now->metric.name) && !kg_str_equal(creep->metric, creep->name);
    const char *since =
        creep->date ? kg_arena_printf(arena, "since %s", kg_show_day(creep->date, long_ago).text)
                    : kg_arena_printf(arena, "over the last %s", kg_counted(arena, creep->runs, "run"));
    return kg_arena_printf(arena, "%.*s%s%.*s is %s %.0f%% %s",
                           KG_FMT(kg_abridge(arena, creep->name, NAME_WIDTH)), further ? ": " : "",
                           KG_FMT(further ? creep->metric : KG_STR("")),
                           creep->change_percent > 0 ? "up" : "down", fabs(creep->change_percent), since);
}

void kg_add_earlier_creep(kg_document *document, const kg_result *result) {
    kg_arena *arena = &document->arena;
    KG_EACH (workload, result->workloads) {
        size_t count = workload->creep.count;
        const char *text =
            result->workloads.count > 1 ? kg_arena_printf(arena, "in %s, ", workload->name.data) : "";
        for (size_t i = 0; i < KG_MIN(count, MOST_TOLD); i++)
            text = kg_arena_printf(arena, "%s%s%s", text, i ? "; " : "",
                                   clause_of(arena, workload, &workload->creep.items[i]));
        if (count > MOST_TOLD)
            text = kg_arena_printf(arena, "%s; and %zu more", text, count - MOST_TOLD);
        if (count)
            kg_add_block(document, KG_BLOCK_TEXT,
                         "%s. That came before this change, and does not count against it.", text)
                ->label = "Creep";
    }
}

json_object *kg_new_earlier_creep(const kg_workload *workload) {
    json_object *list = kg_new_array();
    KG_EACH (creep, workload->creep) {
        json_object *entry = kg_append(list, kg_new_object());
        kg_set_text(entry, "name", creep->name);
        kg_set_text(entry, "metric", creep->metric);
        kg_set_number(entry, "change_percent", creep->change_percent);
        kg_set_text(entry, "since_commit", creep->commit);
        kg_set_word(entry, "since_date", kg_show_instant(creep->date).text);
        kg_set_number(entry, "runs", (double)creep->runs);
    }
    return list;
}
