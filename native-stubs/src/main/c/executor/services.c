/* What the JVM calls in any executor. */
#include "executor.h"
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

struct control *control;

/* The bytes before the first element that is a zero byte, or begins with a zero word. */
static size_t measure(const char *start, size_t element_size) {
    if (element_size == 1) return strlen(start);
    const char *end = start;
    while (*(const uint64_t *)end) end += element_size;
    return end - start;
}

/* The name is in the four words. */
static void *find_function(uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    uint64_t name[] = {a, b, c, d, 0};
    return dlsym(RTLD_DEFAULT, (const char *)name);
}

int join_jvm(int file, long offset) {
    control = mmap(NULL, CONTROL_SIZE + CHANNELS * CHANNEL_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    if (control == MAP_FAILED) return 0;
    control->find_function = find_function, control->start_thread = start_thread, control->new_file = new_file;
    control->map_window = map_window, control->forget_window = forget_window, control->measure = measure;
    control->upcall_entry = upcall_entry;
    prepare_windows();
    prepare_channels();
    return 1;
}
