#include "readers/compiled/binary.h"

#include "base/quantity.h"

#define BUILD_AGAIN "build or copy the file again, and wait for that to finish"

static kg_place place_of(const kg_binary *file, const char *at) {
    uintptr_t offset = (uintptr_t)at - (uintptr_t)file->bytes.data;
    return at && offset < file->bytes.len ? KG_AT_OFFSET(offset) : KG_NOWHERE;
}

kg_status kg_fail_cut_short(const kg_binary *file, const char *at, const char *part, kg_error *err) {
    return kg_fail(err, KG_ERR_TRUNCATED, file->name, place_of(file, at), BUILD_AGAIN,
                   "it is cut short in the middle of %s", part);
}

kg_status kg_fail_damaged(const kg_binary *file, const char *at, const char *part, kg_error *err) {
    return kg_fail(err, KG_ERR_MALFORMED, file->name, place_of(file, at), BUILD_AGAIN, "%s is damaged", part);
}

kg_status kg_fail_too_large(const kg_binary *file, const char *at, const char *part, uint64_t most_bytes,
                            kg_error *err) {
    return kg_fail(err, KG_ERR_LIMIT, file->name, place_of(file, at),
                   "give the objects that it was linked from, or build it again", "%s passes the limit of %s",
                   part, kg_show_bytes((double)most_bytes).text);
}
