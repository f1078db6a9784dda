// SELECT sum(value) WHERE value < limit, as a generator would write it over helpers.c.
int row_count(void), value_at(int), is_less(int, int), choose(int, int, int), add(int, int);

int kernel(int limit) {
    int sum = 0;
    for (int row = 0, rows = row_count(); row < rows; row++) {
        int value = value_at(row);
        sum = add(sum, choose(is_less(value, limit), value, 0));
    }
    return sum;
}

// Enough work to make the cost of a downcall vanish.
int repeat(int times) {
    int (*volatile opaque)(int) = kernel;
    int sum = 0;
    while (times--) sum = opaque(50);
    return sum;
}
