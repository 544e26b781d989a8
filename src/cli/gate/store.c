#include "library/store.h"
#include "cli/console.h"
#include "cli/gate/gate.h"
#include "cli/user_commands.h"
#include "forge/artifacts.h"
#include "forge/unpack.h"
#include "io/folder.h"
#include "library/snapshot.h"

kg_status kg_gate_record(kg_gate *gate, kg_error *err) {
    if (!gate->recordings) {
        const char *made;
        KG_TRY(kg_make_temporary_folder(&gate->arena, &made, err));
        gate->recordings = made;
        KG_TRY(kg_absolute_path(made, &gate->arena, &gate->recordings, err));
    }
    size_t number = gate->candidates.count + 1;
    kg_user_command command = {.line = gate->args.command,
                               .name = "the command",
                               .when = kg_arena_printf(&gate->arena, "in run %zu", number),
                               .timeout_seconds = gate->args.command_seconds};
    kg_str recording;
    KG_TRY(kg_record_to(&command, kg_arena_printf(&gate->arena, "%s/run%zu", gate->recordings, number),
                        &gate->arena, &recording, err));
    KG_PUSH(gate->candidates, recording);
    return KG_OK;
}

kg_status kg_gate_snapshot(kg_gate *gate, kg_error *err) {
    kg_policy *policy = NULL;
    KG_TRY(kg_policy_load(gate->policy, &policy, err));
    const char *commit = kg_str_of(gate->job.change.commit).len ? gate->job.change.commit : NULL;
    kg_snapshot_request request = {.reading = kg_input_load_options(&gate->judge->input),
                                   .default_commit = commit};
    kg_status status = gate->args.command ? kg_gate_record(gate, err) : KG_OK;
    if (!status)
        status = kg_make_snapshots(&request, policy, &gate->candidates, gate->args.pair_by_name,
                                   kg_in_gate_folder(&gate->folder, "snapshot"), &kg_console_listener, err);
    const kg_strs *binary = &gate->check->binaries[KG_CANDIDATE];
    request.of_binary = true;
    if (!status && binary->count)
        status =
            kg_make_snapshot(&request, binary, kg_in_gate_folder(&gate->folder, "snapshot/" KG_BINARY_FILE),
                             &kg_console_listener, err);
    kg_remove_folder(status ? kg_in_gate_folder(&gate->folder, "snapshot") : NULL);
    kg_policy_free(policy);
    return status;
}

/* A stored snapshot is found by the commit of its run, so it has to be of that commit. */
static kg_status check_commit(const kg_gate *gate, kg_error *err) {
    const kg_change *change = &gate->job.change;
    if (kg_str_of(change->started_at).len)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       "check out the run's own commit, or use the mode check",
                       "the run is of commit %.10s, but %.10s is checked out, so its snapshot is no baseline",
                       change->started_at, change->commit);
    if (gate->job.may_measure_anything && gate->args.mode == KG_MODE_AUTO)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       "install git before the step that checks out, or give the mode store or check",
                       "the run was started by hand, and no git checkout says which commit it measured");
    if (!kg_chosen_history_branch(&gate->args.history))
        return KG_OK;
    if (gate->job_problem.code) {
        *err = gate->job_problem;
        return err->code;
    }
    if (!kg_change_is_on_target(change) || !kg_is_commit_id(change->commit))
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       "use the mode auto, or keep this branch's snapshots as artifacts",
                       "only the default branch's own runs write to the branch %s",
                       gate->args.history.branch);
    return KG_OK;
}

static kg_status keep_history(kg_gate *gate, kg_error *err) {
    const kg_gate_arguments *args = &gate->args;
    const char *snapshots = kg_in_gate_folder(&gate->folder, "snapshot");
    kg_baseline_request request = {.artifact = args->artifact,
                                   .within = args->within,
                                   .folder = kg_in_gate_folder(&gate->folder, "baseline"),
                                   .history_branch = kg_chosen_history_branch(&args->history),
                                   .history_count = args->history_count};
    kg_forge *forge = &gate->job.forge;
    if (request.history_branch) {
        kg_policy *policy = NULL;
        KG_TRY(kg_policy_load(gate->policy, &policy, err));
        kg_status status = kg_store_on_branch(forge, &gate->job.change, &request, policy, snapshots,
                                              &kg_console_listener, err);
        kg_policy_free(policy);
        return status;
    }
    if (gate->job_problem.code)
        return KG_OK;
    kg_carry_history(forge, &gate->job.change, request, snapshots, &kg_console_listener);
    if (gate->job.first_attempt_of && kg_run_has_artifact(forge, gate->job.first_attempt_of, args->artifact))
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give each of them an `id` of its own",
                       "another job or step of this run has stored '%s', and each would be judged by the "
                       "other's snapshot",
                       args->artifact);
    return KG_OK;
}

kg_status kg_gate_store(kg_gate *gate, kg_error *err) {
    if (gate->run) {
        kg_say("nothing to store: both builds are measured in each pull request");
        return kg_write_verdict(&gate->folder, "skipped", err);
    }
    KG_TRY(check_commit(gate, err));
    KG_TRY(kg_gate_snapshot(gate, err));
    KG_TRY(keep_history(gate, err));
    return kg_write_verdict(&gate->folder, "stored", err);
}
