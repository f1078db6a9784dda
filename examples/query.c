/* The kernel of Sqlite.java. It calls SQLite in one library, and Java through on_row. */
#include <sqlite3.h>

int on_row(void *unused, int columns, char **values, char **names);

int run(const char *sql) {
    sqlite3 *db;
    int status = sqlite3_open(":memory:", &db);
    if (status == SQLITE_OK)
        status = sqlite3_exec(db, sql, on_row, 0, 0);
    sqlite3_close(db);
    return status;
}
