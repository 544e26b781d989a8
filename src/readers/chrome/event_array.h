/* Scans the array of events. Private to events.c. */
#ifndef KG_READERS_CHROME_EVENT_ARRAY_H
#define KG_READERS_CHROME_EVENT_ARRAY_H

#include "readers/chrome/events.h"

/* The window starts inside the array, and is left at its `]`, or after its last event. */
kg_status kg_scan_event_array(kg_window *window, const kg_event_sink *sink, kg_record_stop *stop,
                              kg_error *err);

#endif
