/* Scanning a table by column names, which is all the SQL that a reader needs. */
#include <inttypes.h>

#include "base/limits.h"
#include "base/number.h"
#include "readers/sqlite/database.h"

static const char RECORD_AGAIN[] = "the file is damaged; copy it again, or record it again";

/* Damage in a file that is known to be short only ends the table at hand. */
static bool is_cut_off(const kg_db *db) {
    return db->bytes < db->bytes_needed;
}

/* SQLite also says "out of memory" of a damaged row that claims gigabytes, so that is no special case. */
static void fail_in_sqlite(kg_db *db, const char *table) {
    if (sqlite3_errcode(db->handle) == SQLITE_TOOBIG)
        kg_db_fail(db, KG_ERR_LIMIT, RECORD_AGAIN, "past a limit: a row of table %s is larger than %u MiB",
                   table, KG_MAX_RECORD_BYTES >> 20);
    else if (!is_cut_off(db))
        kg_db_fail(db, KG_ERR_MALFORMED, RECORD_AGAIN, "table %s cannot be read: %s", table,
                   sqlite3_errmsg(db->handle));
}

static void add_identifier(kg_buf *sql, kg_str name) {
    kg_buf_char(sql, '"');
    for (size_t i = 0; i < name.len; i++)
        kg_buf_repeat(sql, name.data[i], name.data[i] == '"' ? 2 : 1);
    kg_buf_char(sql, '"');
}

void kg_db_columns(kg_db *db, const char *table, kg_intern *names) {
    *names = (kg_intern){0};
    if (db->status || !kg_db_has(db, table))
        return;
    /* table_info leaves out generated columns, whose expressions are the file's own SQL. */
    kg_buf sql = {0};
    kg_buf_lit(&sql, "PRAGMA table_info = ");
    add_identifier(&sql, kg_str_of(table));
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(db->handle, sql.data, -1, &statement, NULL))
        fail_in_sqlite(db, table);
    while (statement && sqlite3_step(statement) == SQLITE_ROW)
        kg_intern_add(names, kg_str_of((const char *)sqlite3_column_text(statement, 1)));
    sqlite3_finalize(statement);
    kg_buf_free(&sql);
}

static kg_str first_stored(const kg_intern *stored, const char *alternatives) {
    for (kg_str rest = kg_str_of(alternatives); rest.len;) {
        kg_str name = kg_str_split(&rest, '|');
        if (kg_intern_find(stored, name) != KG_NO_ID)
            return name;
    }
    return KG_STR("");
}

static kg_rows open_rows(kg_db *db, const char *table, const char *const *columns, size_t count,
                         size_t required, const char *condition) {
    kg_rows rows = {.db = db, .table = table, .columns = columns};
    memset(rows.positions, -1, sizeof rows.positions);
    kg_intern stored;
    kg_db_columns(db, table, &stored);
    kg_buf sql = {0};
    kg_buf_lit(&sql, "SELECT ");
    int8_t selected = 0;
    for (size_t i = 0; i < count && stored.keys.count; i++) {
        kg_str name = first_stored(&stored, columns[i]);
        if (name.len) {
            kg_buf_repeat(&sql, ',', selected > 0);
            add_identifier(&sql, name);
            rows.positions[i] = selected++;
        } else if (columns[i] && i < required) {
            kg_db_fail(db, KG_ERR_MALFORMED, "give the file as the profiler wrote it",
                       "table %s has no column %s", table, columns[i]);
        }
    }
    kg_buf_printf(&sql, "%s FROM ", selected ? "" : "1");
    add_identifier(&sql, kg_str_of(table));
    kg_buf_printf(&sql, " NOT INDEXED%s", condition);
    /* A condition fails on a table without rowids, which then has no row to seek. */
    if (stored.keys.count && !db->status &&
        sqlite3_prepare_v2(db->handle, sql.data, -1, &rows.statement, NULL) && !*condition)
        fail_in_sqlite(db, table);
    kg_buf_free(&sql);
    kg_intern_free(&stored);
    return rows;
}

kg_rows kg_rows_open(kg_db *db, const char *table, const char *const *columns, size_t count,
                     size_t required) {
    return open_rows(db, table, columns, count, required, "");
}

