#include "cli/rounds.h"

#include <unistd.h>

#include "cli/console.h"
#include "cli/user_commands.h"
#include "ingest/repeats.h"
#include "io/folder.h"
#include "io/output.h"

static const char *const side_names[KG_SIDES] = {"baseline", "candidate"};

static kg_status make_root(kg_rounds *rounds, kg_error *err) {
    kg_arena *arena = &rounds->judge->arena;
    const char *folder = rounds->plan->keep;
    for (int side = 0; side < KG_SIDES && folder; side++) {
        const char *taken = kg_arena_printf(arena, "%s/%s", folder, side_names[side]);
        if (access(taken, F_OK) == 0)
            return kg_fail(err, KG_ERR_OUTPUT, taken, KG_NOWHERE, "remove it, or give --keep another folder",
                           "it is there already, and its recordings would mix with the new ones");
    }
    rounds->folder = folder;
    return folder ? kg_make_folder(folder, err) : kg_make_temporary_folder(arena, &rounds->folder, err);
}

kg_status kg_rounds_begin(kg_rounds *rounds, kg_error *err) {
    kg_arena *arena = &rounds->judge->arena;
    const char *keep = rounds->plan->keep;
    for (int side = 0; side < KG_SIDES; side++) {
        kg_runs *runs = rounds->sides[side] = KG_ARENA_NEW(arena, kg_runs, 1);
        KG_PUSH(rounds->judge->runs, runs);
        /* Not the command itself, which may hold a secret, since reports get posted. */
        const char *label = rounds->plan->labels[side];
        if (!label)
            label = keep ? kg_arena_printf(arena, "%s/%s", keep, side_names[side])
                         : kg_arena_printf(arena, "--%s-command", side_names[side]);
        KG_PUSH(runs->paths, kg_str_of(label));
    }
    return make_root(rounds, err);
}

/* Most warnings come again in every round, with another path. */
static void keep_new_kinds_of_notes(kg_notes *all, const kg_notes *round) {
    size_t earlier = all->count;
    KG_EACH (note, *round) {
        bool known = false;
        for (size_t i = 0; i < earlier && !known; i++)
            known = strcmp(all->items[i].code, note->code) == 0;
        if (!known)
            kg_notes_add(all, note->code, "%s", note->message);
    }
}

/* At once, because the next command may rebuild the program whose symbols the recording needs. */
static kg_status read_recording(const kg_rounds *rounds, int side, kg_str path, kg_error *err) {
    kg_judge *judge = rounds->judge;
    kg_load_options options = kg_judge_load_options(judge, &judge->policy->settings);
    if (rounds->count) {
        options.keep_traces = false;
        options.read.listing_count = 0;
    }
    kg_runs read = {0}, *all = rounds->sides[side];
    kg_status status = kg_load_runs(&path, 1, &options, &read, err);
    KG_EACH (profile, read.profiles) {
        kg_notes_add_all(&read.notes, &(*profile)->notes);
        kg_notes_free(&(*profile)->notes);
        if (all->profiles.count && kg_same_figures(KG_LAST(all->profiles), *profile))
            kg_notes_add(&read.notes, "copied-runs",
                         "two rounds gave exactly the same times; check that the command records anew, and "
                         "does not copy an older file");
        if (rounds->plan->commits[side])
            (*profile)->origin.commit = kg_str_of(rounds->plan->commits[side]);
        KG_PUSH(all->profiles, *profile);
    }
    KG_EACH (trace, read.traces)
        KG_PUSH(all->traces, *trace);
    read.profiles.count = read.traces.count = 0;
    keep_new_kinds_of_notes(&all->notes, &read.notes);
    kg_runs_free(&read);
    all->reading =
        all->profiles.count == 1
            ? "one run"
            : kg_arena_printf(&judge->arena, "%zu repeat runs, taken in turns", all->profiles.count);
    if (status && !rounds->plan->keep)
        kg_error_set(err, status, err->file, err->at, err->fix, "%s (--keep DIR keeps the recordings)",
                     err->cause);
    return status;
}

static kg_status add_run(const kg_rounds *rounds, int side, kg_error *err) {
    const char *folder = kg_arena_printf(&rounds->judge->arena, "%s/%s/run%zu", rounds->folder,
                                         side_names[side], rounds->count + 1);
    kg_show_progress("round %zu: running the %s", rounds->count + 1, side_names[side]);
    kg_arena *arena = &rounds->judge->arena;
    kg_user_command command = {rounds->plan->commands[side],
                               kg_arena_printf(arena, "the %s command", side_names[side]),
                               kg_arena_printf(arena, "in round %zu", rounds->count + 1),
                               .timeout_seconds = rounds->plan->timeout_seconds};
    kg_str recording;
    kg_status status = rounds->plan->builds ? kg_record_in(rounds->plan->builds, (size_t)side, command,
                                                           folder, &recording, err)
                                            : kg_record_to(&command, folder, arena, &recording, err);
    status = status ? status : read_recording(rounds, side, recording, err);
    if (!rounds->plan->keep)
        kg_remove_folder(folder);
    return status;
}

kg_status kg_rounds_add(kg_rounds *rounds, kg_error *err) {
    int first = rounds->count % 2 ? KG_CANDIDATE : KG_BASELINE;
    KG_TRY(add_run(rounds, first, err));
    KG_TRY(add_run(rounds, !first, err));
    rounds->count++;
    return KG_OK;
}

void kg_rounds_end(kg_rounds *rounds) {
    kg_notes_free(&rounds->warnings);
    if (!rounds->plan->keep)
        kg_remove_folder(rounds->folder);
}
