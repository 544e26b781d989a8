/* Exact decimals that add and print as popcorn's do: 1.50 + 2.250 is 3.750, to 28 significant digits. */
#ifndef KG_ANALYSIS_POPCORN_DECIMAL_H
#define KG_ANALYSIS_POPCORN_DECIMAL_H

#include "base/buffer.h"

typedef struct {
    __int128 digits;
    int exponent;
} kg_decimal;

/* A JSON number whose exponent is within 250 of zero. */
bool kg_parse_decimal(kg_str text, kg_decimal *out);
kg_decimal kg_decimal_sum(kg_decimal a, kg_decimal b);
kg_decimal kg_decimal_difference(kg_decimal a, kg_decimal b);
int kg_decimal_compare(kg_decimal a, kg_decimal b);
void kg_add_decimal(kg_buf *out, kg_decimal number);

#endif
