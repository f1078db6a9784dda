package dev.tenon.host.linux;

import java.util.HashMap;
import java.util.Map;

/** The names whose value is made for each unit, each with the helper in {@code native-stubs} that serves it, if any. */
final class UnitNames {

    /** In a JVM that goes on, whatever code registers must be taken back when that code goes. */
    static final Map<String, String> EMBEDDED = with(Map.of(
            "atexit", "__tenon_atexit",
            "on_exit", "__tenon_on_exit",
            "__cxa_atexit", "__tenon_cxa_atexit",
            "__cxa_finalize", "__tenon_cxa_finalize",
            "__cxa_thread_atexit", "__tenon_thread_atexit",
            "__cxa_thread_atexit_impl", "__tenon_thread_atexit",
            "pthread_key_create", "__tenon_key_create",
            "tss_create", "__tenon_tss_create",
            "dlsym", "__tenon_dlsym",
            "dladdr", "__tenon_dladdr"));

    /** A program that owns the process registers with the C library itself. */
    static final Map<String, String> PROGRAM = with(Map.of(
            "atexit", "__tenon_program_atexit",
            "dlopen", "__tenon_program_dlopen",
            "dlsym", "__tenon_program_dlsym",
            "dladdr", "__tenon_program_dladdr"));

    private UnitNames() {}

    private static Map<String, String> with(Map<String, String> own) {
        Map<String, String> all = new HashMap<>(own);
        all.put("__dso_handle", "");
        all.put("at_quick_exit", "__tenon_at_quick_exit");
        all.put("pthread_atfork", "__tenon_atfork");
        all.put("__pthread_atfork", "__tenon_atfork");
        return Map.copyOf(all);
    }
}
