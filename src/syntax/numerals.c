#include "syntax/numerals.h"

#include "base/number.h"

enum { MOST_GROUPS = 12, MOST_DIGITS = 64, LARGEST_EXPONENT = 400 };

/* Runs of digits, and the mark before each but the first. */
typedef struct {
    kg_str digits[MOST_GROUPS];
    char marks[MOST_GROUPS];
    size_t count;
} digit_groups;

static kg_str take_digits(kg_str *text) {
    size_t len = 0;
    while (len < text->len && kg_is_digit(text->data[len]))
        len++;
    kg_str digits = {text->data, len};
    *text = (kg_str){text->data + len, text->len - len};
    return digits;
}

/* Every kind of space, and the Swiss apostrophe, give ' '. */
static char take_mark(kg_str *text) {
    static const char *const marks[] = {".", ",", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    for (size_t i = 0; text->len > 1 && i < KG_COUNT(marks); i++) {
        kg_str rest = *text;
        if (kg_str_take_prefix(&rest, marks[i]) && rest.len && kg_is_digit(rest.data[0])) {
            *text = rest;
            return marks[KG_MIN(i, 2)][0];
        }
    }
    return 0;
}

static bool take_groups(kg_str *text, digit_groups *groups) {
    size_t digit_count = 0;
    char mark = 0;
    groups->count = 0;
    do {
        if (groups->count == MOST_GROUPS)
            return false;
        groups->marks[groups->count] = mark;
        groups->digits[groups->count] = take_digits(text);
        digit_count += groups->digits[groups->count++].len;
    } while ((mark = take_mark(text)));
    return digit_count > 0 && digit_count <= MOST_DIGITS;
}

/* Whether the first `count` groups are a whole number in thousands; India groups the upper ones in twos. */
static bool are_thousands(const digit_groups *groups, size_t count) {
    kg_str first = groups->digits[0];
    if (count == 1)
        return true;
    if (first.len < 1 || first.len > 3 || first.data[0] == '0' || groups->digits[count - 1].len != 3)
        return false;
    for (size_t i = 1; i < count; i++)
        if (groups->marks[i] != groups->marks[1] || groups->digits[i].len < 2 || groups->digits[i].len > 3)
            return false;
    return true;
}

static void append(kg_numeral *numeral, kg_str text) {
    memcpy(numeral->text + numeral->len, text.data, text.len);
    numeral->len += text.len;
}

static bool take_exponent(kg_str *text, kg_numeral *numeral) {
    if (text->len < 2 || kg_lower(text->data[0]) != 'e')
        return true;
    kg_str rest = kg_str_slice(*text, 1, text->len);
    bool negative = !kg_str_take_prefix(&rest, "+") && kg_str_take_prefix(&rest, "-");
    kg_str digits = take_digits(&rest);
    uint64_t exponent = 0;
    if (digits.len > 4 || !kg_parse_unsigned(digits, &exponent) || exponent > LARGEST_EXPONENT)
        return !digits.len;
    append(numeral, kg_str_between(text->data, rest.data));
    numeral->resolution += negative ? -(int)exponent : (int)exponent;
    numeral->has_exponent = true;
    *text = rest;
    return true;
}

bool kg_read_numeral(kg_str text, kg_numeral *numeral) {
    digit_groups groups;
    *numeral = (kg_numeral){0};
    if (!kg_str_take_prefix(&text, "+") && kg_str_take_prefix(&text, "-"))
        append(numeral, KG_STR("-"));
    if (!text.len || !take_groups(&text, &groups))
        return false;
    size_t last = groups.count - 1;
    char mark = groups.marks[last];
    bool may_be_whole = are_thousands(&groups, groups.count);
    bool may_have_fraction =
        last && mark != ' ' && are_thousands(&groups, last) && (last == 1 || mark != groups.marks[1]);
    if (!may_be_whole && !may_have_fraction)
        return false;
    for (size_t i = 0; i <= last; i++) {
        if (i == last && may_have_fraction) {
            append(numeral, KG_STR("."));
            numeral->resolution = -(int)groups.digits[i].len;
        }
        append(numeral, groups.digits[i]);
    }
    if (!take_exponent(&text, numeral))
        return false;
    if (may_have_fraction && may_be_whole && !numeral->has_exponent)
        numeral->unsure_mark = mark;
    else if (may_have_fraction)
        numeral->decimal_mark = mark;
    else if (last && mark != ' ')
        numeral->decimal_mark = mark == '.' ? ',' : '.';
    numeral->suffix = text.len ? kg_str_trim(text) : text;
    return true;
}

void kg_numeral_ungroup(kg_numeral *numeral) {
    numeral->len--;
    memmove(numeral->text + numeral->len - 3, numeral->text + numeral->len - 2, 3);
    numeral->resolution = 0;
    numeral->unsure_mark = 0;
}
