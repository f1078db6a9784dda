package dev.tenon.platform.elf.runtime;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The names whose value is made for each unit, each with the helper in {@code native-stubs} that serves it, if any. */
public final class UnitNames {
    /** What a native linker, or the start files, define. */
    private static final List<String> LINKER_DEFINED = List.of(
            "__dso_handle",
            "_GLOBAL_OFFSET_TABLE_",
            "_TLS_MODULE_BASE_",
            "__executable_start",
            "__ehdr_start",
            "etext",
            "_etext",
            "__etext",
            "data_start",
            "__data_start",
            "edata",
            "_edata",
            "__bss_start",
            "end",
            "_end",
            "__preinit_array_start",
            "__preinit_array_end",
            "__init_array_start",
            "__init_array_end",
            "__fini_array_start",
            "__fini_array_end");

    /** In a JVM that goes on, whatever code registers must be taken back when that code goes. */
    public static final Map<String, String> EMBEDDED = with(Map.of(
            "atexit", "__tenon_atexit",
            "on_exit", "__tenon_on_exit",
            "__cxa_atexit", "__tenon_cxa_atexit",
            "__cxa_finalize", "__tenon_cxa_finalize",
            "__cxa_thread_atexit", "__tenon_thread_atexit",
            "__cxa_thread_atexit_impl", "__tenon_thread_atexit",
            "pthread_key_create", "__tenon_key_create",
            "pthread_key_delete", "__tenon_key_delete",
            "dlsym", "__tenon_dlsym",
            "dladdr", "__tenon_dladdr"));

    /** A program that owns the process registers with the C library itself. */
    public static final Map<String, String> PROGRAM = with(Map.of(
            "atexit", "__tenon_program_atexit",
            "dlopen", "__tenon_program_dlopen",
            "dlsym", "__tenon_program_dlsym",
            "dladdr", "__tenon_program_dladdr"));

    private UnitNames() {}

    private static Map<String, String> with(Map<String, String> own) {
        Map<String, String> all = new HashMap<>(own);
        for (String name : LINKER_DEFINED) {
            all.put(name, "");
        }
        all.put("at_quick_exit", "__tenon_at_quick_exit");
        all.put("pthread_atfork", "__tenon_atfork");
        all.put("__pthread_atfork", "__tenon_atfork");
        return Map.copyOf(all);
    }
}
