#include <cmath>
#include <cstdlib>
#include <dlfcn.h>
#include <iostream>
#include <pthread.h>
#include <sys/stat.h>
#include <thread>
#include <time.h>
#include <unistd.h>

__attribute__((target_clones("avx2", "default"))) static int twice(int x) { return 2 * x; }

int main(int count, char **) {
    struct stat status;
    std::cout << stat("main.o", &status) << S_ISREG(status.st_mode) << fstat(1, &status) << lstat("none", &status) << '\n';
    std::cout << !!__builtin_cpu_supports("sse2") << !!__builtin_cpu_supports("avx2") << __builtin_cpu_is("amd") << '\n';
    volatile _Float16 half = count / 3.0f;
    std::cout << twice(count) << ' ' << float(half) << ' ' << std::cbrt(count + 26.0) << '\n';
    std::thread([] { std::cout << !!dlsym(RTLD_DEFAULT, "puts") << '\n'; }).join();
    timer_t timer;
    std::cout << timer_create(CLOCK_MONOTONIC, nullptr, &timer) << pthread_atfork(nullptr, nullptr, nullptr) << '\n';
    at_quick_exit([] { _exit(3); });
    std::cout.flush();
    quick_exit(0);
}
