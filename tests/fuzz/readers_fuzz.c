/* Every reader, through the sniffer. The input's length picks the threads, chunk size and options. */
#include "support/reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    test_reading how = {
        .source = {.threads = size % 7 ? 1 : 2, .chunk_bytes = size % 3 ? 0 : 13},
        .read = {.totals_only = size % 5 == 0, .allow_truncated = size % 2, .listing_count = 2},
        .isa = size % 11 ? KG_ISA_BEST : KG_ISA_SCALAR};
    kg_trace *trace = NULL;
    kg_error err;
    kg_buf described = {0};
    if (test_read_bytes((kg_str){(const char *)data, size}, &how, &trace, &err) == KG_OK)
        test_describe_trace(trace, &described); /* follows every id */
    kg_buf_free(&described);
    kg_trace_free(trace);
    return 0;
}
