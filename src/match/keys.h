/* A cleaned name with the parts masked that move between builds. */
#ifndef KG_MATCH_KEYS_H
#define KG_MATCH_KEYS_H

#include "base/buffer.h"

/* Each level masks what the one before does, and more. */
typedef enum {
    KG_MASK_SPELLING,   /* how a demangler writes literals, lambdas and spaces */
    KG_MASK_BUILD,      /* versions, hashes, clones */
    KG_MASK_NUMBERING,  /* counters, ordinals, lines */
    KG_MASK_PARAMETERS, /* the parameter list */
    KG_MASK_TUNING      /* numbers among the template arguments */
} kg_mask_level;

typedef enum {
    KG_PART_COUNTER,
    KG_PART_OPERATOR_ORDER,
    KG_PART_ORDINAL,
    KG_PART_LINE,
    KG_PART_CLONE,
    KG_PART_HASH,
    KG_PART_VERSION,
    KG_PART_FILE,
    KG_PART_HELPER_TYPE,
    KG_PART_LAUNCHER,
    KG_PART_COUNT
} kg_name_part;

/* Zeroed means empty. It can be used for one name after another. */
typedef struct {
    kg_buf text;
    uint64_t masked[KG_PART_COUNT]; /* a hash of what each part held; 0: the name has none */
    kg_str version;                 /* the first ABI namespace, borrowed from the name */
    bool numbered;                  /* siblings are told apart by a number that can shift */
} kg_key;

kg_str kg_make_key(kg_key *key, kg_str clean, kg_mask_level level);

/* What the variants that a library or an autotuner chooses from have in common. Empty when the name shows
 * no tuning. */
kg_str kg_make_family_key(kg_key *key, kg_str clean);
#define KG_CONVOLUTIONS "convolution"

#endif
