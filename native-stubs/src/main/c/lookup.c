/* dlsym and dladdr for linked code in an embedded session. They ask Java, which may link the name first. */
#include "unit.h"
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

void *real_dlsym(void *, const char *) REAL(dlsym);
int real_dladdr1(const void *, Dl_info *, const ElfW(Sym) **, int) REAL(dladdr1);

/* EmbeddedLookups.java has the same numbers. */
enum question { NAME, NEXT_NAME, ADDRESS };

/* Set by Java before any caller starts. */
uintptr_t (*__tenon_lookup_hook)(uintptr_t question, const void *subject, void *detail);

static pid_t process;
static void *main_program;
static int (*get_created_jvms)(void **jvms, int capacity, int *count);

__attribute__((constructor)) static void remember_process(void) {
    process = getpid();
    main_program = dlopen(NULL, RTLD_LAZY);
    get_created_jvms = real_dlsym(RTLD_DEFAULT, "JNI_GetCreatedJavaVMs");
    if (!get_created_jvms) dlerror(); /* Linked code must not find an error that is not its own. */
}

/* When main returns, the launcher destroys the JVM before it calls exit. */
static int is_jvm_destroyed(void) {
    void *jvm;
    int count = 1;
    if (get_created_jvms) get_created_jvms(&jvm, 1, &count);
    return count == 0;
}

/* In a forked child, and as the process exits, there is no JVM to answer. */
static uintptr_t ask(enum question question, const void *subject, void *detail) {
    int has_jvm = !__tenon_jvm_gone && getpid() == process && !is_vm_thread() && !is_jvm_destroyed();
    return __tenon_lookup_hook && has_jvm ? __tenon_lookup_hook(question, subject, detail) : 0;
}

void *__tenon_dlsym(void *handle, const char *name, UNUSED_3, struct unit *caller) {
    int ours = handle == RTLD_DEFAULT || handle == RTLD_NEXT || handle == main_program;
    uintptr_t address = ours ? ask(handle == RTLD_NEXT ? NEXT_NAME : NAME, name, caller) : 0;
    return address ? (void *)address : real_dlsym(handle, name);
}

/* A slab's symbols are spelled for the crash log. Each follows one that has its file's name: see SlabSymbols.java. */
static void keep_only_file(Dl_info *info, const ElfW(Sym) *symbol) {
    const char *strings = info->dli_sname - symbol->st_name;
    while (ELF64_ST_TYPE(symbol->st_info) != STT_FILE) symbol--;
    *info = (Dl_info){.dli_fname = strings + symbol->st_name, .dli_fbase = info->dli_fbase};
}

int __tenon_dladdr(const void *address, Dl_info *info) {
    const ElfW(Sym) *symbol = NULL;
    if (!real_dladdr1(address, info, &symbol, RTLD_DL_SYMENT)) return 0;
    if (symbol && symbol->st_shndx == SHN_LOOS) keep_only_file(info, symbol);
    if (!info->dli_sname) ask(ADDRESS, address, info);
    return 1;
}
