#include "report/page/page.h"

extern const char kg_asset_page_css[], kg_asset_page_js[];

static void add_assets(kg_buf *out, const char *first, const char *const *others) {
    kg_buf_add(out, kg_str_of(first));
    for (; *others; others++)
        kg_buf_add(out, kg_str_of(*others));
}

void kg_page_open(kg_buf *out, kg_str title, const char *const *styles) {
    kg_buf_lit(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
    kg_html_wrap(out, "<title>kerngate: ", title, "</title>\n<style>\n");
    add_assets(out, kg_asset_page_css, styles);
    kg_buf_lit(out, "</style>\n</head>\n<body>\n<header class=\"top\"><span class=\"brand\">kerngate</span>"
                    "<nav aria-label=\"Sections\"></nav>"
                    "<button id=\"theme\" class=\"scripted\">Light / dark</button></header>\n<main>\n");
}

void kg_page_close(kg_buf *out, const char *const *scripts) {
    kg_buf_lit(out, "</main>\n<script>\n");
    add_assets(out, kg_asset_page_js, scripts);
    kg_buf_lit(out, "</script>\n</body>\n</html>\n");
}
