#include "report/page/page.h"

#include "report/page/template.h"

extern const char kg_asset_page_head_html[], kg_asset_page_foot_html[], kg_asset_page_css[],
    kg_asset_page_js[];

static json_object *with_assets(const char *key, const char *first, const char *const *others) {
    kg_buf joined = {0};
    kg_buf_add(&joined, kg_str_of(first));
    for (; *others; others++)
        kg_buf_add(&joined, kg_str_of(*others));
    json_object *data = kg_new_object();
    kg_set_markup(data, key, &joined);
    return data;
}

void kg_page_open(kg_buf *out, kg_str title, const char *const *styles) {
    json_object *head = with_assets("styles", kg_asset_page_css, styles);
    kg_set_text(head, "title", title);
    kg_fill(kg_asset_page_head_html, head, out);
}

void kg_page_close(kg_buf *out, const char *const *scripts) {
    kg_fill(kg_asset_page_foot_html, with_assets("scripts", kg_asset_page_js, scripts), out);
}
