/* The rows of further metrics: one for each pair, or the whole run, and each metric that it has. */
#include "base/buffer.h"
#include "matrix/stages.h"

/* Repetitions share a process, so however many there are, they weigh no more than this in one run. */
#define MOST_FREEDOM 4.0

typedef struct {
    kg_intern metric_keys, row_keys;
    KG_VEC(const kg_metric *) metrics;
    kg_buf key;
} figure_index;

static uint32_t metric_id(figure_index *index, const kg_metric *metric) {
    index->key.len = 0;
    kg_buf_printf(&index->key, "%zu %.*s%.*s", metric->name.len, KG_FMT(metric->name), KG_FMT(metric->unit));
    for (size_t i = 0; i < index->key.len; i++)
        index->key.data[i] = kg_lower(index->key.data[i]);
    uint32_t id = kg_intern_add(&index->metric_keys, kg_buf_str(&index->key));
    if (id >= index->metrics.count)
        KG_PUSH(index->metrics, metric);
    return id;
}

/* NULL for a row that only the history of a comparison has. */
static kg_matrix_row *row_of(kg_matrix *matrix, figure_index *index, size_t at, uint32_t pair,
                             uint32_t metric) {
    uint32_t key[] = {pair, metric};
    bool may_add = at >= matrix->columns.history || !matrix->columns.baseline;
    uint32_t id = may_add ? kg_intern_add(&index->row_keys, KG_BYTES_OF(key))
                          : kg_intern_find(&index->row_keys, KG_BYTES_OF(key));
    if (id == KG_NO_ID || metric >= index->metrics.count)
        return NULL;
    if (matrix->pairs.count + id == matrix->rows.count)
        KG_PUSH(matrix->rows,
                (kg_matrix_row){pair == KG_NO_ID ? NULL : &matrix->pairs.items[pair],
                                index->metrics.items[metric],
                                .values = KG_ARENA_NEW(&matrix->arena, double, matrix->runs.count),
                                .scatter = {.launches = 1}, .same_launches = true});
    return &matrix->rows.items[matrix->pairs.count + id];
}

static void add_figure(const kg_matrix *matrix, size_t at, const kg_figure *figure, kg_matrix_row *row) {
    bool exact = row->metric->varies == KG_VARIES_NEVER;
    row->values[at] = exact ? fmax(row->values[at], figure->mean) : row->values[at] + figure->mean;
    if (at < matrix->columns.history)
        return;
    int side = kg_side_of(matrix, at);
    row->calls[side] = 1;
    row->sums[side].calls += figure->count;
    if (!row->metric->repetitions || figure->mean <= 0)
        return;
    double freedom = fmin((double)figure->count - 1, MOST_FREEDOM);
    row->scatter.repetitions.squares += freedom * pow(figure->deviation / figure->mean, 2);
    row->scatter.repetitions.freedom += freedom;
}

void kg_add_figure_rows(kg_matrix *matrix) {
    figure_index index = {0};
    for (size_t at = matrix->runs.count; at-- > 0;) {
        const kg_run *run = &matrix->runs.items[at];
        const kg_catalog *catalog = &run->profile->catalog;
        uint32_t *metrics = KG_NEW(uint32_t, catalog->metrics.count);
        for (size_t id = 0; id < catalog->metrics.count; id++)
            metrics[id] = metric_id(&index, &catalog->metrics.items[id]);
        KG_EACH (figure, catalog->figures) {
            uint32_t pair = figure->kernel == KG_NO_ID ? KG_NO_ID : run->pair_of[figure->kernel];
            if (pair == KG_NO_ID && figure->kernel != KG_NO_ID)
                continue;
            kg_matrix_row *row = row_of(matrix, &index, at, pair, metrics[figure->metric]);
            if (row)
                add_figure(matrix, at, figure, row);
        }
        free(metrics);
    }
    kg_intern_free(&index.metric_keys);
    kg_intern_free(&index.row_keys);
    KG_FREE(index.metrics);
    kg_buf_free(&index.key);
}
