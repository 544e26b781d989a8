#include "policy/sections.h"

#include <stdio.h>

#include "base/buffer.h"
#include "base/spelling.h"

#define MAX_SECTION_KEYS 24

/* A key that a map may hold, and where the map gave it. */
typedef struct {
    const kg_policy_key *key;
    void *field;
    const kg_yaml *given; /* its value is the next item */
} slot;

typedef struct {
    slot items[MAX_SECTION_KEYS];
    size_t count;
} slots;

/* Settings come first, so that they are complete by the time that a workload copies them. */
static void list_slots(const kg_section *section, void *object, slots *list) {
    if (section->has_settings)
        list_slots(&kg_settings_section, (char *)object + section->settings_offset, list);
    for (const kg_policy_key *key = section->keys; key->name && list->count < MAX_SECTION_KEYS; key++)
        list->items[list->count++] = (slot){key, (char *)object + key->offset, NULL};
}

kg_status kg_apply_presets(const kg_policy_reader *reader, const kg_section *section, void *object) {
    slots list = {0};
    list_slots(section, object, &list);
    for (const slot *s = list.items; s < list.items + list.count; s++) {
        kg_yaml preset = {.type = KG_YAML_TEXT, .text = kg_str_of(s->key->preset)};
        if (s->key->type == KG_KEY_MAP)
            KG_TRY(kg_apply_presets(reader, s->key->section, s->field));
        else if (s->key->preset)
            KG_TRY(kg_read_key_value(reader, s->key, &preset, s->field));
    }
    return KG_OK;
}

/* The section that has a key of this name: a wrong indentation looks like an unknown key. */
static const kg_section *find_home(const kg_section *section, kg_str name) {
    for (const kg_policy_key *key = section->keys; key->name; key++)
        if (kg_str_is(name, key->name))
            return section;
    for (const kg_policy_key *key = section->keys; key->name; key++) {
        const kg_section *home = key->section ? find_home(key->section, name) : NULL;
        if (home)
            return home;
    }
    return NULL;
}

static void list_names(kg_buf *fix, const slots *list, unsigned flags) {
    const char *separator = " ";
    for (size_t i = 0; i < list->count; i++) {
        if ((list->items[i].key->flags & flags) != flags)
            continue;
        kg_buf_printf(fix, "%s%s", separator, list->items[i].key->name);
        separator = ", ";
    }
}

static kg_status refuse_key(const kg_policy_reader *reader, const kg_section *section, const slots *list,
                            const kg_yaml *given) {
    kg_str name = kg_str_slice(given->text, 0, 80);
    kg_spelling spelling = {.word = name};
    for (size_t i = 0; i < list->count; i++)
        kg_spelling_offer(&spelling, list->items[i].key->name);
    const kg_section *home = find_home(&kg_settings_section, name);
    home = home ? home : find_home(&kg_policy_section, name);
    kg_buf fix = {0};
    if (kg_str_has(name, "\u00a0"))
        kg_buf_lit(&fix, "it holds a no-break space; use plain ones");
    else if (kg_str_has(name, ":"))
        kg_buf_lit(&fix, "put a space after the colon");
    else if (spelling.best)
        kg_buf_printf(&fix, "did you mean '%s'?", spelling.best);
    else if (home)
        kg_buf_printf(&fix, "it is a key of %s; move it there, or check its indentation", home->title);
    if (!fix.len) {
        kg_buf_lit(&fix, "the keys here are");
        list_names(&fix, list, 0);
    }
    kg_error_set(reader->err, KG_ERR_POLICY, reader->file, given->at, fix.data, "unknown key '%.*s' in %s",
                 KG_FMT(name), section->title);
    kg_buf_free(&fix);
    return KG_ERR_POLICY;
}

static kg_status claim_slot(const kg_policy_reader *reader, const kg_section *section, slots *list,
                            const kg_yaml *given) {
    for (slot *s = list->items; s < list->items + list->count; s++) {
        if (!kg_str_is_any_case(given->text, s->key->name))
            continue;
        if (s->given)
            return kg_fail(reader->err, KG_ERR_POLICY, reader->file, given->at,
                           section->add_entry ? "keep one of them; a new entry starts with '- '"
                                              : "keep one of them",
                           "the key '%s' is repeated in %s; line %llu has it too", s->key->name,
                           section->title, (unsigned long long)s->given->at.line);
        s->given = given;
        return KG_OK;
    }
    return refuse_key(reader, section, list, given);
}

