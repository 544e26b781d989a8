#include "base/number.h"
#include "base/quantity.h"
#include "readers/perf/script.h"
#include "readers/perf/text.h"

/* perf pads a period to 10 columns, a thread id to fewer, and an address to 16. */
enum { PERIOD_COLUMNS = 10, ADDRESS_COLUMNS = 16 };
enum { LEAF, OBJECT, CALLER, PARTS };
#define FIRST_KERNEL_ADDRESS 0xffff000000000000u

typedef struct {
    uint64_t address;
    kg_str symbol, object;
    bool in_kernel;
} frame;

typedef struct {
    bool timed;
    kg_str event, rest;
    uint64_t period;
    bool has_period;
} heading;

typedef struct {
    kg_sample_tally *tally;
    kg_sampled sample;
    kg_buf parts[PARTS];
    bool open, headed, located; /* a sample is being read; it had a heading; its heading named the leaf */
    size_t frames;              /* at different addresses */
    uint64_t address;
    bool inlined; /* of the last frame */
    bool names_objects;
    uint64_t skipped, first_skipped;
} reading;

/* The object is in the last pair of brackets, and may hold a pair itself: "(/tmp/a (deleted))". */
static kg_str take_object(kg_str *text) {
    size_t depth = 0;
    for (size_t i = kg_str_ends(*text, ")") ? text->len : 0; i--;) {
        depth += text->data[i] == ')';
        if (text->data[i] != '(' || --depth)
            continue;
        if (i && text->data[i - 1] != ' ')
            break;
        kg_str object = kg_str_slice(*text, i + 1, text->len - 1);
        *text = kg_str_trim(kg_str_slice(*text, 0, i));
        return object;
    }
    return KG_STR("");
}

static bool parse_frame(kg_str text, frame *out) {
    uint64_t offset = 0;
    if (!kg_parse_hex(kg_take_word(&text), &out->address))
        return false;
    out->symbol = kg_str_trim(text);
    out->object = take_object(&out->symbol);
    out->in_kernel = out->address >= FIRST_KERNEL_ADDRESS || kg_str_starts(out->object, "[kernel");
    const char *plus = kg_str_last(out->symbol, '+'), *end = out->symbol.data + out->symbol.len;
    if (plus && kg_str_starts(kg_str_between(plus, end), "+0x") &&
        kg_parse_hex(kg_str_between(plus + 1, end), &offset))
        out->symbol = kg_str_between(out->symbol.data, plus);
    return true;
}

static bool is_time(kg_str word) {
    uint64_t part = 0;
    return kg_str_take_suffix(&word, ":") && kg_parse_unsigned(kg_str_split(&word, '.'), &part) &&
           kg_parse_unsigned(word, &part);
}

static bool is_event(kg_str word) {
    return word.len > 1 && word.data[word.len - 1] == ':';
}

/* A thread's name may hold anything, so the time is the anchor; failing that, the event. */
static bool parse_heading(kg_str line, heading *out) {
    *out = (heading){0};
    kg_str rest = line, word;
    while (!out->timed && (word = kg_take_word(&rest)).len)
        out->timed = is_time(word);
    rest = out->timed ? rest : line;
    out->rest = rest;
    for (size_t before = rest.len; (word = kg_take_word(&rest)).len; before = rest.len) {
        size_t columns = before - rest.len;
        kg_str ahead = rest;
        if (is_event(word)) {
            out->event = kg_str_slice(word, 0, word.len - 1);
            out->rest = rest;
            return true;
        }
        bool fits = out->timed ? columns < ADDRESS_COLUMNS || is_event(kg_take_word(&ahead))
                               : columns >= PERIOD_COLUMNS;
        if (out->timed && out->has_period)
            break;
        out->has_period = fits && kg_parse_unsigned(word, &out->period);
        if (out->timed && !out->has_period)
            break;
        out->rest = rest;
    }
    return out->timed;
}

/* Prose has brackets too. */
static bool names_a_file(kg_str object) {
    return kg_starts_with_one_of(object, "/|[") || kg_is_one_of(object, "unknown|inlined") ||
           (kg_str_has(object, ".so") && !kg_str_has(object, " "));
}

static bool is_script_line(kg_str line) {
    heading head;
    frame place;
    if (kg_str_starts(line, "#"))
        return false;
    if (line.len && kg_is_space(line.data[0]) && parse_frame(line, &place) &&
        kg_starts_with_one_of(place.object, "/|["))
        return true;
    if (!parse_heading(line, &head))
        return false;
    if (!head.rest.len)
        return head.timed && (head.event.len || head.has_period);
    return parse_frame(head.rest, &place) && place.symbol.len &&
           (names_a_file(place.object) || (head.timed && (head.event.len || place.object.len)) ||
            (head.has_period && head.event.len));
}

static kg_score sniff(kg_str head) {
    return kg_head_has_line(head, is_script_line) ? KG_LIKELY : KG_NO;
}

