#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <unistd.h>

#ifdef LIBRARY
void fail() { throw std::runtime_error("thrown"); }
__attribute__((destructor)) static void last() { std::puts("library ends"); }
#else
void fail();

char zeros[(3 << 20) + 5000];
alignas(4096) int aligned = 6;
thread_local int own = 7;

int main() {
    std::printf("page size %d\n", getpagesize());
    std::printf("%d %d\n", std::count(zeros, zeros + sizeof zeros, 0) == sizeof zeros, ++own);
    void *volatile address = &aligned;
    std::printf("%d %d\n", aligned, reinterpret_cast<std::uintptr_t>(address) % 4096 == 0);
    try {
        fail();
    } catch (const std::exception &e) {
        std::puts(e.what());
    }
}
#endif
