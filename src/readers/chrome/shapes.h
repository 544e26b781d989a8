/* Launch shapes, as each producer spells them. */
#ifndef KG_READERS_CHROME_SHAPES_H
#define KG_READERS_CHROME_SHAPES_H

#include "model/catalog.h"
#include "readers/chrome/events.h"

kg_shape kg_shape_in_args(const kg_record *event);
/* XLA's kernel_details and memcpy_details. Either may be empty. */
kg_shape kg_shape_in_details(kg_str of_kernel, kg_str of_copy);
/* Intel's tools append `[SIMD32 {4; 1; 1} {256; 1; 1}]` or a byte count to the name. */
kg_shape kg_shape_in_name(kg_str name, bool grid_in_work_items);

#endif
