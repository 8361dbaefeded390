// Runs the SQL of its argument in an empty database.
#include <stdio.h>
#include "sqlite3.h"
static int row(void *unused, int n, char **values, char **names) { return puts(values[0]) < 0; }
int main(int argc, char **argv) {
  sqlite3 *db;
  return sqlite3_open(":memory:", &db) || sqlite3_exec(db, argv[1], row, 0, 0) || sqlite3_close(db);
}
