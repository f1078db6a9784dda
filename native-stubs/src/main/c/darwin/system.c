/* What a program can ask about the system and about its own limits. */
#include "darwin.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

long darwin_sysconf(int name) {
    switch (name) {
    case 1: return sysconf(_SC_ARG_MAX);
    case 2: return sysconf(_SC_CHILD_MAX);
    case 3: return sysconf(_SC_CLK_TCK);
    case 4: return sysconf(_SC_NGROUPS_MAX);
    case 5: return sysconf(_SC_OPEN_MAX);
    case 15: return sysconf(_SC_LINE_MAX);
    case 29: return sysconf(_SC_PAGESIZE);
    case 56: return sysconf(_SC_IOV_MAX);
    case 57: return sysconf(_SC_NPROCESSORS_CONF);
    case 58: return sysconf(_SC_NPROCESSORS_ONLN);
    case 71: return sysconf(_SC_GETPW_R_SIZE_MAX);
    case 72: return sysconf(_SC_HOST_NAME_MAX);
    case 93: return sysconf(_SC_THREAD_STACK_MIN);
    case 200: return sysconf(_SC_PHYS_PAGES);
    default: return fail(EINVAL);
    }
}

size_t darwin_confstr(int name, char *text, size_t room) {
    enum { DARWIN_CS_PATH = 1, DARWIN_CS_USER_TEMP_DIR = 65537 };
    if (name == DARWIN_CS_PATH) return confstr(_CS_PATH, text, room);
    if (name != DARWIN_CS_USER_TEMP_DIR) return fail(EINVAL), 0;
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder) folder = P_tmpdir;
    return snprintf(text, room, "%s%s", folder, strchr(folder, 0)[-1] == '/' ? "" : "/") + 1;
}

/* Each name has its number under CTL_HW, if it has one, and the size of its value. */
static const struct fact {
    const char *name;
    int number, size, question;
} facts[] = {
    {"hw.ncpu", 3, 4, _SC_NPROCESSORS_CONF},         {"hw.activecpu", 25, 4, _SC_NPROCESSORS_ONLN},
    {"hw.logicalcpu", -1, 4, _SC_NPROCESSORS_ONLN},  {"hw.logicalcpu_max", -1, 4, _SC_NPROCESSORS_CONF},
    {"hw.memsize", 24, 8, _SC_PHYS_PAGES},           {"hw.physmem", 5, 4, _SC_PHYS_PAGES},
    {"hw.pagesize", 7, 4, _SC_PAGESIZE},             {"hw.cachelinesize", 16, 4, _SC_LEVEL1_DCACHE_LINESIZE},
    {"hw.l1dcachesize", 18, 4, _SC_LEVEL1_DCACHE_SIZE}, {"hw.l2cachesize", 20, 4, _SC_LEVEL2_CACHE_SIZE},
};

/* A caller may have room for either width, and gets the one that the value fits. Darwin caps hw.physmem at 2 GiB. */
static int tell(const struct fact *fact, void *result, size_t *room, const void *new_value) {
    if (fact == facts + COUNT(facts)) return fail(ENOENT);
    if (new_value) return fail(EPERM);
    uint64_t value = sysconf(fact->question) * (fact->question == _SC_PHYS_PAGES ? sysconf(_SC_PAGESIZE) : 1);
    if (fact->size == 4 && value > 1u << 31) value = 1u << 31;
    if (!room) return 0;
    size_t size = !result || *room < sizeof(int32_t) ? (size_t)fact->size : *room >= sizeof value ? sizeof value : 4;
    if (result && (*room < size || (size == 4 && value > UINT32_MAX))) return fail(ENOMEM);
    if (result) memcpy(result, &value, size);
    *room = size;
    return 0;
}

int darwin_sysctlbyname(const char *name, void *result, size_t *room, const void *new_value) {
    const struct fact *fact = facts;
    while (fact < facts + COUNT(facts) && strcmp(fact->name, name) != 0) fact++;
    return tell(fact, result, room, new_value);
}

int darwin_sysctl(const int *path, unsigned length, void *result, size_t *room, const void *new_value) {
    enum { DARWIN_CTL_HW = 6 };
    if (length != 2 || path[0] != DARWIN_CTL_HW || path[1] < 0) return fail(ENOENT);
    const struct fact *fact = facts;
    while (fact < facts + COUNT(facts) && fact->number != path[1]) fact++;
    return tell(fact, result, room, new_value);
}

int darwin_uname(char names[5][256]) {
    struct utsname host;
    if (uname(&host) != 0) return -1;
    const char *fields[] = {host.sysname, host.nodename, host.release, host.version, host.machine};
    for (size_t i = 0; i < COUNT(fields); i++) strcpy(names[i], fields[i]);
    return 0;
}

int darwin_issetugid(void) { return getauxval(AT_SECURE) != 0; }

/* By Darwin's number. Its infinity is the greatest signed number. */
static const int limits[] = {RLIMIT_CPU, RLIMIT_FSIZE,   RLIMIT_DATA,  RLIMIT_STACK, RLIMIT_CORE,
                             RLIMIT_AS,  RLIMIT_MEMLOCK, RLIMIT_NPROC, RLIMIT_NOFILE};

static rlim_t at_most(rlim_t limit, rlim_t infinity) { return limit >= INT64_MAX ? infinity : limit; }

int darwin_getrlimit(unsigned which, struct rlimit *limit) {
    if (which >= COUNT(limits) || getrlimit(limits[which], limit) != 0) return fail(EINVAL);
    *limit = (struct rlimit){at_most(limit->rlim_cur, INT64_MAX), at_most(limit->rlim_max, INT64_MAX)};
    return 0;
}

int darwin_setrlimit(unsigned which, const struct rlimit *limit) {
    struct rlimit host = {at_most(limit->rlim_cur, RLIM_INFINITY), at_most(limit->rlim_max, RLIM_INFINITY)};
    return which < COUNT(limits) ? setrlimit(limits[which], &host) : fail(EINVAL);
}

/* The same structure, but Darwin counts the resident size in bytes. */
int darwin_getrusage(int who, struct rusage *usage) {
    if (who != RUSAGE_SELF && who != RUSAGE_CHILDREN) return fail(EINVAL);
    if (getrusage(who, usage) != 0) return -1;
    usage->ru_maxrss *= 1024;
    return 0;
}