kg_rows kg_rows_open_for_seeking(kg_db *db, const char *table, const char *const *columns, size_t count) {
    kg_intern stored;
    kg_db_columns(db, table, &stored);
    kg_rows rows = {.db = db};
    /* A column of that name would turn every seek into a scan. */
    bool shadowed = false;
    KG_EACH (name, stored.keys)
        shadowed |= kg_str_is_any_case(*name, "_rowid_");
    kg_intern_free(&stored);
    return shadowed ? rows : open_rows(db, table, columns, count, 1, " WHERE _rowid_ = ?");
}

bool kg_rows_seek(kg_rows *rows, int64_t rowid) {
    if (!rows->statement || rows->db->status)
        return false;
    sqlite3_reset(rows->statement);
    sqlite3_bind_int64(rows->statement, 1, rowid);
    return sqlite3_step(rows->statement) == SQLITE_ROW;
}

void kg_rows_close(kg_rows *rows) {
    sqlite3_finalize(rows->statement);
    rows->statement = NULL;
}

/* Pages that point at each other can yield far more than the file holds. */
static void check_amount(kg_rows *rows) {
    if (rows->number > rows->db->bytes / 4 || rows->text_bytes / 8 > rows->db->bytes)
        kg_db_fail(rows->db, KG_ERR_MALFORMED, RECORD_AGAIN, "table %s yields more than the file can hold",
                   rows->table);
}

bool kg_rows_next(kg_rows *rows) {
    kg_db *db = rows->db;
    if (db->to->broken_limit && !db->status)
        db->status = kg_trace_check(db->to, KG_NOWHERE, db->err);
    bool goes_on = rows->statement && !db->status && !(rows->first_only && rows->number);
    int result = goes_on ? sqlite3_step(rows->statement) : SQLITE_DONE;
    if (result == SQLITE_ROW) {
        rows->number++;
        check_amount(rows);
        return true;
    }
    if (result != SQLITE_DONE)
        fail_in_sqlite(db, rows->table);
    kg_rows_close(rows);
    return false;
}

bool kg_db_has_rows(kg_db *db, const char *table) {
    kg_rows rows = kg_rows_open(db, table, NULL, 0, 0);
    bool any = kg_rows_next(&rows);
    kg_rows_close(&rows);
    return any;
}

void kg_rows_reject(kg_rows *rows, size_t column, const char *problem) {
    if (!is_cut_off(rows->db))
        kg_db_fail(rows->db, KG_ERR_MALFORMED, RECORD_AGAIN, "table %s, row %" PRIu64 ": %s %s", rows->table,
                   rows->number, rows->columns[column], problem);
}

static int type_of(const kg_rows *rows, size_t column) {
    return kg_rows_have(rows, column) ? sqlite3_column_type(rows->statement, rows->positions[column])
                                      : SQLITE_NULL;
}

bool kg_cell_is_null(const kg_rows *rows, size_t column) {
    return type_of(rows, column) == SQLITE_NULL;
}

kg_str kg_cell_text(kg_rows *rows, size_t column) {
    if (kg_cell_is_null(rows, column))
        return KG_STR("");
    const char *text = (const char *)sqlite3_column_text(rows->statement, rows->positions[column]);
    size_t len = (size_t)sqlite3_column_bytes(rows->statement, rows->positions[column]);
    rows->text_bytes += len;
    check_amount(rows);
    return text ? (kg_str){text, len} : KG_STR("");
}

bool kg_cell_real(kg_rows *rows, size_t column, double *value) {
    int type = type_of(rows, column);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return kg_parse_double(kg_cell_text(rows, column), value);
    *value = sqlite3_column_double(rows->statement, rows->positions[column]);
    return true;
}

bool kg_cell_time(kg_rows *rows, size_t column, int64_t *ns) {
    sqlite3_value *cell = sqlite3_column_value(rows->statement, rows->positions[column]);
    int type = sqlite3_value_type(cell);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
        *ns = sqlite3_value_int64(cell);
    } else if (!kg_parse_scaled(kg_cell_text(rows, column), 0, ns)) {
        kg_rows_reject(rows, column, "is not a time");
        return false;
    }
    if (*ns >= -KG_MAX_TIME_NS && *ns <= KG_MAX_TIME_NS)
        return true;
    kg_rows_reject(rows, column, "is beyond 73 years");
    return false;
}
