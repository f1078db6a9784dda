/* The query of scan.ll. */
long scan(const long *prices, const long *quantities, long rows) {
    long sum = 0;
    for (long row = 0; row < rows; row++) sum += quantities[row] < $LIMIT ? prices[row] * quantities[row] : 0;
    return sum;
}
