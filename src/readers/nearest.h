/* The known format that a file in none is most like. */
#ifndef KG_READERS_NEAREST_H
#define KG_READERS_NEAREST_H

#include "base/buffer.h"

typedef struct {
    const char *title;
    const char *recipe; /* how such a file is made */
    const char *marks;  /* the keys, columns or phrases that it has, separated by `|` */
} kg_known_format;

/* NULL unless the opening has two marks of some format. Those that it lacks are listed in *lacking. */
const kg_known_format *kg_nearest_format(kg_str opening, kg_buf *lacking);

#endif
