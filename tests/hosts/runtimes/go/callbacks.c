#include "_cgo_export.h"
#include <pthread.h>

int twice_through_go(int x) { return twice(x); }

static void *double_it(void *x) {
    *(int *)x = twice(*(int *)x);
    return NULL;
}

int on_new_thread(int x) {
    pthread_t thread;
    pthread_create(&thread, NULL, double_it, &x);
    pthread_join(thread, NULL);
    return x;
}
