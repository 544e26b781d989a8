#include "io/whole_file.h"

#include "io/source.h"

kg_status kg_read_file(const char *path, size_t most_bytes, kg_buf *out, kg_error *err) {
    kg_source *in;
    KG_TRY(kg_source_open(path, NULL, &in, err));
    kg_status status = kg_source_read_all(in, most_bytes, out, err);
    kg_source_close(in);
    return status;
}
