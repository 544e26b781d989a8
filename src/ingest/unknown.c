#include "ingest/unknown.h"

#include <stdio.h>

#include "readers/nearest.h"

#define FORMATS "docs/formats.md lists the formats and the commands that record them"
#define UNPACK "unpack it, and give the trace or the folder; only gzip and zstd are read as they are"
#define KERNEL_SUMMARY "export the kernels instead: nsys stats --report cuda_gpu_trace --format csv REPORT"
#define FETCH_RAW "if it was downloaded, fetch the raw file: this may be a login or error page"
#define USE_TRACE "give the trace, or a snapshot of it: kerngate snapshot TRACE --output FILE"
#define OWN_TABLE                                                                                            \
    "a table of your own needs the columns name and duration_ns (or _us, _ms, _s), or else benchmark and a " \
    "metric such as time_us; "
#define COLUMN_BYTES_SHOWN 160
#define OPENING_BYTES 4096

typedef enum { AT_START, AT_TAR_MAGIC, IN_OPENING, NAME_END } position;

typedef struct {
    position where;
    kg_str mark;
    const char *also; /* a second mark, anywhere in the opening */
    const char *looks_like, *fix;
    bool lost_trace;
} signature;

#define MARK(literal) \
    { literal, sizeof(literal) - 1 }

static const signature signatures[] = {
    {AT_START, MARK("version https://git-lfs"), NULL, "a Git LFS pointer, not the file itself",
     "run git lfs pull, or check out with LFS turned on", true},
    {AT_START, MARK("/annex/objects/"), NULL, "a git-annex pointer, not the file itself", "run git annex get",
     true},
    {AT_START, MARK("PK\3\4"), "[Content_Types].xml", "a spreadsheet or another Office file",
     "give the CSV that the profiler wrote"},
    {AT_START, MARK("PK\3\4"), NULL, "a zip archive", UNPACK},
    {AT_TAR_MAGIC, MARK("ustar"), NULL, "a tar archive", UNPACK},
    {AT_START, MARK("\3757zXZ"), NULL, "an xz archive", UNPACK},
    {AT_START, MARK("BZh"), "1AY&SY", "a bzip2 archive", UNPACK},
    {AT_START, MARK("7z\274\257"), NULL, "a 7-Zip archive", UNPACK},
    {AT_START, MARK("\4\"M\30"), NULL, "an LZ4 archive", UNPACK},
    {AT_START, MARK("\177ELF"), NULL, "a program or library (ELF)",
     "run the program under a profiler, and give what that writes; " FORMATS},
    {AT_START, MARK("%PDF"), NULL, "a PDF document", FORMATS},
    {AT_START, MARK("\211PNG"), NULL, "a PNG image", FORMATS},
    {AT_START, MARK("\377\330\377"), NULL, "a JPEG image", FORMATS},
    {AT_START, MARK("PAR1"), NULL, "a Parquet table",
     "export SQLite instead: nsys export --type=sqlite REPORT"},
    {AT_START, MARK("\211HDF"), NULL, "an HDF5 file",
     "export SQLite instead: nsys export --type=sqlite REPORT"},
    {NAME_END, MARK(".qdstrm"), NULL, "an Nsight Systems capture that was not imported",
     "run QdstrmImporter on it, then nsys export --type=sqlite"},
    {NAME_END, MARK(".otf2"), NULL, "an OTF2 trace", "record with rocprofv3 --output-format rocpd, or csv"},
    {NAME_END, MARK(".pickle"), NULL, "a Python pickle",
     "for PyTorch, write the trace with export_chrome_trace()"},
    {IN_OPENING, MARK("templated_functions"), NULL, "a TAU profile",
     "record with the vendor's profiler; " FORMATS},
    {IN_OPENING, MARK("<!DOCTYPE html"), NULL, "an HTML page", FETCH_RAW},
    {IN_OPENING, MARK("<!doctype html"), NULL, "an HTML page", FETCH_RAW},
    {IN_OPENING, MARK("<html"), NULL, "an HTML page", FETCH_RAW},
    {IN_OPENING, MARK("<svg"), NULL, "an SVG picture",
     "for a flame graph, give the folded stacks that it was drawn from"},
    {AT_START, MARK("<?xml"), NULL, "an XML document", FORMATS},
    {IN_OPENING, MARK("Self CPU %"), NULL, "the table that PyTorch's key_averages() prints",
     "write the trace with export_chrome_trace()"},
    {IN_OPENING, MARK("Num Calls"), NULL, "an nsys summary of API or system calls", KERNEL_SUMMARY},
    {IN_OPENING, MARK("Instances"), "Range", "an nsys summary of NVTX ranges", KERNEL_SUMMARY},
    {IN_OPENING, MARK("Total Time"), "Operation", "an nsys summary of copies", KERNEL_SUMMARY},
    {IN_OPENING, MARK("==PROF=="), NULL, "Nsight Compute's output without its tables of metrics",
     "export it: ncu --import REPORT --csv --page raw"},
    {IN_OPENING, MARK("No kernels were profiled"), NULL, "the log of a profiler that saw no kernels",
     "check that the program ran its kernels while the profiler traced them", true},
    {IN_OPENING, MARK("\"schema\""), "\"verdict\"", "one of kerngate's own reports", USE_TRACE},
    {IN_OPENING, MARK("\"schema\""), "\"kernels\"", "one of kerngate's own reports", USE_TRACE},
    {IN_OPENING, MARK("\"callFrame\""), NULL, "a JavaScript CPU profile", FORMATS},
    {IN_OPENING, MARK("speedscope.app"), NULL, "a speedscope profile",
     "give the recording that it was made from"},
};

