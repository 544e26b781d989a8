#include "model/notes.h"

#include "base/buffer.h"

void kg_notes_add(kg_notes *notes, const char *code, const char *format, ...) {
    kg_buf both = {0};
    kg_buf_add(&both, (kg_str){code, strlen(code) + 1});
    va_list args;
    va_start(args, format);
    kg_buf_vprintf(&both, format, args);
    va_end(args);
    if (kg_intern_add(&notes->texts, kg_buf_str(&both)) == notes->count) {
        const char *kept = KG_LAST(notes->texts.keys).data;
        KG_PUSH(*notes, (kg_note){kept, kept + strlen(code) + 1});
    }
    kg_buf_free(&both);
}

void kg_notes_add_all(kg_notes *notes, const kg_notes *more) {
    KG_EACH (note, *more)
        kg_notes_add(notes, note->code, "%s", note->message);
}

void kg_notes_free(kg_notes *notes) {
    KG_FREE(*notes);
    kg_intern_free(&notes->texts);
}
