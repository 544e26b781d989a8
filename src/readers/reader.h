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
    bool allow_truncated; /* keep what precedes the cut, with a note and origin.truncated */
    size_t listing_count; /* the machine code of this many of the hottest sampled functions */
} kg_read_options;

typedef struct {
    const char *id; /* the origin's format, unless `read` sets a closer one */
    kg_score (*sniff)(kg_str head);
    /* A trace with no kernels is not an error here, since it may join others in a folder. */
    kg_status (*read)(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err);
    bool decisive; /* it is asked first, and its KG_SURE spares the others a search for their header */
} kg_reader;

/* NULL-terminated. */
extern const kg_reader *const kg_readers[];

/* Sets *reader to NULL when no reader knows the content. Fails on a tie. */
kg_status kg_choose_reader(const kg_source *in, const kg_reader **reader, kg_error *err);
/* Runs the reader, then applies the limits and `allow_truncated`. */
kg_status kg_read_with(const kg_reader *reader, kg_source *in, const kg_read_options *options, kg_trace *to,
                       kg_error *err);

#endif
