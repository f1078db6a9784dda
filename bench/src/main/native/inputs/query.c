// Work for SQLite: it makes rows, sorts them by their text, and counts them.
#include <sqlite3.h>
#include <stddef.h>

int identity(int value) { return value; }

int count_rows(int rows) {
    sqlite3 *db;
    sqlite3_stmt *query;
    sqlite3_open(":memory:", &db);
    sqlite3_prepare_v2(db,
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
        "SELECT count(DISTINCT hex(i * 7919)) FROM n", -1, &query, NULL);
    sqlite3_bind_int(query, 1, rows);
    int count = sqlite3_step(query) == SQLITE_ROW ? sqlite3_column_int(query, 0) : -1;
    sqlite3_finalize(query);
    sqlite3_close(db);
    return count;
}
