/* Lines and words of perf's text. */
#ifndef KG_READERS_PERF_TEXT_H
#define KG_READERS_PERF_TEXT_H

#include "base/word_lists.h"
#include "readers/printout.h"
#include "readers/reader.h"
#include "syntax/lines.h"

typedef kg_status kg_line_taker(void *context, const kg_lines *line, kg_error *err);

/* Gives each line to `take`, without colour codes and trailing spaces. A last line that may be cut gets a
 * note. */
kg_status kg_each_perf_line(kg_source *in, kg_line_taker *take, void *context, kg_notes *notes,
                            kg_error *err);
/* Whether `fits` holds for one of the first lines, which it sees in the same way. */
bool kg_head_has_line(kg_str head, bool (*fits)(kg_str line));

bool kg_parse_hex(kg_str word, uint64_t *out);
/* Not negative, and with a point or a comma before its fraction, since perf follows the locale. */
bool kg_parse_perf_number(kg_str word, double *out);
/* What lies between the first `open` and the next `close`; empty when one is missing. */
kg_str kg_text_between(kg_str text, const char *open, const char *close);

#endif
