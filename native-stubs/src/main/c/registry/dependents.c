/* Whether any loaded library needs another by name. Only here can the loader's list be read under its lock. */
#include "registry.h"

#include <link.h>
#include <string.h>

static int needs(struct dl_phdr_info *module, __attribute__((unused)) size_t size, void *name) {
    const ElfW(Dyn) *dynamic = NULL;
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC) dynamic = (void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
    uintptr_t strings = 0;
    for (const ElfW(Dyn) *tag = dynamic; tag && tag->d_tag != DT_NULL; tag++)
        if (tag->d_tag == DT_STRTAB) strings = tag->d_un.d_ptr;
    /* The loader relocates the section, unless it is read-only. */
    if (strings < module->dlpi_addr) strings += module->dlpi_addr;
    for (const ElfW(Dyn) *tag = dynamic; tag && tag->d_tag != DT_NULL; tag++)
        if (tag->d_tag == DT_NEEDED && strcmp((char *)strings + tag->d_un.d_val, name) == 0) return 1;
    return 0;
}

EXPORT long tenon_is_needed(char *name) { return dl_iterate_phdr(needs, name); }
