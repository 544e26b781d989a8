#include "readers/descriptors.h"

#include <strings.h>

#include "base/glob.h"
#include "base/word_lists.h"
#include "io/folder.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `reader` is a declarator */
#define EACH_READER(reader) for (const kg_reader *const *reader = kg_readers; *reader; reader++)

const kg_input_format *kg_format_named(kg_str name) {
    static const kg_input_format plain = {0};
    EACH_READER (reader) {
        for (const kg_input_format *format = (*reader)->formats; format && format->names; format++)
            if (kg_is_one_of(name, format->names))
                return format;
    }
    return &plain;
}

const kg_folder_layout *kg_layout_of_folder(const kg_strs *files) {
    const kg_folder_layout *found = NULL;
    EACH_READER (reader) {
        const kg_folder_layout *layout = (*reader)->folder;
        if (layout && (!found || layout->one_run) && layout->fits(files))
            found = layout;
    }
    return found;
}

static bool take_extension(kg_str *name, const char *extensions) {
    for (kg_str rest = kg_str_of(extensions); rest.len;) {
        kg_str extension = kg_str_split(&rest, '|');
        if (name->len > extension.len &&
            !strncasecmp(name->data + name->len - extension.len, extension.data, extension.len)) {
            name->len -= extension.len;
            return true;
        }
    }
    return false;
}

kg_str kg_unpacked_name(kg_str path) {
    kg_str name = kg_file_name(path);
    take_extension(&name, ".gz|.zst|.zstd");
    return name;
}

static kg_naming take_any_extension(kg_str *name) {
    if (take_extension(name, KG_SNAPSHOT_EXTENSIONS))
        return KG_NAMED_AS_A_TRACE;
    EACH_READER (reader) {
        if (take_extension(name, (*reader)->own_extensions))
            return (*reader)->needs_exporter ? KG_NAMED_AS_A_REPORT : KG_NAMED_AS_A_TRACE;
        if (take_extension(name, (*reader)->extensions))
            return KG_NAMED_LIKE_A_TRACE;
    }
    return KG_NAMED_OTHERWISE;
}

kg_str kg_file_stem(kg_str path) {
    kg_str name = kg_unpacked_name(path);
    while (take_any_extension(&name))
        continue;
    return name;
}

kg_naming kg_naming_of(kg_str path) {
    kg_str name = kg_unpacked_name(path);
    return take_any_extension(&name);
}

bool kg_names_a_table(kg_str word) {
    EACH_READER (reader) {
        if (kg_is_one_of(word, (*reader)->table_words))
            return true;
    }
    return false;
}

/* A pattern with a slash also names the folder that the file is in. */
static bool matches_any(kg_str path, const char *patterns) {
    kg_str name = kg_unpacked_name(path);
    kg_str folder = kg_file_name(kg_str_slice(path, 0, KG_MAX(path.len - kg_file_name(path).len, 1) - 1));
    for (kg_str rest = kg_str_of(patterns); rest.len;) {
        kg_str pattern = kg_str_split(&rest, '|');
        if ((!kg_str_has(pattern, "/") || kg_glob_match(kg_str_split(&pattern, '/'), folder)) &&
            kg_glob_match(pattern, name))
            return true;
    }
    return false;
}

bool kg_is_companion(kg_str path) {
    EACH_READER (reader) {
        if (matches_any(path, (*reader)->side_files.companions))
            return true;
    }
    return false;
}

bool kg_is_raw_data(kg_str path) {
    EACH_READER (reader) {
        if (matches_any(path, (*reader)->side_files.raw_data))
            return true;
    }
    return false;
}

bool kg_is_skipped(kg_str path) {
    EACH_READER (reader) {
        if (matches_any(path, (*reader)->side_files.skipped))
            return true;
    }
    return false;
}

bool kg_is_twin(const kg_origin *origin) {
    EACH_READER (reader) {
        if (matches_any(origin->path, (*reader)->side_files.twins))
            return true;
    }
    return false;
}
