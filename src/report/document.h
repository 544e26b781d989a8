/* What a report says, before a format lays it out. None of its text is escaped. */
#ifndef KG_REPORT_DOCUMENT_H
#define KG_REPORT_DOCUMENT_H

#include "base/join.h"
#include "model/notes.h"
#include "report/table.h"

typedef enum {
    KG_BLOCK_HEADLINE,
    KG_BLOCK_SECTION, /* a title; the section runs to the next one */
    KG_BLOCK_FOLD,    /* a section that starts closed, where the format can do that */
    KG_BLOCK_TEXT,
    KG_BLOCK_CODE, /* a name in full */
    KG_BLOCK_LIST,
    KG_BLOCK_YAML, /* `text`, unless empty, and then the items are its lines; all are printable ASCII */
    KG_BLOCK_TABLE,
} kg_block_type;

typedef struct {
    kg_block_type type;
    kg_tone tone;
    const char *label; /* a word or two that stand out before the text; or NULL */
    kg_str text;
    kg_strs items;
    kg_table table;
} kg_block;

/* Zeroed means empty. */
typedef struct {
    KG_VEC(kg_block *) blocks;
    kg_arena arena;
} kg_document;

/* The block stays where it is when more are added. */
kg_block *kg_add_block(kg_document *document, kg_block_type type, const char *format, ...) KG_PRINTF(3, 4);
kg_block *kg_add_list(kg_document *document);
void kg_add_item(kg_document *document, kg_block *list, const char *format, ...) KG_PRINTF(3, 4);
kg_table *kg_add_table(kg_document *document, const char *name, kg_field_type unit, const kg_column *columns);
/* A section that lists them, if there are any. */
void kg_add_warnings(kg_document *document, const kg_notes *warnings);
void kg_document_free(kg_document *document);

/* The code of a user's own remark among a result's warnings. */
#define KG_USER_NOTE "note"
bool kg_is_user_note(const kg_note *note);

/* "1 kernel", "1,200 kernels". */
const char *kg_counted(kg_arena *arena, uint64_t count, const char *noun);
const char *kg_capitalised(kg_arena *arena, const char *text);

typedef struct {
    size_t width;
    bool colour;
} kg_terminal_style;

/* Leaves room below GitHub's 65,536 for a comment's hidden marker. */
#define KG_MARKDOWN_BYTES 64000

void kg_write_terminal(const kg_document *document, kg_terminal_style style, kg_buf *out);
/* At most `budget` bytes. It says what it left out. */
void kg_write_markdown(const kg_document *document, size_t budget, kg_buf *out);
/* The first table. */
void kg_write_csv(const kg_document *document, kg_buf *out);
/* A sheet for each table. */
kg_status kg_write_xlsx(const kg_document *document, kg_buf *out, kg_error *err);

#endif
