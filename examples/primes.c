/* Counts the primes up to a limit with the sieve of Eratosthenes.
 *
 *     ./tenon run -O2 examples/primes.c -- 10000000
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    char *end = "";
    long limit = argc > 1 ? strtol(argv[1], &end, 10) : 1000000;
    if (*end || limit < 2 || limit > 1000000000) {
        fprintf(stderr, "usage: %s [LIMIT from 2 to 1000000000]\n", argv[0]);
        return 2;
    }
    bool *composite = calloc(limit + 1, sizeof *composite);
    if (!composite) {
        perror(argv[0]);
        return 1;
    }

    long count = 0, largest = 0;
    for (long n = 2; n <= limit; n++) {
        if (composite[n])
            continue;
        count++;
        largest = n;
        for (long multiple = n * n; multiple <= limit; multiple += n)
            composite[multiple] = true;
    }
    printf("%ld primes up to %ld; the largest is %ld\n", count, limit, largest);
    free(composite);
    return 0;
}
