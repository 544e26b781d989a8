/* Small JSON documents, held whole by json-c. */
#ifndef KG_READERS_DOCUMENT_H
#define KG_READERS_DOCUMENT_H

#include <json-c/json.h>

#include "readers/reader.h"

#define KG_MAX_DOCUMENT_BYTES (32u << 20)
#define KG_MAX_DOCUMENT_VALUES 2000000

/* The text from the first line that opens an object, or a list of objects. */
kg_str kg_first_document(kg_str text);
bool kg_has_key(kg_str head, const char *key);
/* Whether the head shows a JSON object with a list of benchmarks. */
bool kg_has_benchmarks(kg_str head);
/* What follows the opening, in which `k` stands for any key with its colon: "[{", "{k{". Else empty. */
kg_str kg_after_opening(kg_str document, const char *opening);

/* Calls `read` for each document in the source. Lines that the program printed around them are skipped. */
kg_status kg_read_documents(kg_source *in, kg_status (*read)(void *context, json_object *root), void *context,
                            kg_error *err);
kg_status kg_read_deep_documents(kg_source *in, int nesting,
                                 kg_status (*read)(void *context, json_object *root), void *context,
                                 kg_error *err);

/* Each of these takes NULL, and a value of any type. */
json_object *kg_member(json_object *object, const char *key);
size_t kg_item_count(json_object *array);
kg_str kg_member_text(json_object *object, const char *key);
/* A string, or a number or truth value as the file spells it. */
kg_str kg_spelling_of(json_object *value);
/* A finite number, also when it is written as a string. */
bool kg_number_in(json_object *value, double *out);
/* The same, or NAN. */
double kg_member_number(json_object *object, const char *key);
/* 0 unless it is a count of 32 bits. */
uint64_t kg_member_count(json_object *object, const char *key);
struct lh_entry *kg_first_member(json_object *object);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a declarator */
#define KG_EACH_MEMBER(entry, object) \
    for (struct lh_entry *entry = kg_first_member(object); entry; entry = lh_entry_next(entry))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline kg_str kg_key_of(struct lh_entry *entry) {
    return kg_str_of(lh_entry_k(entry));
}

static inline json_object *kg_value_of(struct lh_entry *entry) {
    return lh_entry_v(entry);
}

#endif
