/* A format is one file, NAME_reader.c, that defines kg_reader_NAME; the build lists it in the table.
 * A reader gets plain bytes and fills a trace. It never prints, and never cleans a name. */
#ifndef KG_READERS_READER_H
#define KG_READERS_READER_H

#include "io/source.h"
#include "model/trace.h"

/* The best score wins, and a tie is an error. */
typedef enum { KG_NO, KG_MAYBE, KG_LIKELY, KG_SURE } kg_score;

/* Zero means the default everywhere. */
typedef struct {
    kg_str category;      /* the Chrome-JSON spans of this category are the kernels */
    bool want_host;       /* also host operators, in a trace that has device kernels */
    bool totals_only;     /* the caller shows totals alone, so a reader may skip counters, ranges and ties */
    bool skip_api_calls;  /* and shows no API calls, so a reader may skip those too */
    bool keep_api_calls;  /* each with its start; see kg_trace.api_calls */
    bool allow_truncated; /* keep what precedes the cut, with a note and origin.truncated */
    size_t listing_count; /* the machine code of this many of the hottest sampled functions */
} kg_read_options;

#define KG_AMD "AMD"
#define KG_INTEL "Intel"
#define KG_NVIDIA "NVIDIA"

/* What other layers have to know of a format. Here and below, a list is separated by `|`, and zero means no
 * or none. */
typedef struct {
    const char *names;  /* the origins' formats that this describes */
    const char *vendor; /* whose GPUs the profiler records, unless it serves several */
    /* Each process has a file, on a clock that the machine shares. Its id starts the file's name, or follows
     * `process_prefix`, or ends the name. A launcher script gets a file too, with no kernels. */
    bool per_process;
    const char *process_prefix;
    bool process_ends_name;
    bool side_table;      /* API calls, copies, ranges, counters or devices; never timed kernels */
    bool native;          /* the profiler's own store, of which its other formats are exports */
    bool trims_overlaps;  /* it shortens kernels that overlap */
    bool lists_no_ops;    /* what launched nothing has a row too, with a time of 0 */
    bool printed;         /* a harness's second-best output, which may be kept beside its JSON */
    bool splits_off_host; /* its host time comes in a file of its own, beside that of the device */
} kg_input_format;

/* A folder whose files belong together in a profiler's own way. */
typedef struct {
    bool (*fits)(const kg_strs *files);
    void (*leave_out)(kg_strs *files, kg_strs *folders); /* takes out those that add nothing */
    bool one_run;                                        /* whatever the files' names and times */
    bool process_ends_names;  /* files that end in the same number are one process's */
    const char *main_files;   /* the start of the name of the view to prefer */
    const char *first_joined; /* the file whose counters win over those of the same name */
} kg_folder_layout;

/* Lists of globs for the files that a profiler leaves beside its trace. */
typedef struct {
    const char *companions; /* they hold no times */
    const char *raw_data;   /* the trace is its export */
    const char *twins;      /* the same trace again */
    const char *skipped;    /* never opened; folders too */
} kg_side_file_names;

typedef struct {
    const char *id; /* the origin's format, unless `read` sets a closer one */
    kg_score (*sniff)(kg_str head);
    /* A trace with no kernels is not an error here, since it may join others in a folder. A device's model
     * is given as the file spells it; see model/device_model.h for one that the profiler cuts short. */
    kg_status (*read)(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err);
    bool decisive; /* it is asked first, and its KG_SURE spares the others a search for their header */

    /* The descriptor, which readers/descriptors.h consults. */
    const kg_input_format *formats; /* ends with a zeroed one */
    const char *extensions;         /* that other files have too, such as ".csv|.txt" */
    const char *own_extensions;     /* a file of such a name that no reader knows is a damaged trace */
    bool needs_exporter;            /* reading runs the vendor's program */
    const char *table_words;        /* in file names, they tell the tables of one recording apart */
    kg_side_file_names side_files;
    const kg_folder_layout *folder;
} kg_reader;

/* NULL-terminated. */
extern const kg_reader *const kg_readers[];

/* Sets *reader to NULL when no reader knows the content. Fails on a tie. */
kg_status kg_choose_reader(const kg_source *in, const kg_reader **reader, kg_error *err);
/* Runs the reader, then applies the limits and `allow_truncated`. */
kg_status kg_read_with(const kg_reader *reader, kg_source *in, const kg_read_options *options, kg_trace *to,
                       kg_error *err);

#endif
