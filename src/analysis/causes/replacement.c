/* A swap is told by its kernels and its net: their launches are not comparable one by one. */
#include <math.h>

#include "analysis/causes/facts.h"
#include "base/buffer.h"
#include "match/names.h"

/* Among several, a second kernel is named when it moved this share of what the first did. */
#define WORTH_NAMING 0.2

enum { NAME_WIDTH = 40, SWAP_WIDTH = 30, MOST_NAMED = 2 };

/* The kernels that lost launches, or those that gained some. */
typedef struct {
    const kg_member_load *named[MOST_NAMED]; /* those whose time moved most */
    size_t count;
    bool remain; /* the first is launched on both sides */
} party;

static double time_moved(const kg_member_load *member) {
    return fabs(member->sides[KG_CANDIDATE].time - member->sides[KG_BASELINE].time);
}

static party party_of(const kg_facts *facts, int side) {
    party found = {0};
    KG_EACH (member, facts->members) {
        if (!(member->sides[side].calls > member->sides[!side].calls))
            continue;
        found.count++;
        const kg_member_load *offered = member;
        for (size_t i = 0; i < MOST_NAMED && offered; i++)
            if (!found.named[i] || time_moved(offered) > time_moved(found.named[i])) {
                const kg_member_load *lesser = found.named[i];
                found.named[i] = offered;
                offered = lesser;
            }
    }
    found.remain = found.count && found.named[0]->sides[!side].calls > 0;
    return found;
}

/* "A", "A and B", "A and 4 more" or "A, B and 3 more". */
static void add_names(kg_buf *text, const party *of, const kg_str *shown) {
    kg_buf_add(text, shown[0]);
    size_t named = KG_MIN(of->count, (size_t)MOST_NAMED);
    if (of->count > MOST_NAMED && time_moved(of->named[1]) < WORTH_NAMING * time_moved(of->named[0]))
        named = 1;
    if (named > 1)
        kg_buf_printf(text, "%s%.*s", of->count > MOST_NAMED ? ", " : " and ", KG_FMT(shown[1]));
    if (of->count > named)
        kg_buf_printf(text, " and %zu more", of->count - named);
}

bool kg_explain_replacement(kg_cause_list *list, const kg_facts *facts) {
    party parties[] = {party_of(facts, KG_BASELINE), party_of(facts, KG_CANDIDATE)};
    const party *gone = &parties[KG_BASELINE], *come = &parties[KG_CANDIDATE];
    if (list->row->match != KG_MATCH_REPLACED || !gone->count || !come->count)
        return false;
    kg_str names[KG_SIDES * MOST_NAMED], shown[KG_SIDES * MOST_NAMED];
    for (size_t i = 0; i < KG_COUNT(names); i++) {
        const kg_member_load *member = parties[i / MOST_NAMED].named[i % MOST_NAMED];
        names[i] = member ? kg_clean_name(list->arena, member->name) : KG_STR("");
    }
    kg_shorten_names(list->arena, names, KG_COUNT(names), NAME_WIDTH, shown);
    kg_buf text = {0};
    kg_buf_add(&text, gone->remain ? KG_STR("work moved from ") : KG_STR(""));
    add_names(&text, gone, shown);
    kg_buf_printf(&text, "%s",
                  gone->remain      ? " to "
                  : gone->count > 1 ? " were replaced by "
                                    : " was replaced by ");
    add_names(&text, come, shown + MOST_NAMED);
    double net = facts->sides[KG_CANDIDATE].load.time - facts->sides[KG_BASELINE].load.time;
    if (facts->as_judged && list->row->sides[KG_BASELINE].judged > 0)
        net = list->row->sides[KG_CANDIDATE].judged - list->row->sides[KG_BASELINE].judged;
    if (kg_times_launches(&facts->origin->metric))
        kg_buf_printf(&text, ": %c%s a %s", net < 0 ? '-' : '+', kg_show_time(fabs(net)).text, facts->per);
    kg_add_cause(list, "replaced", "%s", text.data);
    kg_buf_free(&text);
    kg_shorten_names(list->arena, (kg_str[]){names[0], names[MOST_NAMED]}, 2, SWAP_WIDTH, shown);
    if (!gone->remain)
        list->row->swap =
            kg_str_of(kg_arena_printf(list->arena, "%.*s -> %.*s", KG_FMT(shown[0]), KG_FMT(shown[1])));
    return true;
}
