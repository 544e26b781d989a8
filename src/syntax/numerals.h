/* Numbers as locales and spreadsheets spell them: 1,234.5 and 1.234,5 and 1 234,5. */
#ifndef KG_SYNTAX_NUMERALS_H
#define KG_SYNTAX_NUMERALS_H

#include "base/str.h"

typedef struct {
    char text[96]; /* without thousands marks and with a point, as base/number.h takes it */
    size_t len;
    char decimal_mark; /* '.' or ',' when the spelling proves which is in use; else 0 */
    char unsure_mark;  /* that of 1,234 or 1.234, which can be read both ways; `text` has it as a point */
    int resolution;    /* the power of ten of the last digit */
    bool has_exponent;
    kg_str suffix; /* what follows the number, such as a unit; borrowed */
} kg_numeral;

/* False unless the text starts with a well-formed number. */
bool kg_read_numeral(kg_str text, kg_numeral *numeral);
/* Takes the unsure mark for a thousands mark. */
void kg_numeral_ungroup(kg_numeral *numeral);

static inline kg_str kg_numeral_text(const kg_numeral *numeral) {
    return (kg_str){numeral->text, numeral->len};
}

#endif
