#include "readers/perf/annotation.h"

#include "base/number.h"
#include "readers/perf/events.h"
#include "readers/perf/instructions.h"
#include "readers/perf/text.h"

#define ROUNDING_PERCENT 0.005
#define MOST_MISSING_PERCENT 1.0

typedef struct {
    kg_source *in;
    kg_annotation *annotation;
    kg_annotated function;
    bool open, local_percent;
    kg_buf source, scratch;
} reading;

static kg_status fail_as_cut(const reading *self, kg_place at, kg_error *err) {
    return kg_fail(err, KG_ERR_TRUNCATED, kg_source_name(self->in), at, "run `perf annotate --stdio` again",
                   "it ends inside the listing of %s",
                   self->function.name.len ? self->function.name.data : "a function");
}

static double sum_of(const kg_annotated *function) {
    double sum = 0;
    KG_EACH (instruction, function->code)
        sum += instruction->percent;
    return sum;
}

static void close_function(reading *self) {
    kg_annotated *function = &self->function;
    double sum = sum_of(function);
    KG_EACH (instruction, function->code)
        if (!self->local_percent && sum > 0)
            instruction->percent *= 100 / sum;
    kg_classify_instructions(function->code.items, function->code.count);
    if (function->code.count)
        KG_PUSH(self->annotation->functions, *function);
    *function = (kg_annotated){0};
}

/* "Percent | Source code & Disassembly of app for cycles:u (12 samples, percent: local period)" */
static void open_function(reading *self, kg_str line, size_t title) {
    kg_arena *arena = &self->annotation->arena;
    kg_str rest = kg_str_slice(line, title + strlen(KG_ANNOTATION_TITLE), line.len);
    size_t object_end = KG_MIN(kg_str_find(rest, " for "), rest.len);
    kg_str about = kg_str_slice(rest, object_end + strlen(" for "), rest.len);
    kg_str members = kg_group_members(kg_str_slice(about, 0, kg_str_find(about, " (")));
    self->function.object = kg_arena_copy(arena, kg_str_slice(rest, 0, object_end));
    self->function.event = kg_arena_copy(arena, kg_take_member(&members));
    if (!kg_parse_unsigned(kg_text_between(about, " (", " samples"), &self->function.samples))
        self->function.samples = 0;
    self->local_percent = kg_str_has(kg_str_slice(line, 0, title), "Percent") && !kg_str_has(about, "global");
    self->open = true;
    self->source.len = 0;
}

/* Newer versions put a line number first, which for all but the last line of a passage is wrong. */
static void take_source(reading *self, kg_str text) {
    kg_str rest = text, word = kg_take_word(&rest);
    uint64_t number = 0;
    if (kg_parse_unsigned(word, &number) && !kg_str_starts(rest, " <"))
        text = kg_str_trim(rest), word = kg_take_word(&rest);
    if (kg_parse_hex(word, &number) && kg_str_take_prefix(&rest, " <") && kg_str_take_suffix(&rest, ">:")) {
        rest = kg_str_slice(rest, 0, kg_str_find(rest, "@@"));
        if (!self->function.name.len)
            self->function.name = kg_arena_copy(&self->annotation->arena, rest);
        self->source.len = 0;
    } else if (text.len && !kg_str_ends(text, "():") && !kg_str_starts(text, "Disassembly of section")) {
        self->source.len = 0;
        kg_buf_add(&self->source, text);
    }
}

static bool is_raw_bytes(kg_str word) {
    uint64_t value = 0;
    return (word.len == 2 || word.len == 8) && kg_parse_hex(word, &value);
}

static void add_instruction(reading *self, uint64_t address, double figure, kg_str text) {
    kg_arena *arena = &self->annotation->arena;
    kg_str word = kg_take_word(&text);
    while (is_raw_bytes(word))
        word = kg_take_word(&text);
    if (!word.len)
        return;
    text = kg_str_trim(text);
    self->scratch.len = 0;
    kg_buf_printf(&self->scratch, text.len ? "%-6.*s " : "%.*s", KG_FMT(word));
    for (size_t i = 0; i < text.len; i++)
        if (!kg_is_space(text.data[i]) || !kg_is_space(text.data[i - 1]))
            kg_buf_char(&self->scratch, (char)(kg_is_space(text.data[i]) ? ' ' : text.data[i]));
    KG_PUSH(self->function.code, (kg_instruction){address, kg_arena_copy(arena, kg_buf_str(&self->scratch)),
                                                  kg_arena_copy(arena, kg_buf_str(&self->source)), figure});
    self->source.len = 0;
}

static kg_status take_line(void *context, const kg_lines *line, kg_error *err) {
    reading *self = context;
    size_t title = kg_str_find(line->text, KG_ANNOTATION_TITLE);
    if (title != KG_NOT_FOUND && !kg_str_has(kg_str_slice(line->text, 0, title), ":")) {
        close_function(self);
        open_function(self, line->text, title);
        return KG_OK;
    }
    if (!self->open)
        return KG_OK;
    /* Older versions put "file.c:12" before the figure under --print-line. */
    size_t bar = kg_str_starts(line->text, ":") ? 0 : kg_str_find(line->text, " :");
    kg_str margin = kg_str_slice(line->text, 0, bar), first = kg_take_word(&margin);
    kg_str body = kg_str_slice(line->text, bar == KG_NOT_FOUND ? bar : bar + 1 + (bar > 0), line->text.len);
    first = kg_str_has(first, ":") ? kg_take_word(&margin) : first;
    double figure = 0;
    uint64_t address = 0;
    if (!first.len)
        take_source(self, kg_str_trim(body));
    else if (kg_parse_perf_number(first, &figure) && kg_str_has(body, ":") &&
             kg_parse_hex(kg_str_trim(kg_str_split(&body, ':')), &address))
        add_instruction(self, address, figure, body);
    else if (line->unended)
        return fail_as_cut(self, KG_AT_LINE(line->number), err);
    return KG_OK;
}

static bool lacks_samples(const reading *self) {
    const kg_annotated *last = &self->function;
    double slack = MOST_MISSING_PERCENT + ROUNDING_PERCENT * (double)last->code.count;
    return self->open &&
           (!last->code.count || (self->local_percent && last->samples && sum_of(last) < 100 - slack));
}

kg_status kg_read_annotation(kg_source *in, kg_annotation *annotation, kg_notes *notes, kg_error *err) {
    reading self = {in, annotation};
    kg_status status = kg_each_perf_line(in, take_line, &self, notes, err);
    if (!status && lacks_samples(&self))
        status = fail_as_cut(&self, KG_NOWHERE, err);
    if (!status)
        close_function(&self);
    KG_FREE(self.function.code);
    kg_buf_free(&self.source);
    kg_buf_free(&self.scratch);
    return status;
}

void kg_annotation_free(kg_annotation *annotation) {
    KG_EACH (function, annotation->functions)
        KG_FREE(function->code);
    KG_FREE(annotation->functions);
    kg_arena_free(&annotation->arena);
}
