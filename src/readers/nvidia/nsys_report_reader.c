/* .nsys-rep, and the .qdrep of versions before 2021.4. */
#include "readers/nvidia/export.h"

static kg_score sniff(kg_str head) {
    return kg_str_starts(head, "NVIDIA Tegra Profiler Report") ? KG_SURE : KG_NO;
}

static kg_status read_report(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    kg_exporter exporter = {"Nsight Systems",
                            kg_str_ends(kg_str_of(kg_source_name(in)), ".qdrep") ? ".qdrep" : ".nsys-rep",
                            ".sqlite",
                            {"nsys", "export", "--type=sqlite", "--quiet=true"},
                            "--output"};
    return kg_read_exported(&exporter, in, options, to, err);
}

const kg_reader kg_reader_nsys_report = {
    "nsys-report",         sniff, read_report, .extensions = ".qdstrm", .own_extensions = ".nsys-rep|.qdrep",
    .needs_exporter = true};
