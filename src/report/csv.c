#include <math.h>

#include "report/document.h"
#include "report/escape.h"

static void write_table(const kg_table *table, kg_buf *out) {
    KG_EACH (column, table->columns)
        if (column->key) {
            kg_column_key(out, table, column);
            kg_buf_char(out, ',');
        }
    out->data[out->len - 1] = '\n';
    for (size_t row = 0; row < kg_table_rows(table); row++) {
        for (size_t column = 0; column < table->columns.count; column++) {
            const kg_field *field = kg_table_at(table, row, column);
            if (!table->columns.items[column].key)
                continue;
            if (!kg_field_is_number(field))
                kg_escape_csv(out, field->text);
            else if (!isnan(field->number))
                kg_add_plain_number(out, field->number);
            kg_buf_char(out, ',');
        }
        out->data[out->len - 1] = '\n';
    }
}

void kg_write_csv(const kg_document *document, kg_buf *out) {
    KG_EACH (block, document->blocks)
        if ((*block)->type == KG_BLOCK_TABLE) {
            write_table(&(*block)->table, out);
            return;
        }
}
