#include "report/table.h"

#include <math.h>

kg_field_type kg_type_of_metric(const kg_metric *metric) {
    if (metric->relative)
        return KG_FIELD_MILLIONTHS;
    if (kg_str_is(metric->unit, "bytes"))
        return KG_FIELD_BYTES;
    return kg_is_time(metric) ? KG_FIELD_TIME : KG_FIELD_AMOUNT;
}

kg_field_type kg_unit_of(const kg_origin *origin) {
    return kg_type_of_metric(&origin->metric);
}

void kg_table_add_columns(kg_table *table, const kg_column *columns) {
    for (; columns->title || columns->key; columns++)
        KG_PUSH(table->columns, *columns);
}

size_t kg_table_rows(const kg_table *table) {
    return table->columns.count ? table->fields.count / table->columns.count : 0;
}

const kg_field *kg_table_at(const kg_table *table, size_t row, size_t column) {
    return &table->fields.items[row * table->columns.count + column];
}

void kg_table_free(kg_table *table) {
    KG_FREE(table->columns);
    KG_FREE(table->fields);
    KG_FREE(table->details);
    KG_FREE(table->namesakes);
}

void kg_put_text(kg_table *table, const char *text) {
    KG_PUSH(table->fields, (kg_field){.type = KG_FIELD_TEXT, .text = kg_str_of(text)});
}

void kg_put_name(kg_table *table, kg_str name) {
    KG_PUSH(table->fields, (kg_field){.type = KG_FIELD_NAME, .text = name});
}

void kg_put_code(kg_table *table, kg_str text) {
    KG_PUSH(table->fields, (kg_field){.type = KG_FIELD_CODE, .text = text});
}

void kg_put_number(kg_table *table, kg_field_type type, double number) {
    KG_PUSH(table->fields,
            (kg_field){.type = (unsigned char)type, .number = isfinite(number) ? number : NAN});
}

void kg_put_quantity(kg_table *table, const kg_metric *metric, double value) {
    kg_put_number(table, kg_type_of_metric(metric), value);
    KG_LAST(table->fields).unit = metric->of_suite ? metric->unit.data : NULL;
}

void kg_put_count(kg_table *table, uint64_t count) {
    kg_put_number(table, KG_FIELD_COUNT, (double)count);
}

void kg_put_change(kg_table *table, kg_field_type type, double change) {
    kg_put_number(table, type, change);
    KG_LAST(table->fields).is_change = true;
}

void kg_set_tone(kg_table *table, kg_tone tone) {
    KG_LAST(table->fields).tone = (unsigned char)tone;
}

bool kg_field_is_number(const kg_field *field) {
    return field->type >= KG_FIELD_COUNT;
}

void kg_column_key(kg_buf *out, const kg_table *table, const kg_column *column) {
    kg_buf_printf(out, "%s%s", column->key, column->in_unit && table->unit == KG_FIELD_TIME ? "_ns" : "");
}

void kg_add_plain_number(kg_buf *out, double number) {
    if (number == floor(number)) {
        kg_buf_printf(out, "%.0f", number + 0.0);
        return;
    }
    if (fabs(number) < 5e-7) {
        kg_buf_char(out, '0');
        return;
    }
    kg_buf_printf(out, "%.6f", number);
    size_t len = out->len;
    while (out->data[len - 1] == '0')
        len--;
    kg_buf_set_len(out, len - (out->data[len - 1] == '.'));
}
