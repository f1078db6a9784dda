package dev.tenon.host.windows;

import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.NativeHost;
import dev.tenon.host.ProgramStart;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.GroupLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The DLLs of Windows and of its C runtimes. Each is opened when a name may be in it, and stays open for good. By itself
 * this is the Universal C Runtime, which the JVM and Tenon's helpers use. All of it happens under the link lock.
 */
public final class WindowsDlls extends HostRuntime {
    public static final String UNIVERSAL = "ucrtbase.dll";
    /** The runtime that Windows itself uses, and so do most builds of MinGW. */
    public static final String OLD = "msvcrt.dll";

    /** What both toolchains add to every link. */
    public static final List<String> SYSTEM = List.of("kernel32.dll", "advapi32.dll", "user32.dll", "shell32.dll");

    /** The runtime's own come before the system's, and those before ntdll's copies of the C library. */
    private static final List<String> FOR_HELPERS = List.of("vcruntime140.dll", UNIVERSAL, "kernel32.dll", "ntdll.dll");

    private static final String OLD_PREFIX = "__tenon_msvcrt_";
    /** What GNU ld reserves, which is twice what Microsoft's linker does. */
    private static final long MAIN_STACK = 2 << 20;

    /** After these, code may run in a handler of faults, or on a stack that the JVM does not know. */
    private static final List<String> HAZARDS = withImports(
            "signal",
            "AddVectoredExceptionHandler",
            "SetUnhandledExceptionFilter",
            "CreateFiber",
            "CreateFiberEx",
            "FlsAlloc",
            "__cxa_thread_atexit",
            "__tlregdtor");

    private final Map<String, @Nullable SharedLibrary> opened = new HashMap<>();
    private @Nullable ProgramStart start;

    WindowsDlls(SessionContext session, NativeHost host) {
        super(session, host);
    }

    private static List<String> withImports(String... names) {
        List<String> all = new ArrayList<>(List.of(names));
        for (String name : names) {
            all.add("__imp_".concat(name));
        }
        return List.copyOf(all);
    }

    /** Null if the system does not have it. */
    public @Nullable SharedLibrary open(String dll) {
        session.linkLock().lock();
        try {
            if (!opened.containsKey(dll)) {
                opened.put(dll, host.openLibrary(dll));
            }
            return opened.get(dll);
        } finally {
            session.linkLock().unlock();
        }
    }

    /** The export of the first of these that has it. */
    public @Nullable Supply findIn(List<String> dlls, String name) {
        for (String dll : dlls) {
            SharedLibrary library = open(dll);
            long address = library == null ? 0 : library.find(name);
            if (address != 0) {
                return new Supply(address, null);
            }
        }
        return null;
    }

    @Override
    public @Nullable Supply find(String name, RuntimeUse use, boolean weak) {
        if (name.startsWith(OLD_PREFIX)) {
            return findIn(List.of(OLD), name.substring(OLD_PREFIX.length()));
        } else if (name.startsWith(REAL_PREFIX)) {
            return findIn(FOR_HELPERS, name.substring(REAL_PREFIX.length()));
        }
        return name.startsWith(HELPER_PREFIX) ? new Supply(0, helpers()) : findIn(FOR_HELPERS, name);
    }

    @Override
    public boolean mayUse(String name) {
        return false;
    }

    @Override
    public List<String> openedLibraries() {
        return List.copyOf(opened.keySet());
    }

    /** Constructors are passed nothing. */
    @Override
    public long environment() {
        return 0;
    }

    @Override
    public void atProgramExit(long function) {
        host.call(helper("__tenon_atexit"), function, 0, 0, 0);
    }

    @Override
    public long harmlessFunction() {
        return function("GetCurrentProcessId");
    }

    @Override
    public synchronized ProgramStart programStart() {
        start = start == null
                ? new ProgramInJvm(this, host, Objects.requireNonNull(session.program()), MAIN_STACK)
                : start;
        return start;
    }

    @Override
    public List<String> hazardsToLaziness() {
        return HAZARDS;
    }

    @Override
    public List<String> hazardsToScanning() {
        return withImports("CreateFiber", "CreateFiberEx");
    }

    /** The address of a result in memory comes before the guard. */
    @Override
    public String guardFrame(FunctionDescriptor function) {
        long size = function.returnLayout().orElse(null) instanceof GroupLayout result ? result.byteSize() : 1;
        return size > Long.BYTES || Long.bitCount(size) != 1 ? "__tenon_guard_with_result" : "__tenon_guard";
    }
}
