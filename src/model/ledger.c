#include "model/ledger.h"

static uint64_t sum(uint64_t a, uint64_t b) {
    return b > UINT64_MAX - a ? UINT64_MAX : a + b;
}

void kg_ledger_record(kg_ledger *ledger, kg_loss_kind kind, uint64_t lost, uint64_t of) {
    kg_loss *loss = &ledger->losses[kind];
    *loss = (kg_loss){sum(loss->lost, lost), sum(loss->of, of)};
}

void kg_ledger_add(kg_ledger *ledger, const kg_ledger *more) {
    for (kg_loss_kind kind = 0; kind < KG_LOSS_KINDS; kind++)
        kg_ledger_record(ledger, kind, more->losses[kind].lost, more->losses[kind].of);
}

void kg_ledger_keep_worst(kg_ledger *ledger, const kg_ledger *other) {
    for (kg_loss_kind kind = 0; kind < KG_LOSS_KINDS; kind++)
        if (kg_lost_share(other->losses[kind]) > kg_lost_share(ledger->losses[kind]) ||
            (!ledger->losses[kind].lost && !ledger->losses[kind].of))
            ledger->losses[kind] = other->losses[kind];
}

double kg_lost_share(kg_loss loss) {
    return !loss.lost ? 0 : loss.lost >= loss.of ? 1 : (double)loss.lost / (double)loss.of;
}
