/* SGLang writes a file for each rank and stage, and may write all of them once more as a merged trace. */
#ifndef KG_INGEST_FOLDERS_STAGES_H
#define KG_INGEST_FOLDERS_STAGES_H

#include "ingest/folders/part.h"

/* vLLM's server also traces its front end, which never uses the device. */
bool kg_is_front_end(kg_str path);
/* Drops each merged trace that lies beside the files it was made from, and the trace of vLLM's front end
 * beside those of its workers. */
void kg_drop_server_extras(kg_parts *parts);
/* Joins the stages of each process into one part. The n-th file of each stage belongs to the n-th run. */
void kg_join_stages(kg_parts *parts);
/* Fails when one rank has a stage's file and another lacks it. */
kg_status kg_check_same_stages(const kg_profile *a, const kg_profile *b, kg_error *err);

#endif
