/* Folded stacks: frames joined by semicolons, root first, then a weight of unstated unit. */
#include <math.h>

#include "readers/perf/tally.h"
#include "readers/perf/text.h"

/* A weight may be samples or their periods. A large common divisor is the period. Failing that, a total that
 * no count of samples reaches is taken for cycles at perf's default rate. */
#define LEAST_PERIOD 10000
#define MOST_SAMPLES 1e8
#define USUAL_PERIOD 750000.0
enum { STACKS_FOR_A_DIVISOR = 8, SNIFFED_LINES = 50, MOST_TITLE_LINES = 3 };

typedef struct {
    kg_sample_tally tally;
    uint64_t stacks, divisor, titles;
    double total;
} reading;

static bool is_remark(kg_str line) {
    return !line.len || line.data[0] == '#';
}

static bool parse_stack(kg_str line, kg_str *stack, double *weight) {
    size_t at = line.len;
    while (at && !kg_is_space(line.data[at - 1]))
        at--;
    kg_str number = kg_str_slice(line, at, line.len);
    *stack = kg_str_trim(kg_str_slice(line, 0, at));
    return stack->len && !kg_str_ends(*stack, ";") && !kg_str_has(number, ",") &&
           kg_parse_perf_number(number, weight);
}

static kg_score sniff(kg_str head) {
    size_t stacks = 0, nested = 0, spaced = 0, titles = 0;
    bool whole = head.len < KG_HEAD_BYTES;
    if (!head.len || memchr(head.data, 0, head.len))
        return KG_NO;
    while (head.len && stacks < SNIFFED_LINES) {
        kg_str line = kg_str_trim(kg_take_line(&head)), stack;
        double weight = 0;
        if (is_remark(line) || (!head.len && (!whole || nested)))
            continue;
        if (parse_stack(line, &stack, &weight))
            stacks++, nested += kg_str_has(stack, ";"),
                spaced += kg_str_has(stack, " ") || kg_str_has(stack, ",");
        else if (nested > 1)
            break;
        else if (stacks || ++titles > MOST_TITLE_LINES)
            return KG_NO;
    }
    return nested || (stacks > 1 && !spaced && !titles) ? KG_MAYBE : KG_NO;
}

/* Takes the last frame off the stack. A suffix such as _[k] tells what kind of code it is. */
static kg_str take_leaf(kg_str *stack, bool *in_kernel) {
    const char *mark = kg_str_last(*stack, ';');
    size_t from = mark ? (size_t)(mark - stack->data) + 1 : 0;
    kg_str leaf = kg_str_trim(kg_str_slice(*stack, from, stack->len));
    stack->len = from - (from > 0);
    *in_kernel = kg_str_take_suffix(&leaf, "_[k]");
    if (!kg_str_take_suffix(&leaf, "_[j]"))
        kg_str_take_suffix(&leaf, "_[i]");
    return leaf;
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b, b = rest;
    }
    return a;
}

static kg_status take_line(void *context, const kg_lines *line, kg_error *err) {
    reading *self = context;
    kg_str text = kg_str_trim(line->text), stack;
    kg_sampled sampled = {.event = kg_tally_event(&self->tally, KG_STR(""), KG_WEIGHT_UNSTATED)};
    if (is_remark(text))
        return KG_OK;
    if (!parse_stack(text, &stack, &sampled.weight)) {
        if (!self->stacks && ++self->titles <= MOST_TITLE_LINES)
            return KG_OK;
        return kg_fail(err, line->unended ? KG_ERR_TRUNCATED : KG_ERR_MALFORMED,
                       self->tally.trace->origin.path.data, KG_AT_LINE(line->number), "fold the stacks again",
                       "the stack has no weight after it");
    }
    bool called_in_kernel = false;
    sampled.function = take_leaf(&stack, &sampled.in_kernel);
    sampled.caller = take_leaf(&stack, &called_in_kernel);
    /* Code without a symbol is named after its object: "[libfoo.so]". */
    if (kg_str_starts(sampled.function, "[") && kg_str_ends(sampled.function, "]") &&
        !kg_str_has(sampled.function, " ") && !kg_str_is(sampled.function, "[unknown]")) {
        sampled.object = kg_str_slice(sampled.function, 1, sampled.function.len - 1);
        sampled.in_kernel |= kg_str_has(sampled.object, "kernel");
        sampled.function = KG_STR("");
    }
    self->stacks++;
    self->total += sampled.weight;
    self->divisor = common_divisor(self->divisor, (uint64_t)fmin(sampled.weight, 0x1p62));
    return sampled.weight > 0 ? kg_tally_add(&self->tally, &sampled, err) : KG_OK;
}

static kg_status read_stacks(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    reading self = {{.trace = to}};
    kg_status status = kg_each_perf_line(in, take_line, &self, &to->notes, err);
    double period = self.total > MOST_SAMPLES ? USUAL_PERIOD : 1;
    if (self.divisor >= LEAST_PERIOD)
        period = self.stacks >= STACKS_FOR_A_DIVISOR ? (double)self.divisor
                                                     : fmin((double)self.divisor, USUAL_PERIOD);
    KG_EACH (sum, self.tally.sums)
        sum->samples = sum->weight / period;
    status = kg_tally_finish(&self.tally, status, err);
    kg_sample_tally_free(&self.tally);
    return status;
}

const kg_reader kg_reader_folded = {"folded", sniff, read_stacks, .extensions = ".folded"};
