#include "base/quantity.h"
#include "report/timeline/timeline.h"

const kg_work_style kg_work_styles[KG_WORK_COUNT] = {
    [KG_WORK_KERNEL] = {"kernel", "#2b86c8", 0, 1},
    [KG_WORK_HOST] = {"host operator, by self time", "#56b4e9", 0, 1},
    [KG_WORK_COMMUNICATION] = {"communication", "#cc79a7", 0.15, 0.7},
    [KG_WORK_OTHER_COPY] = {"other copy or fill", "#8a94a3", 0.3, 0.4},
    [KG_WORK_TO_DEVICE] = {"host-to-device copy", "#e69f00", 0, 0.6},
    [KG_WORK_TO_HOST] = {"device-to-host copy", "#009e73", 0.4, 0.6},
};

static void add_id(kg_buf *label, const char *noun, kg_str id) {
    if (!id.len)
        return;
    bool is_bare = kg_is_digit(id.data[0]) || id.data[0] == '-';
    kg_buf_printf(label, "%s%s%.*s", label->len ? ", " : "", is_bare ? noun : "",
                  KG_FMT(kg_str_slice(id, 0, 60)));
}

static kg_str keep(kg_arena *arena, kg_buf *text) {
    kg_str kept = kg_arena_copy(arena, kg_buf_str(text));
    kg_buf_free(text);
    return kept;
}

kg_str kg_lane_label(kg_arena *arena, const kg_timeline_lane *lane) {
    kg_buf label = {0};
    if (lane->pooled)
        kg_buf_printf(&label, "%zu other streams", lane->pooled);
    else if (lane->process && lane->rank != KG_UNKNOWN)
        kg_buf_printf(&label, "rank %lld", (long long)lane->rank);
    else if (lane->process)
        kg_buf_printf(&label, "process %zu", lane->process);
    add_id(&label, "GPU ", lane->device);
    add_id(&label, lane->on_host ? "thread " : "stream ", lane->stream);
    if (!label.len)
        kg_buf_lit(&label, "all work");
    return keep(arena, &label);
}

kg_str kg_panel_summary(kg_arena *arena, const kg_timeline *timeline, const kg_panel *panel) {
    static const char *const nouns[2][2] = {{"launches", "launch"}, {"calls", "call"}};
    kg_buf text = {0};
    kg_buf_printf(&text, "%s %s", kg_show_count(panel->drawn).text, nouns[panel->on_host][panel->drawn == 1]);
    if (!timeline->from && !timeline->to)
        kg_buf_printf(&text, " in %s", kg_show_time((double)panel->end).text);
    if (panel->runs > 1)
        kg_buf_printf(&text, "; the first of %zu runs", panel->runs);
    if (panel->impossible)
        kg_buf_printf(&text, "; %s with impossible times left out", kg_show_count(panel->impossible).text);
    return keep(arena, &text);
}
