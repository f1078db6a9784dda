package dev.tenon.host.linux;

/** The functions of the C library that Tenon calls in whichever process runs the code. */
enum CFunction {
    CLOSE("close"),
    CXA_FINALIZE("__cxa_finalize"),
    DLCLOSE("dlclose"),
    DLERROR("dlerror"),
    DLINFO("dlinfo"),
    DLOPEN("dlopen"),
    DLSYM("dlsym"),
    DLVSYM("dlvsym"),
    FREE("free"),
    FTRUNCATE("ftruncate"),
    GETAUXVAL("getauxval"),
    MADVISE("madvise"),
    MEMFD_CREATE("memfd_create"),
    MMAP("mmap"),
    MPROTECT("mprotect"),
    MREMAP("mremap"),
    MUNMAP("munmap"),
    REGISTER_ATFORK("__register_atfork"),
    SHMAT("shmat"),
    SHMCTL("shmctl"),
    SHMGET("shmget"),
    SYSCALL("syscall"),
    SYSCONF("sysconf");

    final String symbol;

    CFunction(String symbol) {
        this.symbol = symbol;
    }
}
