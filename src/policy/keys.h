/* Every policy key, declared once. The table drives parsing, defaults and range checks, and a test derives
 * config/policy.schema.json and the tables of docs/policy.md from it. */
#ifndef KG_POLICY_KEYS_H
#define KG_POLICY_KEYS_H

#include "policy/policy.h"

/* The comment is the field that the key fills. */
typedef enum {
    KG_KEY_VERSION,      /* none */
    KG_KEY_PERCENT,      /* double; `off` is NAN */
    KG_KEY_RULE_LIMIT,   /* double; `off` is INFINITY */
    KG_KEY_FLOOR,        /* kg_limits */
    KG_KEY_TIME,         /* double */
    KG_KEY_FIGURE,       /* double; nanoseconds, or the metric's own unit */
    KG_KEY_SUM,          /* kg_sum */
    KG_KEY_BYTES,        /* double */
    KG_KEY_NUMBER,       /* double, whole */
    KG_KEY_ROWS,         /* size_t */
    KG_KEY_RANK,         /* kg_scope */
    KG_KEY_WARMUP,       /* int */
    KG_KEY_FLAG,         /* bool */
    KG_KEY_SWITCH,       /* kg_switch */
    KG_KEY_NOISE,        /* bool */
    KG_KEY_INCONCLUSIVE, /* bool */
    KG_KEY_BETTER,       /* kg_better */
    KG_KEY_ALLOW,        /* kg_settings */
    KG_KEY_DATE,         /* int */
    KG_KEY_TEXT,         /* kg_str */
    KG_KEY_GLOB,         /* kg_pattern */
    KG_KEY_REGEX,        /* kg_pattern */
    KG_KEY_PATHS,        /* kg_strs */
    KG_KEY_MAP,          /* what its section describes */
    KG_KEY_LIST,         /* the struct that holds the list */
} kg_key_type;

enum {
    KG_KEY_MAY_BE_OFF = 1,
    KG_KEY_REQUIRED = 2,
    KG_KEY_IS_EFFECT = 4,  /* an entry needs at least one such key */
    KG_KEY_OR_INSTEAD = 8, /* it may stand in place of the required key before it */
    KG_KEY_WITH_NEXT = 16, /* an entry has both it and the next key, or neither */
    KG_KEY_NOTES_USE = 32, /* a bool follows its double, and says that the policy has the key */
};

typedef struct kg_section kg_section;

typedef struct {
    const char *name;
    kg_key_type type;
    size_t offset;
    const char *help;
    unsigned flags;
    const char *preset;
    double most; /* of a percentage or a whole number */
    const kg_section *section;
} kg_policy_key;

struct kg_section {
    const char *title;         /* as in "a rule" */
    const kg_policy_key *keys; /* ends with a zeroed row */
    bool has_settings; /* it also takes the keys of kg_settings_section, for the field at `settings_offset` */
    size_t settings_offset;
    void *(*add_entry)(void *owner); /* of a list: appends an entry with no key set */
    size_t line_offset;              /* of the field that keeps an entry's line; 0: none */
};

extern const kg_section kg_policy_section, kg_settings_section, kg_rule_section;

#endif
