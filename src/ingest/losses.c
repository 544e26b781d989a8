/* How much of each kind of loss a run may have. Of several ranks, the worst counts. What only a comparison
 * can show, such as a candidate that is the start of its baseline, is left to
 * analysis/check/missing_work.c. */
#include "ingest/losses.h"

#include <stdio.h>

#include "base/quantity.h"

#define OR_ALLOW ", or put 'allow: [truncated]' in the policy"
#define ANY_SHARE 2

static const struct {
    const char *code;
    const char *words; /* with %s for what is lost, and then for out of how many */
    double tolerated;  /* the share that profilers lose in ordinary use */
    const char *fix;
} kinds[KG_LOSS_KINDS] = {
    [KG_LOST_KERNELS] = {"missing-kernels", "%s of its %s launch calls have no kernel", 0.001,
                         "record again, let the device finish before the profiler stops, and look in the "
                         "profiler's log for full buffers"},
    [KG_LOST_GRAPHS] =
        {"missing-kernels", "%s of its %s graph launches have no kernels", 0.001,
         "record again with a profiler that traces graphs (nsys: --cuda-graph-trace=node), and "
         "let the device finish before it stops"},
    [KG_LOST_DEVICE] =
        {"silent-device", "a GPU was profiled and recorded nothing", 0,
         "look in the profiler's log for CUPTI, roctracer or permission errors, and record again"},
    [KG_LOST_TIMES] = {"untimed-records", "%s of a kernel's %s launches have no times", 0.01,
                       "record again with larger buffers or fewer steps"},
    [KG_LOST_RECORDS] =
        {"lost-events", "the profiler says that it lost records", 0,
         "record again with larger buffers or fewer steps, and let the program exit normally"},
    [KG_LOST_ROWS] = {"missing-rows", "its percentages lack %s of %s, so rows were cut off or taken out", 0,
                      "use the whole table, as the profiler wrote it"},
    [KG_LOST_WEIGHTS] = {"impossible-weight", "%s of its %s samples have a weight that cannot be true", 0,
                         "record again; a fixed period (perf record -c) or cpu-clock avoids such weights"},
    [KG_LOST_DEVICE_TIMES] =
        {"launch-times-only",
         "%s of its %s operators ran on a GPU, and their times are only those of the launches", 0,
         "record with GPU profiling on (ONNX Runtime: --enable_cuda_profiling)"},
    [KG_LOST_PLACE] = {"unread-work", "%s of its %s records may be work, and could not be read as that", 0,
                       "use the file as the profiler wrote it; in a Chrome trace, name the kernels' category "
                       "with --category"},
    [KG_LOST_AT_EDGES] = {"missing-kernels",
                          "%s of its %s launch calls, at its very start or end, have no kernel", ANY_SHARE},
    /* More could hide a slowdown of the total's default limit. */
    [KG_LOST_SAMPLES] = {"lost-samples", "perf lost %s of its %s samples", 0.03,
                         "record with a lower -F or a larger -m"},
    [KG_LOST_BESIDE_VIEW] = {"missing-kernels", "it lacks %s of the %s launches that a file beside it has",
                             0.01, "copy the profiler's whole folder again, with one run in it"},
    [KG_LOST_NUMBERS] = {"skipped-dispatches", "%s of its %s dispatch numbers are skipped", ANY_SHARE,
                         "record every run whole, or each with the same filter"},
    [KG_LOST_TABLES] = {"several-tables",
                        "%s of its %s rows of kernels are in further tables that differ from the first", 0,
                        "give each run a file of its own"},
    [KG_LOST_DURATIONS] = {"impossible-duration",
                           "%s of a kernel's %s launches have a duration that cannot be true", 0.25,
                           "record again, with a newer driver or profiler if it recurs"},
    [KG_LOST_STEPS] = {"empty-steps", "%s of its %s steps took their time, and show no launch or kernel", 0,
                       "record fewer steps, and look in the profiler's log for full buffers"},
};

typedef struct {
    char text[256];
} sentence;

static sentence words_for(kg_loss_kind kind, kg_loss loss) {
    sentence words;
    snprintf(words.text, sizeof words.text, kinds[kind].words, kg_show_count(loss.lost).text,
             kg_show_count(loss.of).text);
    return words;
}

void kg_note_losses(const kg_ledger *ledger, kg_str path, kg_notes *notes) {
    for (kg_loss_kind kind = 0; kind < KG_LOSS_KINDS; kind++)
        if (ledger->losses[kind].lost)
            kg_notes_add(notes, kinds[kind].code, "%s: %s", path.data,
                         words_for(kind, ledger->losses[kind]).text);
}

static kg_status refuse(const kg_profile *run, kg_loss_kind kind, const char *more, kg_error *err) {
    char fix[sizeof err->fix];
    snprintf(fix, sizeof fix, "%s" OR_ALLOW, kinds[kind].fix);
    return kg_fail(err, KG_ERR_TRUNCATED, run->origin.path.data, KG_NOWHERE, fix,
                   "work is missing, and could hide a regression: %s%s",
                   words_for(kind, run->ledger.losses[kind]).text, more);
}

kg_status kg_check_losses(const kg_profile *run, kg_error *err) {
    if (run->origin.truncated)
        return kg_fail(
            err, KG_ERR_TRUNCATED, run->origin.path.data, KG_NOWHERE, "record it again" OR_ALLOW,
            "it was made from a recording that is cut off, and lost work would pass as a speed-up");
    for (kg_loss_kind kind = 0; kind < KG_LOSS_KINDS; kind++)
        if (kg_lost_share(run->ledger.losses[kind]) > kinds[kind].tolerated)
            return refuse(run, kind, "", err);
    return KG_OK;
}

kg_status kg_check_same_gaps(const kg_profile *first, const kg_profile *other, kg_error *err) {
    kg_loss ours = first->ledger.losses[KG_LOST_NUMBERS], theirs = other->ledger.losses[KG_LOST_NUMBERS];
    if (!ours.of || !theirs.of || (ours.lost && theirs.lost) ||
        kg_lost_share(ours) + kg_lost_share(theirs) <= kinds[KG_LOST_KERNELS].tolerated)
        return KG_OK;
    return refuse(ours.lost ? first : other, KG_LOST_NUMBERS, ", and another run skips none", err);
}
