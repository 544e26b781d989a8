#include "readers/tabular/parts.h"

#include "base/pool.h"
#include "readers/tabular/header.h"
#include "syntax/csv.h"

enum { PARTS_A_THREAD = 16 };

size_t kg_least_part_bytes = 2u << 20;

/* A part guesses that a row starts at its first line. The part before it proves or disproves that. */
typedef struct {
    uint64_t from, to; /* asked for, then as read */
    kg_trace *trace;   /* NULL after an error */
    uint64_t lines, rows;
    int finest_power;
} part;

typedef struct {
    const kg_tabular *table;
    part *parts;
    uint64_t launch_room;
} batch;

static uint64_t position(const kg_lines *lines) {
    return kg_window_offset(lines->window, lines->window->at);
}

static kg_status read_rows(kg_tabular *table, part *mine, kg_error *err) {
    uint64_t end = mine->to;
    for (mine->to = mine->from; mine->to < end; mine->to = position(&table->lines)) {
        KG_TRY(kg_csv_next(&table->lines, table->separator, &table->cells, err));
        if (kg_is_whole_row(table) && !kg_is_totals_row(&table->cells) && !table->lines.unended) {
            KG_TRY(table->layout->row(table, err));
            if (table->to->broken_limit)
                return KG_ERR_LIMIT;
            mine->rows++;
        } else if (table->lines.done || !kg_is_blank_row(&table->cells)) {
            break;
        }
        mine->lines = table->lines.number;
    }
    return KG_OK;
}

static kg_status read_part(void *context, size_t index, kg_error *err) {
    const batch *all = context;
    part mine = all->parts[index];
    kg_tabular table = *all->table;
    kg_window window;
    kg_window_open(&window, table.in, mine.from - 1);
    table.to = kg_trace_new_part(all->table->to);
    table.to->launch_limit = all->launch_room;
    table.cells = (kg_cells){0};
    table.lane = (struct kg_lane_memo){0};
    table.lines = (kg_lines){&window};
    kg_status status = kg_lines_next(&table.lines, err);
    table.lines.number = 0;
    mine.from = position(&table.lines);
    status = status ? status : read_rows(&table, &mine, err);
    if (status)
        kg_trace_free(table.to);
    mine.trace = status ? NULL : table.to;
    mine.finest_power = table.finest_power;
    all->parts[index] = mine;
    kg_cells_free(&table.cells);
    kg_window_close(&window);
    return status;
}

/* Reads a part on each thread. Returns whether all were read to their ends. */
static bool read_batch(kg_tabular *table, uint64_t *at, uint64_t part_bytes, size_t count) {
    kg_trace *to = table->to;
    batch all = {table, KG_NEW(part, count), to->launch_limit - KG_MIN(to->launch_limit, to->launch_count)};
    uint64_t end = KG_MIN(*at + count * part_bytes, kg_source_seekable_size(table->in));
    for (size_t i = 0; i < count; i++)
        all.parts[i] = (part){*at + i * part_bytes, KG_MIN(*at + (i + 1) * part_bytes, end)};
    /* A failed part is read again by the caller, who knows its line numbers. */
    kg_error unused;
    kg_run_jobs(count, kg_source_threads(table->in), read_part, &all, &unused);
    bool joined = true;
    for (part *each = all.parts; each < all.parts + count; each++) {
        joined = joined && each->trace && each->from == *at;
        if (!joined) {
            kg_trace_free(each->trace);
            continue;
        }
        kg_trace_append(to, each->trace);
        *at = each->to;
        table->lines.number += each->lines;
        table->row_count += each->rows;
        table->finest_power = KG_MIN(table->finest_power, each->finest_power);
    }
    free(all.parts);
    return *at >= end && !to->broken_limit;
}

void kg_read_rows_in_parts(kg_tabular *table) {
    uint64_t size = kg_source_seekable_size(table->in), start = position(&table->lines), at = start;
    unsigned threads = kg_source_threads(table->in);
    if (threads < 2 || size < at + 2 * kg_least_part_bytes)
        return;
    uint64_t part_bytes = KG_MAX(kg_least_part_bytes, (size - at) / threads / PARTS_A_THREAD);
    for (bool more = true; more && at < size;) {
        /* While launches are kept, few parts are read at once, so that little is held twice. */
        bool keeping = table->to->launch_count <= table->to->launch_limit;
        uint64_t left = (size - at + part_bytes - 1) / part_bytes;
        more = read_batch(table, &at, part_bytes, keeping ? KG_MIN(left, threads) : left);
    }
    if (at > start) {
        kg_window_close(table->lines.window);
        kg_window_open(table->lines.window, table->in, at);
    }
}
