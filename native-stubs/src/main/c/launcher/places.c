/* The user's private folders, which hold the server's socket and the executables of running programs. */
#include "launcher.h"
#include "run_folder.h"
#include <errno.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

enum { ATTEMPTS = 8, MOST_GROUPS = 1024 };

/* Before glibc 2.33 there is no function stat. */
static int look_at(const char *path, int flags, struct stat *status) { return syscall(SYS_newfstatat, AT_FDCWD, path, status, flags) == 0; }

/* Null unless it is a folder that only this user can enter. Anyone may have made the one in /tmp. */
static char *private_folder(const char *parent, int is_users, int creates) {
    if (!parent || parent[0] != '/') return NULL;
    char *folder = is_users ? format("%s/tenon", parent) : format("%s/tenon-%u", parent, geteuid());
    struct stat status;
    if (creates && mkdir(folder, S_IRWXU) == 0) chmod(folder, S_IRWXU); /* whatever the umask */
    int is_private = look_at(folder, AT_SYMLINK_NOFOLLOW, &status) && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
                     !(status.st_mode & (S_IRWXG | S_IRWXO));
    return is_private ? folder : NULL;
}

/* FNV-1a. */
static uint64_t mix(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

/* Each image has its own server. Null if there is no private folder. */
char *server_socket(int creates) {
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    int is_set = runtime && *runtime;
    char *folder = private_folder(is_set ? runtime : "/tmp", is_set, creates);
    return folder ? format("%s/%08x", folder, (uint32_t)(mix(0, image, strlen(image)) >> 16)) : NULL;
}

static uint64_t mix_identity(uint64_t hash, const char *path, int with_times) {
    struct stat status = {0};
    look_at(path, 0, &status);
    uint64_t fields[] = {status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return mix(hash, fields, with_times ? sizeof fields : 2 * sizeof *fields);
}

/* The build of Tenon, and all that decides which files this process sees and may read. A server's must be the same. */
char *standing(void) {
    static gid_t groups[MOST_GROUPS];
    struct __user_cap_data_struct capabilities[2] = {0};
    char label[256];
    int group_count = getgroups(MOST_GROUPS, groups), file = open("/proc/self/attr/current", O_RDONLY | O_CLOEXEC);
    ssize_t label_size = read(file, label, sizeof label);
    close(file);
    syscall(SYS_capget, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3, 0}, capabilities);
    long numbers[] = {geteuid(), getegid(), capabilities[0].effective, capabilities[1].effective, prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)};
    uint64_t hash = mix(mix(0, numbers, sizeof numbers), groups, group_count > 0 ? group_count * sizeof *groups : 0);
    hash = mix(hash, label, label_size > 0 ? label_size : 0);
    hash = mix_identity(mix_identity(mix_identity(hash, "/", 0), "/proc/self/ns/mnt", 0), "/proc/self/ns/user", 0);
    return format("%016lx-%016lx", mix_identity(0, format("%s/lib/modules", image), 1), hash);
}

/* The system lets nobody write to a file that is being run. */
static int is_not_running(int folder, const char *name) {
    int file = openat(folder, name, O_WRONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (file >= 0) close(file);
    return file >= 0 || errno != ETXTBSY;
}

/* A folder with this process's own number is that of an earlier process, as in a container; or of the program's last run. */
static int is_own_number_in_use;

/* A launcher holds its folder's lock until the program starts. That may go on in another executable, or in a child. */
static int remove_if_left(int parent, const char *name) {
    if (strncmp(name, RUN_FOLDER_PREFIX, strlen(RUN_FOLDER_PREFIX)) != 0) return 1;
    pid_t owner = 0;
    for (const char *digit = name + strlen(RUN_FOLDER_PREFIX); *digit >= '0' && *digit <= '9' && owner < INT_MAX / 10;) owner = 10 * owner + *digit++ - '0';
    if (owner == getpid() ? is_own_number_in_use : syscall(SYS_kill, owner, 0) == 0) return 1;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder >= 0 && flock(folder, LOCK_EX | LOCK_NB) == 0 && for_each_entry(folder, is_not_running)) remove_run_folder(parent, name);
    close(folder);
    return 1;
}

/* The JVM can name only what is UTF-8, and the loader expands a dollar. */
static int is_plain(const char *path) {
    while (*path > 0 && *path != '$') path++;
    return !*path;
}

/* A program that ends removes the private folder if that is empty, which it may be just now. */
static char *run_folder_in(const char *parent, int is_users) {
    struct statvfs mount;
    if (!parent || !is_plain(parent) || statvfs(parent, &mount) != 0 || mount.f_flag & (ST_NOEXEC | ST_RDONLY)) return NULL;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        char *private = private_folder(parent, is_users, 1);
        int all = private ? open(private, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
        if (all < 0) continue;
        for_each_entry(all, remove_if_left);
        close(all);
        char *folder = mkdtemp(format("%s/" RUN_FOLDER_PREFIX "%d-XXXXXX", private, getpid()));
        if (folder && chmod(folder, S_IRWXU) == 0 && flock(open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC), LOCK_EX) == 0) return folder;
    }
    return NULL;
}

/* Null if there is nowhere to write a file and run it. */
char *new_run_folder(int is_again) {
    is_own_number_in_use = is_again;
    char *folder = run_folder_in(getenv("TMPDIR"), 0);
    if (!folder) folder = run_folder_in(getenv("XDG_RUNTIME_DIR"), 1);
    if (!folder) folder = run_folder_in("/tmp", 0);
    return folder ? folder : run_folder_in("/dev/shm", 0);
}

void remove_folder(char *folder) {
    if (!folder) return;
    remove_run_folder(AT_FDCWD, folder);
    *strrchr(folder, '/') = 0;
    rmdir(folder);
}
