// What a query engine offers its generated kernels: a column, and an operator for each step of an expression.
enum { ROWS = 4096 };

int column[ROWS];

__attribute__((constructor)) static void fill(void) {
    for (int row = 0; row < ROWS; row++) column[row] = row % 100;
}

int row_count(void) { return ROWS; }
int value_at(int row) { return column[row]; }
int is_less(int a, int b) { return a < b; }
int choose(int condition, int a, int b) { return condition ? a : b; }
int add(int a, int b) { return a + b; }