/* A required key's alternatives follow it in the table. */
static kg_status check_required(const kg_policy_reader *reader, const kg_section *section, const slots *list,
                                kg_place at) {
    for (const slot *s = list->items, *end = s + list->count; s < end; s++) {
        const slot *wanted = s->key->flags & KG_KEY_REQUIRED ? s : NULL, *found = s->given ? s : NULL;
        for (; s + 1 < end && (s[1].key->flags & KG_KEY_OR_INSTEAD); s++) {
            if (found && s[1].given)
                return kg_fail(reader->err, KG_ERR_POLICY, reader->file, s[1].given->at, "keep one of them",
                               "%s has both '%s' and '%s'", section->title, found->key->name, s[1].key->name);
            found = s[1].given ? s + 1 : found;
        }
        if ((s->key->flags & KG_KEY_WITH_NEXT) && s + 1 < end && !s->given != !s[1].given)
            wanted = s->given ? s + 1 : s;
        else if (found || !wanted)
            continue;
        char fix[128];
        snprintf(fix, sizeof fix, "add '%s', which takes %s", wanted->key->name, kg_key_takes(wanted->key));
        return kg_fail(reader->err, KG_ERR_POLICY, reader->file, at, fix, "%s has no '%s'", section->title,
                       wanted->key->name);
    }
    return KG_OK;
}

static kg_status check_effect(const kg_policy_reader *reader, const kg_section *section, const slots *list,
                              kg_place at) {
    bool needs_one = false;
    for (const slot *s = list->items; s < list->items + list->count; s++) {
        if (!(s->key->flags & KG_KEY_IS_EFFECT))
            continue;
        if (s->given)
            return KG_OK;
        needs_one = true;
    }
    if (!needs_one)
        return KG_OK;
    kg_buf fix = {0};
    kg_buf_lit(&fix, "give it one of");
    list_names(&fix, list, KG_KEY_IS_EFFECT);
    kg_error_set(reader->err, KG_ERR_POLICY, reader->file, at, fix.data, "%s sets nothing", section->title);
    kg_buf_free(&fix);
    return KG_ERR_POLICY;
}

static kg_status read_slot(const kg_policy_reader *reader, const slot *s) {
    const kg_policy_key *key = s->key;
    const kg_yaml *value = s->given + 1;
    if (key->flags & KG_KEY_NOTES_USE)
        *(bool *)((char *)s->field + sizeof(double)) = true;
    if (!key->section)
        return kg_read_key_value(reader, key, value, s->field);
    if (value->type == KG_YAML_NULL) /* all that it held is commented out */
        return KG_OK;
    if (key->type == KG_KEY_MAP)
        return kg_read_section(reader, key->section, value, s->field);
    if (value->type != KG_YAML_LIST)
        return kg_fail(reader->err, KG_ERR_POLICY, reader->file, value->at, "start each entry with '- '",
                       "'%s' must be a list", key->name);
    KG_EACH (entry, *value)
        KG_TRY(kg_read_section(reader, key->section, entry, key->section->add_entry(s->field)));
    return KG_OK;
}

kg_status kg_read_section(const kg_policy_reader *reader, const kg_section *section, const kg_yaml *map,
                          void *object) {
    if (map->type != KG_YAML_MAP)
        return kg_fail(reader->err, KG_ERR_POLICY, reader->file, map->at,
                       "write each as 'key: value', with a plain space after the colon",
                       "%s must hold keys and values", section->title);
    slots list = {0};
    list_slots(section, object, &list);
    for (size_t i = 0; i < map->count; i += 2)
        KG_TRY(claim_slot(reader, section, &list, &map->items[i]));
    if (section->line_offset)
        memcpy((char *)object + section->line_offset, &map->at.line, sizeof map->at.line);
    KG_TRY(check_required(reader, section, &list, map->at));
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].given)
            KG_TRY(read_slot(reader, &list.items[i]));
    return check_effect(reader, section, &list, map->at);
}
