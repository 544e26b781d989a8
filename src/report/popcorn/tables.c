#include <inttypes.h>

#include "analysis/popcorn/ranking.h"
#include "io/folder.h"
#include "report/popcorn/popcorn.h"

static const char *const pop_headers[] = {"dur", "calls", "ph", "pid", "name", "category", "timestamp"};
static const char *const kdiff_headers[] = {"diff", "name", "cat"};

static kg_str stem_of(const char *path) {
    kg_str name = kg_file_name(kg_str_of(path));
    if (!kg_str_take_suffix(&name, ".gz"))
        kg_str_take_suffix(&name, ".zst");
    kg_str_take_suffix(&name, ".json");
    return name;
}

const char **kg_title_pops(kg_pop_book *book, const kg_tally *tallies, size_t count) {
    const char **titles = KG_ARENA_NEW(&book->arena, const char *, count);
    size_t *files_by_stem = KG_ARENA_NEW(&book->arena, size_t, count);
    kg_intern stems = {0};
    kg_unique_names taken = {0};
    for (size_t i = 0; i < count; i++)
        files_by_stem[kg_intern_add(&stems, stem_of(tallies[i].path))]++;
    for (size_t i = 0; i < count; i++) {
        kg_str stem = stem_of(tallies[i].path), folder = kg_str_between(tallies[i].path, stem.data);
        size_t namesakes = files_by_stem[kg_intern_find(&stems, stem)];
        kg_str_take_suffix(&folder, "/");
        folder = namesakes > 1 && !kg_str_ends(folder, ".") ? kg_file_name(folder) : KG_STR("");
        titles[i] = kg_claim_name(
            &taken, &book->arena,
            kg_arena_printf(&book->arena, "%.*s%s%.*s", KG_FMT(folder), folder.len ? "_" : "", KG_FMT(stem)));
    }
    kg_intern_free(&stems);
    kg_unique_names_free(&taken);
    return titles;
}

static kg_str show(kg_pop_book *book, kg_decimal number) {
    kg_buf text = {0};
    kg_add_decimal(&text, number);
    kg_str kept = kg_arena_copy(&book->arena, kg_buf_str(&text));
    kg_buf_free(&text);
    return kept;
}

static kg_str respell(kg_pop_book *book, kg_str text) {
    kg_decimal number;
    return kg_parse_decimal(text, &number) && number.exponent ? show(book, number) : text;
}

static kg_pop_table *add_table(kg_pop_book *book, const char *title, kg_pop_table layout) {
    layout.title = kg_claim_name(&book->titles, &book->arena, title);
    KG_PUSH(book->tables, layout);
    return &KG_LAST(book->tables);
}

#define REMARK(book, ...) KG_PUSH((book)->remarks, kg_arena_printf(&(book)->arena, __VA_ARGS__))

static void remark_on_mixing(kg_pop_book *book, const kg_tally *tally, const char *title) {
    size_t count = 0;
    kg_str example = {0};
    KG_EACH (pop, tally->by_name)
        if (pop->mixes_categories && !count++)
            example = kg_str_slice(pop->name, 0, 80);
    if (count)
        REMARK(book,
               "%s: %zu of its names, such as '%.*s', add up time from several categories; -cat keeps one",
               title, count, KG_FMT(example));
}

void kg_add_pops(kg_pop_book *book, const kg_tally *tally, const char *title) {
    kg_pop_table *table = add_table(book, kg_arena_printf(&book->arena, "pops__%s", title),
                                    (kg_pop_table){NULL, pop_headers, KG_COUNT(pop_headers), 4, 45});
    kg_ranking rows = kg_rank_pops(tally);
    KG_EACH (row, rows) {
        const kg_pop *pop = row->pop;
        kg_str cells[] = {show(book, pop->duration),
                          show(book, (kg_decimal){pop->calls, 0}),
                          pop->phase,
                          pop->pid,
                          pop->name,
                          pop->category,
                          respell(book, pop->start)};
        for (size_t i = 0; i < KG_COUNT(cells); i++)
            KG_PUSH(table->cells, cells[i]);
    }
    KG_FREE(rows);
    if (!tally->keep_events)
        remark_on_mixing(book, tally, table->title);
}

static void remark_on_one_sided(kg_pop_book *book, const kg_tally *own, const kg_tally *other,
                                const char *own_title) {
    kg_decimal total;
    kg_ranking alone = kg_rank_one_sided(own, other, &total);
    if (alone.count)
        REMARK(book,
               "%s leaves out %zu name%s only in %s, with a total dur of %s:", KG_LAST(book->tables).title,
               alone.count, alone.count == 1 ? "" : "s", own_title, show(book, total).data);
    KG_EACH (row, alone)
        REMARK(book, "  only in %s: %.*s (dur %s, calls %" PRIu64 ")", own_title, KG_FMT(row->pop->name),
               show(book, row->key).data, row->pop->calls);
    KG_FREE(alone);
}

void kg_add_kdiff(kg_pop_book *book, const kg_tally *first, const kg_tally *second, const char *first_title,
                  const char *second_title) {
    kg_pop_table *table =
        add_table(book, kg_arena_printf(&book->arena, "kdiff__%s_%s", first_title, second_title),
                  (kg_pop_table){NULL, kdiff_headers, KG_COUNT(kdiff_headers), 1, 100});
    size_t other_calls;
    kg_ranking rows = kg_rank_differences(first, second, &other_calls);
    KG_EACH (row, rows) {
        KG_PUSH(table->cells, show(book, row->key));
        KG_PUSH(table->cells, row->pop->name);
        KG_PUSH(table->cells, row->pop->category);
    }
    remark_on_one_sided(book, first, second, first_title);
    remark_on_one_sided(book, second, first, second_title);
    if (other_calls)
        REMARK(book, "%s: the number of calls differs for %zu of %zu names; 'kerngate check' scales by steps",
               table->title, other_calls, rows.count);
    KG_FREE(rows);
}

void kg_pop_book_free(kg_pop_book *book) {
    KG_EACH (table, book->tables)
        KG_FREE(table->cells);
    KG_FREE(book->tables);
    KG_FREE(book->remarks);
    kg_unique_names_free(&book->titles);
    kg_arena_free(&book->arena);
}
