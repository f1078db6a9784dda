#include <pthread.h>

int calls;
__thread int shared = 100;

void small_pic(void), large_pic(void), traditional(void), absolute(void), tiny(void), large(void), near_tls(void),
    clang_large(void), clang_tiny(void), clang_dynamic(void), protected(void);

static void *all(void *unused) {
    small_pic(), large_pic(), traditional(), absolute(), tiny(), large(), near_tls();
    clang_large(), clang_tiny(), clang_dynamic(), protected();
    return unused;
}

int main(void) {
    pthread_t thread;
    all(0);
    pthread_create(&thread, 0, all, 0);
    pthread_join(thread, 0);
    all(0);
}
