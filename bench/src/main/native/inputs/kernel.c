// Work on a column, as a query engine's.
int identity(int value) { return value; }

double weigh(const double *prices, const long *counts, long rows) {
    double sum = 0;
    for (long row = 0; row < rows; row++) sum += counts[row] > 2 ? prices[row] * counts[row] : 0;
    return sum;
}
