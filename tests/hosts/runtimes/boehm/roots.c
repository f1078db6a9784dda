/* Keeps objects from every kind of root, while two threads make garbage. */
#define GC_THREADS
#include <gc.h>
#include <pthread.h>
#include <stdio.h>

enum { COUNT = 500, LARGE = 1 << 16 };

static long *zeroed[COUNT], *filled[COUNT] = {(long *)1};
static long *large[LARGE]; /* The medium model puts it apart from the other variables. */

__attribute__((noinline)) static void fill(long **table) {
    for (int i = 0; i < COUNT; i++) (table[i] = GC_MALLOC(4 * sizeof(long)))[2] = i + 1;
}

__attribute__((noinline)) static int intact(long **table) {
    int count = 0;
    for (int i = 0; i < COUNT; i++) count += table[i][2] == i + 1;
    return count;
}

static void *litter(void *unused) {
    for (int i = 0; i < 200000; i++) ((long *)GC_MALLOC(4 * sizeof(long)))[2] = -1;
    return unused;
}

int run(void) {
    long *local[COUNT];
    pthread_t other;
    GC_INIT();
    fill(zeroed), fill(filled), fill(large), fill(local);
    GC_gcollect();
    pthread_create(&other, NULL, litter, NULL);
    litter(NULL);
    pthread_join(other, NULL);
    printf("intact: %d %d %d %d\n", intact(zeroed), intact(filled), intact(large), intact(local));
    return fflush(stdout);
}
