#include "report/check/parts.h"

kg_row_list kg_culprits(const kg_workload *workload) {
    kg_row_list rows = {0};
    if (workload->verdict == KG_PASS)
        return rows;
    KG_EACH (row, workload->rows)
        if (row->verdict == workload->verdict)
            KG_PUSH(rows, row);
    if (rows.count || workload->total.verdict != workload->verdict)
        return rows;
    KG_EACH (row, workload->rows)
        if (row->in_total && row->verdict != KG_WAIVED && kg_got_worse(row))
            KG_PUSH(rows, row);
    KG_SORT(rows, kg_largest_change_first);
    return rows;
}
