#include "syntax/columns.h"

typedef struct {
    kg_str line, text;
    kg_extent extent;
    size_t at; /* in bytes */
} field_walk;

kg_str kg_plain_line(kg_str line, kg_buf *copy) {
    if (!line.len || !(memchr(line.data, "\u00a0"[0], line.len) || memchr(line.data, '\033', line.len)))
        return line;
    copy->len = 0;
    while (line.len) {
        size_t used = 0;
        if (kg_str_take_prefix(&line, "\u00a0")) {
            kg_buf_char(copy, ' ');
        } else if (kg_str_take_prefix(&line, "\033[")) {
            while (used < line.len && line.data[used++] < '@')
                continue;
        } else {
            kg_buf_char(copy, line.data[used++]);
        }
        line = kg_str_slice(line, used, line.len);
    }
    return kg_buf_str(copy);
}

bool kg_is_rule(kg_str line) {
    for (size_t i = 0; i < line.len; i++)
        if (!line.data[i] || !strchr("-+|: ", line.data[i]))
            return false;
    return kg_str_has(line, "--");
}

void kg_split_piped(kg_str line, kg_cells *cells) {
    kg_cells_clear(cells);
    line = kg_str_trim(line);
    size_t from = 0;
    if (kg_str_take_prefix(&line, "|"))
        for (size_t at = 1; at < line.len; at++)
            if (line.data[at] == '|' && line.data[at - 1] == ' ' &&
                (at + 1 == line.len || line.data[at + 1] == ' ')) {
                kg_cells_add(cells, kg_str_slice(line, from, at));
                from = at + 1;
            }
    /* A row that lacks its closing pipe lacks its last cell. */
    if (!cells->count)
        kg_cells_add(cells, line);
}

static bool at_gap(kg_str line, size_t at) {
    return line.data[at] == '\t' ||
           (line.data[at] == ' ' && (at + 1 == line.len || kg_is_space(line.data[at + 1])));
}

static bool next_field(field_walk *walk) {
    kg_str line = walk->line;
    size_t column = walk->extent.to;
    for (; walk->at < line.len && kg_is_space(line.data[walk->at]); walk->at++)
        column = line.data[walk->at] == '\t' ? column / 8 * 8 + 8 : column + 1;
    size_t start = walk->at;
    walk->extent.from = column;
    for (; walk->at < line.len && !at_gap(line, walk->at); walk->at++)
        column += (line.data[walk->at] & 0xC0) != 0x80;
    walk->extent.to = column;
    walk->text = kg_str_slice(line, start, walk->at);
    return walk->text.len > 0;
}

static void split_into_at_most(kg_str line, size_t most, kg_cells *cells) {
    kg_cells_clear(cells);
    for (field_walk walk = {line}; cells->count < most && next_field(&walk);)
        kg_cells_add(cells, cells->count + 1 < most ? walk.text
                                                    : kg_str_between(walk.text.data, line.data + line.len));
}

void kg_split_at_gaps(kg_str line, kg_cells *cells) {
    split_into_at_most(line, SIZE_MAX, cells);
}

void kg_find_extents(kg_str line, kg_extents *extents) {
    extents->count = 0;
    for (field_walk walk = {line}; next_field(&walk);)
        KG_PUSH(*extents, walk.extent);
}

static bool split_by_position(kg_str line, const kg_extents *columns, kg_cells *cells) {
    size_t last = columns->count - 1;
    kg_cells_clear(cells);
    for (field_walk walk = {line}; next_field(&walk);) {
        while (cells->count < last && columns->items[cells->count].to <= walk.extent.from)
            kg_cells_add(cells, KG_STR(""));
        if (cells->count == last) {
            kg_cells_add(cells, kg_str_between(walk.text.data, line.data + line.len));
            return true;
        }
        const kg_extent *column = &columns->items[cells->count];
        if (walk.extent.to <= column->from || walk.extent.to > column[1].from)
            return false;
        kg_cells_add_piece(cells, walk.text);
        kg_cells_add_piece(cells, KG_STR("  "));
    }
    kg_cells_add(cells, KG_STR(""));
    return true;
}

void kg_split_aligned(kg_str line, const kg_extents *columns, kg_cells *cells) {
    if (!split_by_position(line, columns, cells))
        split_into_at_most(line, columns->count, cells);
}
