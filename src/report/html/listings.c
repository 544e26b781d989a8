/* A sampled function's machine code, both versions side by side. */
#include "report/annotate.h"
#include "report/html/sheet.h"

/* A longer listing shows only the lines around its samples. */
enum { WHOLE_LISTING_LINES = 400, CONTEXT_LINES = 4, MOST_LINES = 1200 };

static kg_listing find_listing(const kg_sheet *sheet, const kg_row *row, int side) {
    KG_EACH (profile, sheet->sides[side].runs->profiles)
        KG_EACH (name, row->sides[side].names) {
            const kg_kernel *kernel = kg_kernel_named(*profile, row->kind, *name);
            if (kernel && kernel->listing.count)
                return kernel->listing;
        }
    return (kg_listing){0};
}

static bool is_near_samples(kg_listing listing, size_t line) {
    for (size_t i = line - KG_MIN(line, CONTEXT_LINES); i < KG_MIN(listing.count, line + CONTEXT_LINES + 1);
         i++)
        if (listing.items[i].percent >= 0.5)
            return true;
    return false;
}

static void write_instruction(const kg_instruction *instruction, kg_buf *out) {
    if (instruction->source.len)
        kg_html_wrap(out, "<tr class=\"source\"><td></td><td></td><td>", instruction->source, "</td></tr>\n");
    const char *heat = instruction->percent > KG_HOT_PERCENT    ? "hot"
                       : instruction->percent > KG_WARM_PERCENT ? "warm"
                                                                : "";
    kg_buf_printf(
        out, "<tr class=\"%s\"><td class=\"n\">%s</td><td class=\"n soft\">%llx</td>", heat,
        instruction->percent > 0 ? kg_show_number(KG_FIELD_PERCENT, instruction->percent, false).text : "",
        (unsigned long long)instruction->address);
    kg_html_wrap(out, "<td>", instruction->text, "</td></tr>\n");
}

static void write_listing(kg_listing listing, int side, kg_buf *out) {
    kg_mix mix = kg_listing_mix(listing);
    kg_buf_printf(out,
                  "<figure><figcaption>%s: %u instructions, %u vector, %u FMA, %u scalar float</figcaption>"
                  "<div class=\"scroll tall listing\" tabindex=\"0\"><table><tbody>\n",
                  kg_side_titles[side], mix.written[KG_MIX_ALL], mix.written[KG_MIX_VECTOR],
                  mix.written[KG_MIX_FMA], mix.written[KG_MIX_SCALAR_FLOAT]);
    bool skipping = false;
    for (size_t i = 0, lines = 0; i < listing.count; i++) {
        bool shown =
            listing.count <= WHOLE_LISTING_LINES || (lines < MOST_LINES && is_near_samples(listing, i));
        if (shown)
            write_instruction(&listing.items[i], out);
        else if (!skipping)
            kg_buf_lit(out, "<tr class=\"source\"><td></td><td></td><td>&hellip;</td></tr>\n");
        lines += shown;
        skipping = !shown;
    }
    kg_buf_lit(out, "</tbody></table></div></figure>\n");
}

void kg_write_listings(const kg_sheet *sheet, const kg_row *row) {
    kg_listing sides[KG_SIDES] = {find_listing(sheet, row, KG_BASELINE),
                                  find_listing(sheet, row, KG_CANDIDATE)};
    if (!sides[KG_BASELINE].count && !sides[KG_CANDIDATE].count)
        return;
    kg_buf_lit(sheet->out, "<div class=\"charts\">");
    for (int side = 0; side < KG_SIDES; side++)
        if (sides[side].count)
            write_listing(sides[side], side, sheet->out);
    kg_buf_lit(sheet->out, "</div>\n");
}
