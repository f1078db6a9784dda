package dev.tenon.host.linux;

/** The shared libraries of the C and C++ runtime, in the order in which they are searched. */
enum GlibcPart {
    C("libc.so.6", ""),
    // In a process, the C library's handle finds these too.
    DYNAMIC_LINKER(LinuxMachine.OWN.name.equals("x86_64") ? "ld-linux-x86-64.so.2" : "ld-linux-aarch64.so.1", ""),
    // Separate libraries before glibc 2.34.
    THREADS("libpthread.so.0", ""),
    LOADER("libdl.so.2", ""),
    REAL_TIME("librt.so.1", ""),
    TERMINALS("libutil.so.1", ""),
    ADDRESSES("libanl.so.1", ""),
    // The script that -lm finds names both.
    VECTOR_MATH("libmvec.so.1", ""),
    MATH("libm.so.6", "-lm"),
    CXX("libstdc++.so.6", "-lstdc++"),
    ATOMICS("libatomic.so.1", "-latomic"),
    UNWINDER("libgcc_s.so.1", "");

    final String soname;
    /** Empty if every link has it. */
    final String option;

    GlibcPart(String soname, String option) {
        this.soname = soname;
        this.option = option;
    }

    boolean mayHave(String name) {
        return switch (this) {
            case C, THREADS, LOADER, MATH -> true;
            case DYNAMIC_LINKER -> isLinkersName(name);
            case REAL_TIME -> isRealTimeName(name);
            case TERMINALS ->
                name.endsWith("pty") || name.startsWith("login") || name.equals("logout") || name.equals("logwtmp");
            case ADDRESSES -> name.startsWith("gai_") || name.equals("getaddrinfo_a");
            case VECTOR_MATH -> name.startsWith("_ZGV") && name.length() > 4 && Character.isLowerCase(name.charAt(4));
            case CXX -> isCxxName(name);
            case ATOMICS -> name.startsWith("__atomic_") || name.startsWith("atomic_");
            case UNWINDER -> name.startsWith("_Unwind_") || name.startsWith("__");
        };
    }

    private static boolean isLinkersName(String name) {
        return name.startsWith("_r")
                || name.startsWith("_dl_")
                || name.startsWith("__tls_")
                || name.startsWith("__libc_")
                || name.startsWith("__rseq_")
                || name.endsWith("_chk_guard");
    }

    private static boolean isRealTimeName(String name) {
        return name.startsWith("aio_")
                || name.startsWith("lio_")
                || name.startsWith("mq_")
                || name.startsWith("__mq_")
                || name.startsWith("shm_")
                || name.startsWith("timer_");
    }

    private static boolean isCxxName(String name) {
        return name.startsWith("_Z")
                || name.startsWith("__cxa_")
                || name.startsWith("__gxx_")
                || name.equals("__dynamic_cast")
                || name.equals("__once_proxy");
    }
}
