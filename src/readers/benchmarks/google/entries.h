/* Google Benchmark's entries, as its JSON, CSV and console output all have them. */
#ifndef KG_READERS_BENCHMARKS_GOOGLE_ENTRIES_H
#define KG_READERS_BENCHMARKS_GOOGLE_ENTRIES_H

#include "readers/benchmarks/suite/suite.h"

/* Its text has to last until the entries are settled. */
typedef struct {
    kg_str name;
    kg_str statistic;      /* of an aggregate, such as "mean" */
    bool classified;       /* the file says whether it is an aggregate; else its name's ending does */
    uint64_t identity;     /* tells benchmarks of one name apart; 0 where only their aggregates do */
    uint64_t repetitions;  /* that an aggregate sums up */
    double time, cpu_time; /* of one iteration in nanoseconds, or NAN */
    bool is_absent;
    kg_absence absence;
    kg_str reason;
    size_t first_counter, end_counter;
} kg_google_entry;

typedef struct {
    kg_str name;
    double value;
} kg_google_counter;

typedef struct {
    kg_suite suite;
    KG_VEC(kg_google_entry) entries;
    KG_VEC(kg_google_counter) counters;
    kg_buf processor;
} kg_google_file;

kg_google_file kg_google_open(kg_trace *to, kg_error *err);
/* Adds a rate or a user counter to the last entry. */
void kg_google_count(kg_google_file *file, kg_str name, double value);
/* Moves the entries so far, which are one run's, to the suite. */
kg_status kg_google_settle(kg_google_file *file);
/* Settles and frees it, as kg_suite_close does. */
kg_status kg_google_close(kg_google_file *file, kg_status status);

/* It names no model, and its clock rate is that of the moment. So its cores and caches stand for it. */
void kg_google_cores(kg_google_file *file, uint64_t count);
void kg_google_cache(kg_google_file *file, uint64_t level, kg_str type, uint64_t kibibytes);
/* Takes the same from a line that precedes the console's table, or the CSV. */
void kg_google_context_line(kg_google_file *file, kg_str line);

#endif
