/* dlopen, dlsym and dladdr for a program that owns the process. They never call Java. */
#include "unit.h"
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void *real_dlopen(const char *, int) REAL(dlopen);
void *real_dlsym(void *, const char *) REAL(dlsym);
int real_dladdr(const void *, Dl_info *) REAL(dladdr);

/* Set by Java before the program starts. */
struct {
    void *program;   /* a synthetic DSO with the program's names, that needs its shared libraries */
    void *libraries; /* one that only needs them */
    const char **run_path;
    const char *name;
} __tenon_program_scope;

#define scope __tenon_program_scope

void *__tenon_program_dlopen(const char *name, int flags) {
    for (const char **folder = scope.run_path; name && !strchr(name, '/') && folder && *folder; folder++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s", *folder, name) < PATH_MAX && access(path, F_OK) == 0)
            return real_dlopen(path, flags);
    }
    return real_dlopen(name, flags);
}

void *__tenon_program_dlsym(void *handle, const char *name) {
    if (scope.program && handle == RTLD_NEXT) return real_dlsym(scope.libraries, name);
    if (scope.program && (handle == RTLD_DEFAULT || handle == real_dlopen(NULL, RTLD_LAZY))) {
        void *address = real_dlsym(scope.program, name);
        if (address) return address;
    }
    return real_dlsym(handle, name);
}

static ElfW(Addr) table(const struct link_map *dso, ElfW(Sxword) tag) {
    const ElfW(Dyn) *entry = dso->l_ld;
    while (entry->d_tag != tag) entry++;
    return entry->d_un.d_ptr;
}

int __tenon_program_dladdr(const void *address, Dl_info *info) {
    struct link_map *dso;
    int known = real_dladdr(address, info);
    if (known && info->dli_sname && strchr(info->dli_sname, '[')) info->dli_sname = info->dli_saddr = NULL; /* labelled, for a crash */
    if (!known || info->dli_sname || !scope.program || dlinfo(scope.program, RTLD_DI_LINKMAP, &dso)) return known;
    if (strncmp(info->dli_fname, "/proc/", strlen("/proc/")) == 0) info->dli_fname = scope.name;
    const ElfW(Sym) *symbols = (const void *)table(dso, DT_SYMTAB);
    ElfW(Word) count = ((const ElfW(Word) *)table(dso, DT_HASH))[1];
    for (ElfW(Word) i = 1; i < count; i++) {
        uintptr_t offset = (uintptr_t)address - symbols[i].st_value;
        if (offset == 0 || offset < symbols[i].st_size) {
            info->dli_sname = (const char *)table(dso, DT_STRTAB) + symbols[i].st_name;
            info->dli_saddr = (void *)symbols[i].st_value;
            break;
        }
    }
    return known;
}
