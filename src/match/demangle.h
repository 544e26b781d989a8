#ifndef KG_MATCH_DEMANGLE_H
#define KG_MATCH_DEMANGLE_H

#include "base/buffer.h"

/* Adds the C++ name. Returns false, having added nothing, when the name is not mangled or would expand
 * past KG_MAX_NAME_BYTES. */
bool kg_demangle(kg_str mangled, kg_buf *out);

#endif