static void keep(reading *self, int part, kg_str text) {
    self->parts[part].len = 0;
    kg_buf_add(&self->parts[part], text);
}

static void set_leaf(reading *self, const frame *place) {
    keep(self, LEAF, place->symbol);
    keep(self, OBJECT, place->object);
    self->sample.in_kernel = place->in_kernel;
    self->names_objects |= place->object.len > 0;
}

/* Inlined frames precede their function, at its address. A compiler's clone is itself marked as inlined. */
static void add_frame(reading *self, const frame *place) {
    self->frames += !(self->frames && self->inlined && place->address == self->address);
    self->inlined = kg_str_is(place->object, "inlined");
    self->address = place->address;
    if (self->frames == 1)
        set_leaf(self, place);
    else if (self->frames == 2)
        keep(self, CALLER, place->symbol);
}

static kg_status close_sample(reading *self, kg_error *err) {
    bool counts = self->open && (self->headed || self->frames);
    self->open = false;
    if (!counts)
        return KG_OK;
    self->sample.function = kg_buf_str(&self->parts[LEAF]);
    self->sample.object = kg_buf_str(&self->parts[OBJECT]);
    self->sample.caller = kg_buf_str(&self->parts[CALLER]);
    return kg_tally_add(self->tally, &self->sample, err);
}

static void open_sample(reading *self, const heading *head, bool headed) {
    frame place;
    kg_weight_kind weights = head->has_period ? KG_WEIGHT_PERIODS : KG_WEIGHT_SAMPLES;
    self->sample = (kg_sampled){.event = kg_tally_event(self->tally, head->event, weights),
                                .samples = 1,
                                .weight = head->has_period ? (double)head->period : 1};
    self->open = true;
    self->headed = headed;
    self->frames = 0;
    self->located = parse_frame(head->rest, &place) && (place.symbol.len || place.object.len);
    set_leaf(self, self->located ? &place : &(frame){0});
    keep(self, CALLER, KG_STR(""));
}

/* Such as the mappings and switches that --show-mmap-events and its kin print. */
static bool take_side_record(reading *self, kg_str text) {
    size_t at = kg_str_find(text, "PERF_RECORD_");
    uint64_t lost = 0;
    text = kg_str_slice(text, at, text.len);
    if (kg_str_take_prefix(&text, "PERF_RECORD_LOST lost ") && kg_parse_unsigned(text, &lost))
        self->tally->lost_samples += lost;
    return at != KG_NOT_FOUND;
}

static kg_status take_line(void *context, const kg_lines *line, kg_error *err) {
    reading *self = context;
    kg_str text = line->text;
    heading head = {0};
    frame place;
    if (line->unended && text.len && self->names_objects && !kg_str_ends(text, ")") && text.data[0] != '#')
        return kg_fail(err, KG_ERR_TRUNCATED, self->tally->trace->origin.path.data, KG_AT_LINE(line->number),
                       "run `perf script` again", "it ends inside a sample");
    if (kg_str_starts(text, "#"))
        kg_tally_comment(self->tally, text);
    if (!text.len || text.data[0] == '#')
        return close_sample(self, err);
    bool indented = kg_is_space(text.data[0]), tabbed = text.data[0] == '\t';
    bool headed = !tabbed && parse_heading(text, &head);
    bool under_heading = self->open && (tabbed || (indented && !self->located && !head.timed));
    if (under_heading && parse_frame(text, &place)) {
        add_frame(self, &place);
        return KG_OK;
    }
    if (indented && !headed && self->open)
        return KG_OK; /* a source line, or registers */
    KG_TRY(close_sample(self, err));
    if (take_side_record(self, text))
        return KG_OK;
    if (!headed)
        head = (heading){.rest = indented ? text : KG_STR("")};
    open_sample(self, &head, headed);
    if (headed || !indented)
        return KG_OK;
    /* With neither a time nor an event, a line is a whole sample. */
    self->headed = self->located;
    if (!self->located && !self->skipped++)
        self->first_skipped = line->number;
    return close_sample(self, err);
}

kg_status kg_tally_script(kg_source *in, kg_sample_tally *tally, kg_error *err) {
    reading self = {tally};
    kg_status status = kg_each_perf_line(in, take_line, &self, &tally->trace->notes, err);
    status = status ? status : close_sample(&self, err);
    if (self.skipped)
        kg_notes_add(&tally->trace->notes, "skipped-events", "%s: %s lines are no samples, from line %s on",
                     tally->trace->origin.path.data, kg_show_count(self.skipped).text,
                     kg_show_count(self.first_skipped).text);
    for (int part = 0; part < PARTS; part++)
        kg_buf_free(&self.parts[part]);
    return status;
}

static kg_status read_script(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    kg_sample_tally tally = {.trace = to};
    kg_status status = kg_tally_finish(&tally, kg_tally_script(in, &tally, err), err);
    kg_sample_tally_free(&tally);
    return status;
}

const kg_reader kg_reader_perf_script = {"perf-script", sniff, read_script, .extensions = ".txt|.perf"};
