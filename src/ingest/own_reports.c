#include "ingest/own_reports.h"

#include "base/word_lists.h"

enum { OPENING_BYTES = 1024 };

bool kg_is_own_report(kg_str head) {
    kg_str opening = kg_str_slice(head, 0, OPENING_BYTES), rest = opening, title = kg_str_split(&rest, '\n');
    if (kg_str_starts(title, "### "))
        return kg_has_one_of(
            title, " PASS:| FAIL:| INCONCLUSIVE:| ERROR:| FOUND:| kerngate:| Hotspots:| Difference:|"
                   " Assembly:| Compiled:| nothing moved by | too few to tell a step| step in |"
                   " steps in | of creep in ");
    if (kg_str_starts(title, "<"))
        return kg_has_one_of(opening, "<testsuites name=\"kerngate\"|<title>kerngate");
    return kg_starts_with_one_of(
        opening, "{\n  \"schema\": 1,\n|# TYPE kerngate|Hotspots: |Assembly: |"
                 "workload,name,kind,match,|verdict,code,|rank,name,calls,|"
                 "run,step,steps_pooled,|name,kind,baseline_per_|name,kind,metric,|input,function,|"
                 "name,raw_name,arch,|workload,name,metric,unit,");
}
