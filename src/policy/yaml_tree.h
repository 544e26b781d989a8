/* One YAML document as a tree, within stated limits. */
#ifndef KG_POLICY_YAML_TREE_H
#define KG_POLICY_YAML_TREE_H

#include "base/arena.h"
#include "base/error.h"

#define KG_MAX_POLICY_BYTES (1u << 20)
#define KG_MAX_POLICY_NESTING 16
/* Keys and values, with each alias counted as what it stands for. */
#define KG_MAX_POLICY_VALUES 200000

typedef enum { KG_YAML_NULL, KG_YAML_TEXT, KG_YAML_LIST, KG_YAML_MAP } kg_yaml_type;

typedef struct kg_yaml {
    kg_yaml_type type;
    kg_str text;           /* NUL-terminated */
    struct kg_yaml *items; /* a map's keys and values take turns; `<<` is already merged */
    size_t count;
    bool in_brackets; /* a list that is written as [a, b] */
    size_t weight;    /* this value and all below it */
    kg_place at;
} kg_yaml;

/* A file without a document gives KG_YAML_NULL. */
kg_status kg_yaml_parse(const char *name, kg_str text, kg_arena *arena, kg_yaml *root, kg_error *err);

#endif
