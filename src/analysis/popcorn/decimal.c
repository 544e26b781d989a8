#include "analysis/popcorn/decimal.h"

#include "base/number.h"

#define TEN_TO_THE_14 ((__int128)100000000000000)
#define TOO_MANY_DIGITS (TEN_TO_THE_14 * TEN_TO_THE_14)
/* Leaves room to multiply by ten, and then to add. */
#define ROOMY (TOO_MANY_DIGITS * 100000000)
#define MOST_EXPONENT 250

static bool is_within(__int128 digits, __int128 bound) {
    return digits < bound && digits > -bound;
}

/* Halves go to the even digit. */
static kg_decimal rounded(kg_decimal number) {
    if (is_within(number.digits, TOO_MANY_DIGITS))
        return number;
    __int128 sign = number.digits < 0 ? -1 : 1, size = number.digits * sign, scale = 1;
    for (; size / scale >= TOO_MANY_DIGITS; scale *= 10)
        number.exponent++;
    __int128 kept = size / scale, twice_the_rest = size % scale * 2;
    number.digits = sign * (kept + (twice_the_rest > scale || (twice_the_rest == scale && kept % 2)));
    return number;
}

static bool parse_exponent(kg_str text, int64_t *exponent) {
    uint64_t size = 0;
    bool negative = kg_str_take_prefix(&text, "-");
    if (!negative)
        kg_str_take_prefix(&text, "+");
    if (!kg_parse_unsigned(text, &size) || size > INT32_MAX)
        return false;
    *exponent += negative ? -(int64_t)size : (int64_t)size;
    return true;
}

bool kg_parse_decimal(kg_str text, kg_decimal *out) {
    bool negative = text.len && text.data[0] == '-', in_fraction = false, has_digits = false;
    __int128 digits = 0;
    int64_t exponent = 0;
    size_t at = negative;
    for (; at < text.len; at++) {
        char c = text.data[at];
        if (c == '.' && !in_fraction) {
            in_fraction = true;
            continue;
        }
        if (!kg_is_digit(c))
            break;
        has_digits = true;
        exponent += (digits >= ROOMY) - in_fraction;
        if (digits < ROOMY)
            digits = digits * 10 + (c - '0');
    }
    if (at < text.len &&
        (kg_lower(text.data[at]) != 'e' || !parse_exponent(kg_str_slice(text, at + 1, text.len), &exponent)))
        return false;
    if (!has_digits || exponent > MOST_EXPONENT || exponent < -MOST_EXPONENT)
        return false;
    *out = rounded((kg_decimal){negative ? -digits : digits, (int)exponent});
    return true;
}

kg_decimal kg_decimal_sum(kg_decimal a, kg_decimal b) {
    kg_decimal coarse = a.exponent > b.exponent ? a : b, fine = a.exponent > b.exponent ? b : a;
    for (; coarse.exponent > fine.exponent && is_within(coarse.digits, ROOMY); coarse.exponent--)
        coarse.digits *= 10;
    for (; fine.exponent < coarse.exponent; fine.exponent++)
        fine.digits /= 10;
    return rounded((kg_decimal){coarse.digits + fine.digits, coarse.exponent});
}

kg_decimal kg_decimal_difference(kg_decimal a, kg_decimal b) {
    return kg_decimal_sum(a, (kg_decimal){-b.digits, b.exponent});
}

int kg_decimal_compare(kg_decimal a, kg_decimal b) {
    __int128 difference = kg_decimal_difference(a, b).digits;
    return KG_ORDER(difference, 0);
}

void kg_add_decimal(kg_buf *out, kg_decimal number) {
    char room[40], *first = room + sizeof room;
    __int128 size = number.digits < 0 ? -number.digits : number.digits;
    do
        *--first = (char)('0' + (int)(size % 10));
    while ((size /= 10));
    kg_str digits = kg_str_between(first, room + sizeof room);
    int magnitude = (int)digits.len + number.exponent;
    bool scientific = number.exponent > 0 || magnitude <= -6;
    size_t whole = scientific ? 1 : (size_t)KG_MAX(magnitude, 0);
    kg_buf_repeat(out, '-', number.digits < 0);
    kg_buf_add(out, whole ? kg_str_slice(digits, 0, whole) : KG_STR("0"));
    kg_buf_repeat(out, '.', whole < digits.len);
    kg_buf_repeat(out, '0', whole ? 0 : (size_t)-magnitude);
    kg_buf_add(out, kg_str_slice(digits, whole, digits.len));
    if (scientific)
        kg_buf_printf(out, "E%+d", magnitude - 1);
}
