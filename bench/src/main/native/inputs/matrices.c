/* The textbook multiplication, whose inner loop walks down a column. */
enum { N = 1000 };

static double a[N][N], b[N][N], c[N][N];

__attribute__((noinline)) static void multiply(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            c[i][j] = 0;
            for (int k = 0; k < N; k++) c[i][j] += a[i][k] * b[k][j];
        }
}

/* The values are small integers, so the sums are exact in any order. */
int product_checksum(int seed) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            a[i][j] = (i + 2 * j + seed) % 7;
            b[i][j] = (3 * i + j) % 5;
        }
    multiply();
    unsigned checksum = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) checksum = 31 * checksum + (unsigned)c[i][j];
    return (int)checksum;
}
