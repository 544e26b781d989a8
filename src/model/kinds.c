/* What a name says about the kind of work. */
#include "model/catalog.h"

const char *kg_kind_name(kg_kind kind) {
    static const char *const names[] = {"kernel", "graph", "copy", "api", "host"};
    return names[kind];
}

kg_direction kg_copy_direction(kg_str name) {
    static const struct {
        const char *mark;
        kg_direction direction;
    } marks[] = {
        {"memset", KG_COPY_FILL},          {"fill", KG_COPY_FILL},
        {"htod", KG_COPY_TO_DEVICE},       {"htoa", KG_COPY_TO_DEVICE},
        {"h2d", KG_COPY_TO_DEVICE},        {"m2d", KG_COPY_TO_DEVICE},
        {"hosttodev", KG_COPY_TO_DEVICE},  {"writebuffer", KG_COPY_TO_DEVICE},
        {"dtoh", KG_COPY_TO_HOST},         {"atoh", KG_COPY_TO_HOST},
        {"d2h", KG_COPY_TO_HOST},          {"d2m", KG_COPY_TO_HOST},
        {"devicetohost", KG_COPY_TO_HOST}, {"readbuffer", KG_COPY_TO_HOST},
        {"dtod", KG_COPY_ON_DEVICE},       {"d2d", KG_COPY_ON_DEVICE},
        {"ptop", KG_COPY_ON_DEVICE},       {"devicetodev", KG_COPY_ON_DEVICE},
        {"peertopeer", KG_COPY_ON_DEVICE},
    };
    char squeezed[96];
    size_t len = 0;
    for (size_t i = 0; i < name.len && len < sizeof squeezed; i++)
        if (!strchr(" -_", name.data[i]))
            squeezed[len++] = kg_lower(name.data[i]);
    for (size_t i = 0; i < KG_COUNT(marks); i++)
        if (kg_str_has((kg_str){squeezed, len}, marks[i].mark))
            return marks[i].direction;
    return KG_COPY_OTHER;
}
