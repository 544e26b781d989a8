/* Checks on what a reader made of a binary or JSON recording. */
#ifndef KG_TESTS_RECORDINGS_H
#define KG_TESTS_RECORDINGS_H

#include "readers/reader.h"

/* Fails the test unless the bytes are read. `options` may be NULL. */
kg_trace *recording_from(kg_str bytes, const kg_read_options *options);
void assert_recording_refused(kg_str bytes, kg_status code, const char *cause);
/* The first launch of this name, after `skip` others of it. */
const kg_launch *launch_named(const kg_trace *trace, const char *name, size_t skip);
/* Such as "2000+500 on 0/7 grid 4,2,1 block 64,2,1 registers 40 shared 1536 scratch 16 issued 1500". */
void assert_launch_is(const kg_trace *trace, const char *name, size_t skip, const char *expected);
void assert_only_span(const kg_trace *trace, const kg_spans *spans, const char *name, int64_t start,
                      int64_t end);
void assert_noted(const kg_trace *trace, const char *code, const char *part);
const kg_device *used_device(const kg_trace *trace);
/* Replaces the one place where `from` stands. */
void replace_once(kg_buf *text, const char *from, const char *to);

#endif
