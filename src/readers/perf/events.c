#include "readers/perf/events.h"

#include "readers/perf/text.h"

static bool is_modifiers(kg_str text) {
    for (size_t i = 0; i < text.len; i++)
        if (!text.data[i] || !strchr("ukhIGHpPSDWebR", text.data[i]))
            return false;
    return true;
}

/* "cpu/cycles,period=1/" and "cycles/freq=99/" are cycles; "cpu/event=0x3c/" has no other name. */
static kg_str without_terms(kg_str event) {
    kg_str rest = event, source = kg_str_split(&rest, '/');
    kg_str terms = kg_str_split(&rest, '/'), first = kg_str_split(&terms, ',');
    if (kg_starts_with_one_of(first, "freq=|period=|call-graph=|max-stack=|stack-size=|time="))
        return source;
    return first.len && !kg_str_has(first, "=") ? first : event;
}

void kg_add_event_name(kg_buf *name, kg_str spelled) {
    bool user = false, kernel = false;
    for (const char *marks = ":/"; *marks; marks++) {
        const char *mark = kg_str_last(spelled, *marks);
        kg_str modifiers = mark ? kg_str_between(mark + 1, spelled.data + spelled.len) : KG_STR("");
        if (!is_modifiers(modifiers) || !mark)
            continue;
        user |= kg_str_has(modifiers, "u");
        kernel |= kg_str_has(modifiers, "k");
        spelled.len -= modifiers.len + (*marks == ':');
    }
    kg_str event = without_terms(spelled);
    /* Newer versions write "cpu_core/cycles:P/". */
    if (event.len < spelled.len && kg_str_has(event, ":") && !kg_str_has(event, "/") && !user && !kernel) {
        kg_str modifiers = event;
        event = kg_str_split(&modifiers, ':');
        user = kg_str_has(modifiers, "u");
        kernel = kg_str_has(modifiers, "k");
    }
    kg_buf_add(name, kg_str_is(event, "cpu-cycles") ? KG_STR("cycles") : event);
    if (user != kernel)
        kg_buf_add(name, user ? KG_STR(":u") : KG_STR(":k"));
}

kg_str kg_event_unit(kg_str name) {
    if (!kg_str_take_suffix(&name, ":u"))
        kg_str_take_suffix(&name, ":k");
    return kg_is_one_of(name, "cpu-clock|task-clock") ? KG_STR("ns") : name;
}

static int preference(kg_str name) {
    kg_str unit = kg_event_unit(name);
    return kg_str_is(unit, "ns") ? 0 : kg_str_is(unit, "cycles") ? 1 : 2;
}

bool kg_event_precedes(kg_str a, kg_str b) {
    return preference(a) != preference(b) ? preference(a) < preference(b) : kg_str_compare(a, b) < 0;
}

kg_str kg_group_members(kg_str spelled) {
    kg_str members = kg_text_between(spelled, "{", "}");
    return kg_str_trim(members.len ? members : spelled);
}

kg_str kg_take_member(kg_str *members) {
    kg_str member = kg_take_word(members);
    kg_str_take_suffix(&member, ",");
    return member;
}
