/* .ncu-rep. Its raw page has every metric, and base units keep all of a time's digits. */
#include "readers/nvidia/export.h"

static kg_score sniff(kg_str head) {
    return kg_str_equal(kg_str_slice(head, 0, 4), KG_STR("NVR\0")) ? KG_SURE : KG_NO;
}

static kg_status read_report(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    static const kg_exporter exporter = {
        "Nsight Compute",
        ".ncu-rep",
        ".csv",
        {"ncu", "--csv", "--page", "raw", "--print-units", "base", "--import"}};
    return kg_read_exported(&exporter, in, options, to, err);
}

const kg_reader kg_reader_ncu_report = {"ncu-report", sniff, read_report, .own_extensions = ".ncu-rep",
                                        .needs_exporter = true};
