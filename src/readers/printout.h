/* What a tool prints for people: read line by line, and word by word. */
#ifndef KG_READERS_PRINTOUT_H
#define KG_READERS_PRINTOUT_H

#include "readers/reader.h"

typedef struct {
    kg_str text; /* without colour codes */
    kg_place at;
    bool unended; /* the file stops inside it */
} kg_printed_line;

kg_status kg_read_printout(kg_source *in, kg_status (*take)(void *context, const kg_printed_line *line),
                           void *context, kg_error *err);
/* Whether any line of a head passes the test. Every such line has `mark`, in some letter case. */
bool kg_has_line(kg_str head, const char *mark, bool (*test)(kg_str line));
kg_status kg_printout_cut_off(const kg_trace *to, kg_place at, kg_error *err);

/* Takes the next run of anything but spaces off the front. Empty at the end. */
kg_str kg_take_word(kg_str *rest);
/* These take a word off one end, and trim what remains. */
kg_str kg_take_first_word(kg_str *text);
kg_str kg_take_last_word(kg_str *text);

typedef enum { KG_MARKS_THOUSANDS, KG_MARKS_FRACTION } kg_lone_mark;
/* In any locale's spelling, where `mark` says what the one in 1,234 or 1.234 is. NAN when the text does not
 * start with a number. What follows it goes to *suffix; when that is NULL, nothing may follow. */
double kg_printed_number(kg_str text, kg_lone_mark mark, kg_str *suffix);

#endif
