/* What the JVM calls in any executor. */
#include "executor.h"
#include <dirent.h>
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SYS_CLOSE_RANGE = 436 };

struct control *control;

/* Not strtol, which newer headers replace with a function that older C libraries lack. */
long parse_number(const char *digits) {
    long value = 0;
    while (*digits >= '0' && *digits <= '9') value = 10 * value + *digits++ - '0';
    return value;
}

/* The JVM leaves many of its descriptors open across exec. */
void close_inherited_files(void) {
    if (syscall(SYS_CLOSE_RANGE, STDERR_FILENO + 1, ~0u, 0) == 0) return;
    DIR *folder = opendir("/proc/self/fd");
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        long file = parse_number(entry->d_name);
        if (file > STDERR_FILENO && file != dirfd(folder)) close(file);
    }
    if (folder) closedir(folder);
}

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
