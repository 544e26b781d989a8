/* How a policy file spells its list of waivers, so that a report can offer lines that fit into it. */
#ifndef KG_MODEL_WAIVER_LIST_H
#define KG_MODEL_WAIVER_LIST_H

typedef enum {
    KG_WAIVERS_ABSENT,
    KG_WAIVERS_AS_LINES, /* also a key with nothing under it */
    KG_WAIVERS_EMPTY,    /* `waivers: []`, or a null that is spelled out */
    KG_WAIVERS_IN_BRACKETS
} kg_waiver_spelling;

typedef struct {
    kg_waiver_spelling spelling;
    int indent; /* of an entry's dash */
} kg_waiver_list;

#endif
