/* Where in the model a row changed. */
#include <math.h>

#include "analysis/causes/facts.h"
#include "base/buffer.h"
#include "model/flops.h"

/* A module took part in the change when it moved by this share of what the row's worst did. */
#define NOTABLE_SHARE 0.25

static double gain_of(const kg_place_load *place) {
    return place->sides[KG_CANDIDATE].time - place->sides[KG_BASELINE].time;
}

/* Every path starts with the whole model, which says nothing. */
static kg_str inside_the_model(kg_str path) {
    kg_str rest = path;
    kg_str_split(&rest, '.');
    return kg_str_has(rest, ".") ? rest : path;
}

static void add_modules(kg_buf *text, const kg_facts *facts, const kg_place_load *worst, double sign) {
    kg_intern modules = {0};
    double *gains = KG_NEW(double, facts->places.count);
    KG_EACH (place, facts->places)
        if (place->module.len)
            gains[kg_intern_add(&modules, place->module)] += sign * gain_of(place);
    size_t moved = 0, count = modules.keys.count;
    double most = gains[kg_intern_find(&modules, worst->module)];
    for (size_t i = 0; i < count; i++)
        moved += gains[i] > 0 && gains[i] >= NOTABLE_SHARE * most;
    if (moved > 1 && moved < count)
        kg_buf_printf(text, "%zu of %zu modules, most in ", moved, count);
    else if (moved > 1)
        kg_buf_printf(text, "all %zu modules, most in ", count);
    kg_buf_add(text, inside_the_model(worst->module));
    free(gains);
    kg_intern_free(&modules);
}

static void add_part(kg_buf *text, const char *separator, kg_str part) {
    if (part.len)
        kg_buf_printf(text, "%s%.*s", text->len ? separator : "", KG_FMT(part));
}

static int digits_of(double rate) {
    return rate < 999 ? 3 : 5;
}

static void add_rate(kg_buf *text, const kg_place_load *place) {
    double rates[KG_SIDES];
    for (int side = 0; side < KG_SIDES; side++)
        rates[side] =
            place->flops_time[side] > 0 ? kg_tflops(place->flops[side], place->flops_time[side]) : 0;
    if (rates[KG_BASELINE] > 0 && rates[KG_CANDIDATE] > 0)
        kg_buf_printf(text, " (%.*g -> %.*g TFLOP/s)", digits_of(rates[KG_BASELINE]), rates[KG_BASELINE],
                      digits_of(rates[KG_CANDIDATE]), rates[KG_CANDIDATE]);
}

void kg_explain_place(kg_cause_list *list, const kg_facts *facts) {
    double change = facts->sides[KG_CANDIDATE].load.time - facts->sides[KG_BASELINE].load.time;
    double sign = change < 0 ? -1 : 1, placed = 0;
    const kg_place_load *worst = NULL;
    KG_EACH (place, facts->places) {
        worst = !worst || sign * gain_of(place) > sign * gain_of(worst) ? place : worst;
        placed += sign * gain_of(place);
    }
    /* Launches from a graph's replay have no place, and the change may be theirs. */
    if (!worst || !(placed > NOTABLE_SHARE * fabs(change)))
        return;
    kg_buf text = {0};
    if (worst->module.len)
        add_modules(&text, facts, worst, sign);
    add_part(&text, ", ", worst->op);
    add_part(&text, " ", worst->inputs);
    add_part(&text, ", ", worst->site);
    add_rate(&text, worst);
    kg_add_cause(list, "place", "in %s", text.data);
    kg_buf_free(&text);
}
