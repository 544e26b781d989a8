/* One escaper for each context that text from a trace or a policy can land in. All of them write valid UTF-8,
 * turn tabs and line breaks into spaces, and show other control and direction characters as U+FFFD. */
#ifndef KG_REPORT_ESCAPE_H
#define KG_REPORT_ESCAPE_H

#include "base/buffer.h"

/* A control or direction character. */
bool kg_is_invisible(uint32_t c);

/* Only what all of them do: for a spreadsheet's cell, or for text that a library goes on to quote. */
void kg_escape_plain(kg_buf *out, kg_str text);
/* Also defuses what a CI runner would read as a command in its log. */
void kg_escape_terminal(kg_buf *out, kg_str text);
/* How much of its start that leaves as it is, wherever on a line it stands. */
size_t kg_terminal_plain_length(kg_str text);
/* For element content and for quoted attributes, in XML, SVG and HTML. */
void kg_escape_xml(kg_buf *out, kg_str text);
#define kg_escape_html kg_escape_xml
/* A whole field, quoted where it must be. A leading apostrophe keeps a formula from running. */
void kg_escape_csv(kg_buf *out, kg_str text);
/* The message, or the value of a property, of a GitHub workflow command. */
void kg_escape_workflow(kg_buf *out, kg_str text, bool is_property);
/* A name, as a whole code span. Only there do mentions, references and emoji codes stay text. */
void kg_escape_markdown_code(kg_buf *out, kg_str text, bool in_table);
/* A sentence. Each word that could be markup becomes a code span. */
void kg_escape_markdown(kg_buf *out, kg_str text, bool in_table);

#endif
