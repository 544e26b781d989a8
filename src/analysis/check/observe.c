/* From how a row was measured to the noise that is expected of it. */
#include "analysis/check/weigh.h"

#define STEP_BOUND 2        /* where Student's distribution is held against the normal */
#define MARGIN_DEVIATIONS 3 /* about what a margin is */
#define STALL_WITNESSES 3   /* rows that show a size of stall to be common */
#define DRIFT_DEVIATIONS 5  /* of the machine's, in limits.drift */

static bool is_on_host(const kg_matrix_row *row) {
    return kg_is_host_time(row->metric) || kg_counts_samples(row->metric) ||
           (row->pair && row->pair->kind == KG_KIND_API);
}

/* Load on a host lasts longer than a step, so more steps do not average it out. */
static double host_error(const kg_scatter *scatter) {
    return kg_joint_deviation(scatter->outlier_error, scatter->slow_variation);
}

/* Steps whose input varies are a small sample of the inputs. */
static double device_error(const kg_matrix *matrix, const kg_scatter *scatter) {
    double runs = (double)(matrix->runs.count - matrix->columns.history);
    double widening =
        scatter->steps > 0 ? kg_student_bound(STEP_BOUND, runs * (scatter->steps - 1)) / STEP_BOUND : 1;
    return widening * scatter->error;
}

static kg_observed observe(const kg_matrix_row *row) {
    return (kg_observed){row->values, .repetitions = row->scatter.repetitions,
                         .resolution = row->scatter.truncation + log1p(row->scatter.quantisation)};
}

/* limits.drift says how far this machine can move. */
static double machine_prior(const kg_check_table *table, double prior) {
    return fmin(prior, log1p(table->settings->limits.drift / 100) / DRIFT_DEVIATIONS);
}

kg_host_load kg_host_load_of(const kg_matrix *matrix) {
    double total = 0, variation = 0, stalls[STALL_WITNESSES] = {0};
    KG_EACH (row, matrix->rows) {
        if (!row->is_work)
            continue;
        double time = kg_side_mean(matrix, row, KG_BASELINE), size = row->scatter.largest_stall;
        total += time;
        variation += time * row->scatter.slow_variation;
        for (size_t place = 0; place < STALL_WITNESSES; place++) {
            double smaller = fmin(size, stalls[place]);
            stalls[place] = fmax(size, stalls[place]);
            size = smaller;
        }
    }
    return (kg_host_load){
        fmax(kg_model()->host_wander * total, kg_model()->host_stalls * stalls[STALL_WITNESSES - 1]),
        total > 0 ? variation / total : 0};
}

static kg_prior host_prior(kg_host_load load, double before) {
    const kg_noise_model *model = kg_model();
    double wander = before > 0 ? log1p(load.wander / before) / MARGIN_DEVIATIONS : 0;
    return (kg_prior){kg_joint_deviation(model->host.machine, model->host_load * load.slow_variation),
                      kg_joint_deviation(model->host.own, wander)};
}

kg_observed kg_observe_row(const kg_check_table *table, const kg_matrix_row *row, const kg_rule *rule,
                           kg_host_load load) {
    const kg_noise_model *model = kg_model();
    const kg_scatter *scatter = &row->scatter;
    kg_observed seen = observe(row);
    kg_kind kind = row->pair ? row->pair->kind : KG_KIND_KERNEL;
    seen.apart = kind == KG_KIND_API || kind == KG_KIND_COPY;
    if (is_on_host(row)) {
        /* A row of a few stray samples might as well have had a handful. */
        double handful =
            kg_counts_samples(row->metric) ? fmax(KG_STRAY_SAMPLES / fmax(row->calls[KG_BASELINE], 1), 1) : 1;
        seen.prior = host_prior(load, handful * kg_side_mean(&table->matrix, row, KG_BASELINE));
        seen.sampling = kg_counts_samples(row->metric) ? 1 / sqrt(scatter->launches) : host_error(scatter);
    } else if (row->metric->varies == KG_VARIES_DEVICE) {
        double jitter = scatter->duration > 0 ? fmin(model->launch_ns / scatter->duration, 1) : 0;
        seen.prior = kind == KG_KIND_COPY ? model->copy : model->device;
        seen.prior.machine = machine_prior(table, seen.prior.machine);
        seen.launch_prior = kg_joint_deviation(model->launch_share, jitter) / sqrt(scatter->launches);
        seen.sampling = device_error(&table->matrix, scatter);
    } else if (row->metric->varies == KG_VARIES_COUNTS) {
        seen.prior = model->counts;
    } else if (row->metric->varies != KG_VARIES_NEVER) {
        seen.prior = (kg_prior){machine_prior(table, model->harness.machine), model->harness.own};
        seen.sampling = device_error(&table->matrix, scatter);
    }
    seen.calibrated = !isnan(rule->noise);
    if (seen.calibrated)
        seen.prior = (kg_prior){0, rule->noise / 100};
    return seen;
}

/* While the device idles, the step takes the host's time. */
kg_observed kg_observe_step(const kg_check_table *table, kg_host_load load) {
    const kg_noise_model *model = kg_model();
    const kg_matrix *matrix = &table->matrix;
    double on_host = is_on_host(&matrix->step) ? 1 : matrix->idle_share;
    kg_prior host = host_prior(load, 0);
    kg_observed seen = observe(&matrix->step);
    seen.prior = (kg_prior){on_host * host.machine + (1 - on_host) * model->harness.machine,
                            on_host * host.own + (1 - on_host) * model->harness.own};
    seen.sampling = host_error(&matrix->step.scatter);
    seen.apart = true;
    return seen;
}
