package dev.tenon.platform.coff.runtime;

import dev.tenon.core.SymbolState;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.CRuntime;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.host.RuntimeArchive;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.platform.coff.link.ThreadLocalRegion;
import dev.tenon.platform.coff.read.Coff;
import dev.tenon.platform.coff.read.Imports;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Windows' C runtime on Linux. It has exactly the names that the adapters in {@code native-stubs} define. */
public final class WindowsRuntime implements CRuntime, Win64Helpers {
    private static final String ADAPTER_PREFIX = "win64.";

    /** What these register must be taken back when their caller goes. */
    private static final List<String> SERVED_FOR_EACH_UNIT = List.of(
            "atexit",
            "at_quick_exit",
            "_onexit",
            "__cxa_atexit",
            "__cxa_thread_atexit",
            "__tlregdtor",
            "pthread_key_create");

    private final Execution execution;
    private final Map<String, String> dlls = new ConcurrentHashMap<>();
    private final RuntimeArchive adapters;
    private volatile boolean isUsed;

    public WindowsRuntime(Execution execution) {
        this.execution = execution;
        adapters = new RuntimeArchive(execution.runtime(), "<tenon's adapters for Windows>", "win64");
    }

    /** The names whose value is made for each unit, each with the adapter that serves it. */
    public static Map<String, String> perUnitNames() {
        Map<String, String> names = new HashMap<>();
        for (String name : SERVED_FOR_EACH_UNIT) {
            names.put(name, name);
        }
        for (String name : ThreadLocalRegion.RUNTIME_VARIABLES.keySet()) {
            names.put(name, "");
        }
        names.put("__dso_handle", "");
        return names;
    }

    @Override
    public @Nullable Supply find(String name, RuntimeUse use, boolean weak) {
        int separator = name.indexOf(Coff.DLL_SEPARATOR);
        if (name.startsWith(Coff.POINTER_PREFIX)
                || (separator >= 0 && !WindowsNames.isRuntimeDll(Imports.dllOf(name, dlls)))) {
            return null;
        }
        String plain = name.substring(separator + 1);
        if (WindowsNames.isPortableTypeInformation(plain) || WindowsNames.describesProcessor(plain)) {
            return execution.runtime().find(plain, RuntimeUse.FULL, weak);
        }
        isUsed = true;
        return adapters.find(ADAPTER_PREFIX.concat(plain.replace('?', '$').replace('@', '.')));
    }

    /** Notes the names of DLLs that imports know by others. */
    void noteDlls(Map<String, String> names) {
        dlls.putAll(names);
    }

    @Override
    public long helper(String name) {
        return adapters.library().findOrThrow(name).address();
    }

    /** Whether the adapter that has this name is linked. Links nothing. */
    boolean hasLinked(String name) {
        SymbolState state = isUsed ? adapters.library().state(name).orElse(null) : null;
        return state == SymbolState.READY || state == SymbolState.INITIALIZED;
    }

    /** The compiler's own calls, and the operators that the runtime gives to the program's, appear only in objects. */
    @Override
    public boolean mayUse(String name) {
        return name.startsWith("__") || find(name, RuntimeUse.FULL, true) != null;
    }

    @Override
    public @Nullable String whyMissing(String name) {
        int separator = name.indexOf(Coff.DLL_SEPARATOR);
        if (separator >= 0 && !WindowsNames.isRuntimeDll(Imports.dllOf(name, dlls))) {
            return "an import library takes it from " + Imports.dllOf(name, dlls)
                    + ", which cannot be loaded here; hint: link against a library that exports '"
                    + name.substring(separator + 1) + "'";
        }
        boolean pointer = name.startsWith(Coff.POINTER_PREFIX);
        String plain = name.substring(pointer ? Coff.POINTER_PREFIX.length() : separator + 1);
        boolean onLinux = execution.runtime().find(plain, RuntimeUse.FULL, true) != null;
        return WindowsNames.whyMissing(plain, onLinux, pointer || separator >= 0);
    }
}
