#include <math.h>
#include <stdio.h>
#include <xlsxwriter.h>

#include "io/folder.h"
#include "report/document.h"
#include "report/escape.h"

enum {
    SHEET_ROWS = LXW_ROW_MAX - 1,
    CELL_BYTES = 32000,
    MOST_CELL_LETTERS = 32767,
    MOST_COLUMN_WIDTH = 70,
    FILTER_BUTTON_WIDTH = 4
};

typedef struct {
    lxw_workbook *workbook;
    lxw_format *header, *whole, *fraction;
    kg_buf text;
    lxw_error failure;
} book;

static void keep_failure(book *b, lxw_error outcome) {
    if (!b->failure)
        b->failure = outcome;
}

/* A spreadsheet reads _x000D_ as one character, unless its first underscore is itself written that way. */
static void add_cell_text(kg_buf *out, kg_str text) {
    size_t done = 0;
    for (size_t at = 0; at + strlen("_x000D") < text.len; at++) {
        const char *code = text.data + at;
        if (code[0] != '_' || code[1] != 'x' || code[6] != '_' ||
            strspn(code + 2, "0123456789abcdefABCDEF") != 4)
            continue;
        kg_escape_plain(out, kg_str_slice(text, done, at));
        kg_buf_lit(out, "_x005F");
        done = at;
    }
    kg_escape_plain(out, kg_str_slice(text, done, text.len));
}

/* Escapes can make text longer than a cell holds. */
static void fill_cell_text(kg_buf *out, kg_str text) {
    size_t kept = CELL_BYTES;
    do {
        kg_buf_set_len(out, 0);
        add_cell_text(out, kg_str_slice(text, 0, kept));
        kept /= 2;
    } while (out->len > MOST_CELL_LETTERS);
}

/* Returns the width that the field wants. A string cell is never read as a formula. */
static size_t write_field(book *b, lxw_worksheet *sheet, lxw_row_t row, lxw_col_t column,
                          const kg_field *field) {
    if (!kg_field_is_number(field)) {
        fill_cell_text(&b->text, field->text);
        keep_failure(b, worksheet_write_string(sheet, row, column, b->text.data, NULL));
        return b->text.len;
    }
    if (isnan(field->number))
        return 0;
    bool whole = field->type != KG_FIELD_PERCENT && field->number == floor(field->number);
    keep_failure(b,
                 worksheet_write_number(sheet, row, column, field->number, whole ? b->whole : b->fraction));
    return (size_t)(log10(fabs(field->number) + 1) * 4 / 3) + 5;
}

static void write_sheet(book *b, const kg_table *table, const char *name, size_t first, size_t count) {
    lxw_worksheet *sheet = workbook_add_worksheet(b->workbook, name);
    if (!sheet)
        kg_out_of_memory();
    size_t *widths = KG_NEW(size_t, table->columns.count);
    lxw_col_t used = 0;
    KG_EACH (column, table->columns)
        if (column->key) {
            kg_buf_set_len(&b->text, 0);
            kg_column_key(&b->text, table, column);
            widths[used] = b->text.len + FILTER_BUTTON_WIDTH;
            keep_failure(b, worksheet_write_string(sheet, 0, used++, b->text.data, b->header));
        }
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0, column = 0; i < table->columns.count; i++)
            if (table->columns.items[i].key) {
                size_t width = write_field(b, sheet, (lxw_row_t)row + 1, (lxw_col_t)column,
                                           kg_table_at(table, first + row, i));
                widths[column] = KG_MAX(widths[column], width);
                column++;
            }
    for (lxw_col_t column = 0; column < used; column++)
        worksheet_set_column(sheet, column, column, (double)KG_MIN(widths[column], MOST_COLUMN_WIDTH), NULL);
    worksheet_freeze_panes(sheet, 1, 0);
    keep_failure(b, worksheet_autofilter(sheet, 0, 0, (lxw_row_t)count, (lxw_col_t)(used - 1)));
    free(widths);
}

/* A table that is too long for one sheet goes on in the next. */
static void write_table(book *b, const kg_table *table) {
    size_t rows = kg_table_rows(table);
    write_sheet(b, table, table->name, 0, KG_MIN(rows, SHEET_ROWS));
    for (size_t first = SHEET_ROWS; first < rows; first += SHEET_ROWS) {
        char name[48];
        snprintf(name, sizeof name, "%.20s %zu", table->name, first / SHEET_ROWS + 1);
        write_sheet(b, table, name, first, KG_MIN(rows - first, SHEET_ROWS));
    }
}

static lxw_format *add_format(lxw_workbook *workbook, const char *numbers) {
    lxw_format *format = workbook_add_format(workbook);
    if (!format)
        kg_out_of_memory();
    if (numbers)
        format_set_num_format(format, numbers);
    else
        format_set_bold(format);
    return format;
}

static lxw_error write_workbook(const kg_document *document, const char *path, const char *folder) {
    lxw_workbook_options options = {.constant_memory = LXW_TRUE, .tmpdir = (char *)folder};
    book b = {.workbook = workbook_new_opt(path, &options)};
    if (!b.workbook)
        kg_out_of_memory();
    /* A fixed date, so that equal results give equal files. */
    workbook_set_properties(b.workbook, &(lxw_doc_properties){.created = 946684800});
    b.header = add_format(b.workbook, NULL);
    b.whole = add_format(b.workbook, "#,##0");
    b.fraction = add_format(b.workbook, "#,##0.00");
    kg_buf_reserve(&b.text, 0);
    KG_EACH (block, document->blocks)
        if ((*block)->type == KG_BLOCK_TABLE)
            write_table(&b, &(*block)->table);
    keep_failure(&b, workbook_close(b.workbook));
    kg_buf_free(&b.text);
    return b.failure;
}

static bool read_back(const char *path, kg_buf *out) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    for (size_t got = BUFSIZ; got == BUFSIZ; kg_buf_set_len(out, out->len + got))
        got = fread(kg_buf_reserve(out, BUFSIZ), 1, BUFSIZ, file);
    bool whole = !ferror(file);
    fclose(file);
    return whole;
}

/* By way of a file, since libxlsxwriter before 1.1.5 cannot write to memory. */
kg_status kg_write_xlsx(const kg_document *document, kg_buf *out, kg_error *err) {
    kg_arena arena = {0};
    const char *folder = NULL;
    kg_status status = kg_make_temporary_folder(&arena, &folder, err);
    if (!status) {
        const char *path = kg_arena_printf(&arena, "%s/report.xlsx", folder);
        lxw_error failure = write_workbook(document, path, folder);
        if (failure || !read_back(path, out))
            status = kg_fail(err, KG_ERR_OUTPUT, folder, KG_NOWHERE, "free some space there, or set TMPDIR",
                             "cannot build the spreadsheet: %s",
                             failure ? lxw_strerror(failure) : "it could not be read back");
        kg_remove_folder(folder);
    }
    kg_arena_free(&arena);
    return status;
}
