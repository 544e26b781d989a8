/* Numbers in events, by a short path for the usual spelling. They may load past the text's end. */
#ifndef KG_READERS_CHROME_STAMPS_H
#define KG_READERS_CHROME_STAMPS_H

#include "base/limits.h"
#include "base/number.h"
#include "syntax/json_records.h"
#include "syntax/simd.h"

/* The value of `count` digits, from 1 to 8. Sets *other when a byte is no digit. */
static inline uint64_t kg_word_digits(const char *digits, size_t count, uint64_t *other) {
    uint64_t word = (kg_load_word(digits) ^ KG_EVERY_BYTE('0')) << (64 - 8 * count);
    *other |= ((word + KG_EVERY_BYTE(127 - 9)) | word) & ~KG_LOW_BITS;
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    return (word * 10000 + (word >> 32)) & UINT32_MAX;
}

/* The same for up to 16 digits. */
static inline uint64_t kg_short_digits(kg_str text, uint64_t *other) {
    if (text.len - 1 < 8)
        return kg_word_digits(text.data, text.len, other);
    if (text.len - 1 < 16)
        return kg_word_digits(text.data, text.len - 8, other) * 100000000 +
               kg_word_digits(text.data + text.len - 8, 8, other);
    *other = 1;
    return 0;
}

/* 0 for what is not a whole number. */
static inline uint64_t kg_event_number(kg_str text) {
    uint64_t other = 0, value = kg_short_digits(text, &other);
    return !other || kg_parse_unsigned(text, &value) ? value : 0;
}

/* Microseconds as text, to nanoseconds. */
KG_KERNEL bool kg_event_time(kg_str text, int64_t *ns) {
    uint64_t other = 0, fraction = 0;
    kg_str whole = text;
    if (text.len > 4 && text.data[text.len - 4] == '.') {
        whole.len -= 4;
        fraction = kg_word_digits(text.data + text.len - 3, 3, &other);
    }
    uint64_t value = kg_short_digits(whole, &other) * 1000 + fraction;
    if (other)
        return kg_parse_scaled(text, 3, ns) && *ns >= -KG_MAX_TIME_NS && *ns <= KG_MAX_TIME_NS;
    *ns = (int64_t)KG_MIN(value, (uint64_t)INT64_MAX);
    return value <= KG_MAX_TIME_NS;
}

/* kg_str_equal without a call, for an id. */
static inline bool kg_value_is(kg_str value, kg_str known) {
    if (value.len != known.len)
        return false;
    for (size_t at = 0; at < known.len; at++)
        if (value.data[at] != known.data[at])
            return false;
    return true;
}

static inline uint64_t kg_number_in(const kg_record *event, unsigned field) {
    return kg_record_has(event, field) ? kg_event_number(event->values[field]) : 0;
}

KG_KERNEL bool kg_time_in(const kg_record *event, unsigned field, int64_t *ns) {
    return kg_record_has(event, field) && kg_event_time(event->values[field], ns);
}

#endif
