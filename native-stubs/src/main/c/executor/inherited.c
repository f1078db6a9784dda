#include "inherited.h"
#include <dirent.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SYS_CLOSE_RANGE = 436 };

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