static bool matches(const signature *sign, kg_str path, kg_str opening) {
    enum { TAR_MAGIC_OFFSET = 257 };
    size_t from = sign->where == AT_TAR_MAGIC ? TAR_MAGIC_OFFSET : 0;
    if (sign->also && !kg_str_has(opening, sign->also))
        return false;
    if (sign->where == NAME_END)
        return kg_str_ends(path, sign->mark.data);
    if (sign->where == IN_OPENING)
        return kg_str_has(opening, sign->mark.data);
    return kg_str_equal(kg_str_slice(opening, from, from + sign->mark.len), sign->mark);
}

static size_t count_bytes(kg_str text, char least, char most) {
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += text.data[i] >= least && text.data[i] <= most;
    return count;
}

static void explain_text(const char *path, kg_str text, kg_error *err) {
    kg_str rest = text, line = kg_str_trim(kg_str_split(&rest, '\n')), second = kg_str_split(&rest, '\n');
    kg_str shown = kg_str_slice(line, 0, COLUMN_BYTES_SHOWN);
    const char *more = line.len > shown.len ? "..." : "";
    if (text.data[0] == '{' || text.data[0] == '[') {
        kg_error_set(err, KG_ERR_UNKNOWN_FORMAT, path, KG_NOWHERE,
                     "a Chrome trace has \"traceEvents\" or is an array of events; " FORMATS,
                     "it looks like JSON, but not like a trace or a benchmark's results");
        return;
    }
    for (const char *mark = ",;\t"; *mark; mark++)
        if (count_bytes(line, *mark, *mark) && (!second.len || count_bytes(second, *mark, *mark))) {
            kg_error_set(err, KG_ERR_UNKNOWN_FORMAT, path, KG_AT_LINE(1), OWN_TABLE FORMATS,
                         "it looks like a CSV table, but no known one has the columns %.*s%s", KG_FMT(shown),
                         more);
            return;
        }
    kg_error_set(err, KG_ERR_UNKNOWN_FORMAT, path, KG_NOWHERE, FORMATS,
                 "it is text in no known format, and begins: %.*s%s", KG_FMT(shown), more);
}

static void name_nearest(kg_str opening, kg_error *err) {
    kg_buf lacking = {0};
    const kg_known_format *nearest = kg_nearest_format(opening, &lacking);
    if (nearest) {
        size_t used = strlen(err->cause);
        snprintf(err->cause + used, sizeof err->cause - used, "; the nearest known format is %s%s%.*s",
                 nearest->title, lacking.len ? ", which also has " : "", KG_FMT(kg_buf_str(&lacking)));
        kg_error general = *err;
        snprintf(err->fix, sizeof err->fix, "for that format: %.120s. Otherwise, %.350s", nearest->recipe,
                 general.fix);
    }
    kg_buf_free(&lacking);
}

bool kg_explain_unknown(const char *path, kg_str head, kg_error *err) {
    kg_str opening = kg_str_slice(head, 0, OPENING_BYTES), text = kg_str_trim(head);
    if (!text.len) {
        kg_error_set(err, KG_ERR_TRUNCATED, path, KG_NOWHERE,
                     "check that the profiler finished, and that the disk had room", "it is empty");
        return false;
    }
    for (size_t i = 0; i < KG_COUNT(signatures); i++)
        if (matches(&signatures[i], kg_str_of(path), opening)) {
            kg_error_set(err, KG_ERR_UNKNOWN_FORMAT, path, KG_NOWHERE, signatures[i].fix, "it looks like %s",
                         signatures[i].looks_like);
            return signatures[i].lost_trace;
        }
    size_t zeros = count_bytes(opening, 0, 0);
    if (zeros == opening.len)
        kg_error_set(err, KG_ERR_MALFORMED, path, KG_NOWHERE,
                     "record it again; a crash or a full disk leaves such files",
                     "it begins with nothing but zero bytes");
    else if (zeros || count_bytes(opening, 1, 6))
        kg_error_set(err, KG_ERR_UNKNOWN_FORMAT, path, KG_NOWHERE, FORMATS,
                     "it is binary data in no known format");
    else {
        explain_text(path, text, err);
        name_nearest(kg_str_slice(text, 0, OPENING_BYTES), err);
    }
    return false;
}
