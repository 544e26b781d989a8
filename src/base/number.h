/* Strict, locale-free number parsing. Each function takes the whole text or returns false. */
#ifndef KG_BASE_NUMBER_H
#define KG_BASE_NUMBER_H

#include "base/str.h"

/* Decimal digits only. */
bool kg_parse_unsigned(kg_str text, uint64_t *out);
/* A decimal with optional sign, fraction and exponent, times 10^shift, rounded to the nearest integer.
 * It never passes through a double: shift 3 turns epoch microseconds into exact nanoseconds. */
bool kg_parse_scaled(kg_str text, int shift, int64_t *out);
/* The same syntax; the result is finite. */
bool kg_parse_double(kg_str text, double *out);
/* The shift that turns a unit (ns, us, µs, ms, s, nsec, usecond, seconds...) into nanoseconds. */
bool kg_parse_time_unit(kg_str unit, int *shift);
/* A number and its unit, such as "1.5ms" or "20 us". */
bool kg_parse_duration(kg_str text, int64_t *ns);

#endif
