/* No library: this holds the adapters' flags and structures to Darwin's own headers. */
#include "common.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __APPLE__
#include <malloc/malloc.h>
#include <sys/sysctl.h>
#define st_mtim st_mtimespec
#endif

static void paths(const char *name) {
    struct stat status;
    struct timeval times[2];
    char target[8];
    SHOW(mkdirat(AT_FDCWD, name, 0700));
    int folder = open(name, O_RDONLY | O_DIRECTORY), file = openat(folder, "file", O_CREAT | O_RDWR, 0600);
    SHOW(symlinkat("file", folder, "link")), SHOW(readlinkat(folder, "link", target, sizeof target));
    SHOW(linkat(folder, "link", folder, "hard", AT_SYMLINK_FOLLOW)), SHOW(fchmodat(folder, "hard", 0640, 0));
    fstatat(folder, "link", &status, AT_SYMLINK_NOFOLLOW), SHOW(S_ISLNK(status.st_mode));
    memset(times, -1, sizeof times), times[0].tv_sec = times[1].tv_sec = 1000, times[0].tv_usec = times[1].tv_usec = 5;
    SHOW(futimes(file, times)), SHOW(utimensat(folder, "file", (struct timespec[]){{0, UTIME_NOW}, {0, UTIME_OMIT}}, 0));
    fstatat(folder, "link", &status, 0), SHOW(status.st_mode), SHOW(status.st_nlink), SHOW(status.st_mtim.tv_nsec);
    SHOW(renameat(folder, "hard", folder, "moved")), SHOW(faccessat(folder, "moved", R_OK, AT_EACCESS));
    SHOW(unlinkat(AT_FDCWD, name, AT_REMOVEDIR)), SHOW(errno == ENOTEMPTY);
    DIR *listing = fdopendir(folder);
    for (struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch("*[EKD]", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0) SHOW(unlinkat(folder, entry->d_name, 0));
    SHOW(unlinkat(AT_FDCWD, name, AT_REMOVEDIR));
}

static void waiting(void) {
    int ends[2];
    fd_set readable;
    SHOW(pipe(ends));
    struct pollfd entries[] = {{ends[0], POLLIN}, {ends[1], POLLOUT}};
    SHOW(poll(entries, 2, 0)), SHOW(entries[0].revents), SHOW(entries[1].revents == POLLOUT);
    FD_ZERO(&readable);
    FD_SET(ends[0], &readable), SHOW(select(ends[0] + 1, &readable, NULL, NULL, &(struct timeval){0, 1000}));
    SHOW(write(ends[1], "x", 1)), close(ends[1]);
    FD_SET(ends[0], &readable), SHOW(select(ends[0] + 1, &readable, NULL, NULL, NULL)), SHOW(!!FD_ISSET(ends[0], &readable));
    SHOW(poll(entries, 1, -1)), SHOW(entries[0].revents == (POLLIN | POLLHUP));
}

static void machine(void) {
    struct utsname names;
    struct rlimit limit;
    struct statvfs volume;
    struct passwd *user = getpwuid(0);
    uname(&names), printf(" %s %s %s %s", names.machine, names.release, user->pw_name, user->pw_shell);
    getrlimit(RLIMIT_NOFILE, &limit), SHOW(limit.rlim_max), getrlimit(RLIMIT_AS, &limit), SHOW(limit.rlim_cur == RLIM_INFINITY);
    statvfs(".", &volume), SHOW(volume.f_frsize), SHOW(volume.f_namemax), SHOW(pathconf(".", _PC_NAME_MAX)), SHOW(sysconf(_SC_IOV_MAX));
#ifdef __APPLE__
    int processors;
    uint64_t memory;
    sysctl((int[]){CTL_HW, HW_AVAILCPU}, 2, &processors, &(size_t){sizeof processors}, NULL, 0), SHOW(processors);
    sysctlbyname("hw.memsize", &memory, &(size_t){sizeof memory}, NULL, 0), SHOW(memory);
    malloc_zone_t *zone = malloc_create_zone(0, 0);
    malloc_set_zone_name(zone, "own"), printf(" %s", zone->zone_name), SHOW(zone->size(zone, zone->malloc(zone, 100)) >= 100);
#else
    SHOW(sysconf(_SC_NPROCESSORS_ONLN)), SHOW(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)), printf(" own 1");
#endif
}

int main(int count, char **names) {
    paths(names[1]), waiting(), machine();
    return puts("") < 0;
}
