/* Numbers as people read them. Each result is a value, so `kg_show_time(ns).text` needs no buffer. */
#ifndef KG_BASE_QUANTITY_H
#define KG_BASE_QUANTITY_H

#include <stdint.h>

typedef struct {
    char text[48];
} kg_shown;

kg_shown kg_show_time(double ns);       /* 1.25 ms */
kg_shown kg_show_bytes(double bytes);   /* 48 KiB */
kg_shown kg_show_count(uint64_t count); /* 12,345 */
kg_shown kg_show_amount(double value);  /* 1.25 M */

#endif
