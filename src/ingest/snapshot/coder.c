#include "ingest/snapshot/coder.h"

#include <math.h>

enum { MORE = 0x80, BITS = 7 };

#define LARGEST_EXACT 0x1p53

static uint64_t read_number(kg_coder *coder) {
    uint64_t value = 0;
    for (unsigned shift = 0; !coder->failed && coder->unread.len && shift < 64; shift += BITS) {
        unsigned char byte = (unsigned char)*coder->unread.data++;
        coder->unread.len--;
        value |= (uint64_t)(byte & (MORE - 1)) << shift;
        if (byte < MORE)
            return value;
    }
    coder->failed = true;
    return 0;
}

uint64_t kg_code_number(kg_coder *coder, uint64_t value, uint64_t most) {
    if (coder->out) {
        uint64_t rest = value;
        for (; rest >= MORE; rest >>= BITS)
            kg_buf_char(coder->out, (char)(rest | MORE));
        kg_buf_char(coder->out, (char)rest);
    } else {
        value = read_number(coder);
    }
    kg_coder_require(coder, value <= most);
    return value <= most ? value : 0;
}

int64_t kg_code_change(kg_coder *coder, int64_t value, int64_t previous, int64_t most) {
    uint64_t change = (uint64_t)value - (uint64_t)previous;
    uint64_t zigzag = kg_code_number(coder, change >> 63 ? ~(change << 1) : change << 1, UINT64_MAX);
    uint64_t result = (uint64_t)previous + (zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1);
    kg_coder_require(coder, result <= (uint64_t)most);
    return result <= (uint64_t)most ? (int64_t)result : 0;
}

/* Most are whole nanoseconds: those are 1 + the number. Any other is 0 and then its bits. */
double kg_code_real(kg_coder *coder, double value, double most) {
    bool whole = !signbit(value) && value < LARGEST_EXACT && value == floor(value);
    uint64_t tag = kg_code_number(coder, whole ? (uint64_t)value + 1 : 0, (uint64_t)LARGEST_EXACT), bits = 0;
    if (tag) {
        value = (double)(tag - 1);
    } else {
        memcpy(&bits, &value, sizeof bits);
        bits = kg_code_number(coder, bits, UINT64_MAX);
        memcpy(&value, &bits, sizeof bits);
    }
    kg_coder_require(coder, fabs(value) <= most);
    return fabs(value) <= most ? value : 0;
}

size_t kg_code_count(kg_coder *coder, size_t count, size_t most) {
    count = kg_code_number(coder, count, most);
    kg_coder_require(coder, coder->out || count <= coder->unread.len);
    return coder->failed ? 0 : count;
}

kg_str kg_code_text(kg_coder *coder, kg_str text) {
    size_t len = kg_code_count(coder, text.len, SIZE_MAX);
    if (coder->out) {
        kg_buf_add(coder->out, text);
        return text;
    }
    text = (kg_str){coder->unread.data, len};
    coder->unread = kg_str_slice(coder->unread, len, SIZE_MAX);
    return text;
}
