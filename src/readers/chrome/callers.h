/* Gives PyTorch's launches their module, their line of Python and their part of a training step. */
#ifndef KG_READERS_CHROME_CALLERS_H
#define KG_READERS_CHROME_CALLERS_H

#include "model/trace.h"
#include "readers/chrome/host_record.h"

/* Uses up the record's frames. */
void kg_tie_callers(kg_trace *trace, kg_host_record *record);

#endif
