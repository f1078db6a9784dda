package dev.tenon.host.linux;

import dev.tenon.host.StartPolicy;
import java.util.ArrayList;
import java.util.List;

/** The functions of glibc whose use stands in the way of linking, or of freeing code, while a program runs. */
final class Hazards {
    /** With these, frames lie on stacks that no thread is on. The rest are Boost's, libco's, libaco's, libcoro's and minicoro's. */
    static final List<String> TO_SCANNING = List.of(
            "makecontext", "swapcontext", "make_fcontext", "co_create", "aco_create", "coro_create", "mco_create");

    /** After these, code may run in a forked child, in a signal handler, or on a stack that is too small for Java. */
    private static final List<String> HAZARDS = List.of(
            "fork",
            "_Fork",
            "vfork",
            "clone",
            "daemon",
            "forkpty",
            "signal",
            "sigaction",
            "sigset",
            "sysv_signal",
            "__sysv_signal",
            "bsd_signal",
            "makecontext",
            "pthread_attr_setstack",
            "pthread_attr_setstacksize");

    /** In a JVM that goes on, a thread may run these destructors after their library has closed. */
    private static final List<String> EMBEDDED_HAZARDS = List.of("__cxa_thread_atexit", "__cxa_thread_atexit_impl");

    /** A program may ask the system's loader for its names, or take away what linking needs. */
    private static final List<String> PROGRAM_HAZARDS =
            List.of("dlopen", "dlsym", "dladdr", "chroot", "closefrom", "close_range", "setrlimit", "setrlimit64");

    private Hazards() {}

    static List<String> toLaziness(StartPolicy policy) {
        List<String> all = new ArrayList<>(HAZARDS);
        all.addAll(policy.unloadsUnits() ? EMBEDDED_HAZARDS : PROGRAM_HAZARDS);
        return all;
    }
}
