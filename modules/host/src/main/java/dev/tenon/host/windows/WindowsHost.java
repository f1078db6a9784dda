package dev.tenon.host.windows;

import dev.tenon.core.link.Host;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.FloatState;
import dev.tenon.host.common.ProcessHost;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One session's hold on a Windows process. */
final class WindowsHost extends ProcessHost {
    /** The demangler recurses once for each part of a name. */
    private static final int MAX_DEMANGLED_LENGTH = 2000;
    /** Leaves out calling conventions and access. */
    private static final int PLAIN_DECLARATION = 0x2 | 0x80;

    private static volatile long fegetenv;
    private static volatile long fesetenv;

    private final CodeRegion memory = CodeRegion.join();

    private WindowsHost() {}

    /** Of this type, so that other systems need not load the class to verify the provider. */
    static Host open() {
        return new WindowsHost();
    }

    @Override
    public String nativeFormat() {
        return "COFF";
    }

    @Override
    public String triple() {
        return "x86_64-pc-windows-msvc";
    }

    @Override
    public String classifier() {
        return "windows-x86_64";
    }

    @Override
    public HostRuntime newRuntime(SessionContext session) {
        return new WindowsDlls(session, this);
    }

    @Override
    public CodeMemory memory() {
        return memory;
    }

    @Override
    public @Nullable SharedLibrary openLibrary(String name) {
        return Dll.open(name);
    }

    @Override
    public List<Path> libraryFolders() {
        return ToolchainFolders.ALL;
    }

    @Override
    protected FloatState saveFloatState() {
        if (fesetenv == 0) {
            try (Dll runtime = Objects.requireNonNull(Dll.open("ucrtbase.dll"), "the JVM itself needs it")) {
                fegetenv = runtime.find("fegetenv");
                fesetenv = runtime.find("fesetenv");
            }
        }
        return new FloatState(fegetenv, fesetenv);
    }

    @Override
    public boolean isCode(long address) {
        return Pages.isExecutable(address);
    }

    /** The system knows Microsoft's decoration, and not MinGW's. */
    @Override
    public String demangle(String name) {
        if (!name.startsWith("?") || name.length() > MAX_DEMANGLED_LENGTH) {
            return name;
        }
        try (Arena arena = Arena.ofConfined();
                Dll runtime = Dll.open("ucrtbase.dll")) {
            if (runtime == null) {
                return name;
            }
            long decorated = arena.allocateFrom(name).address();
            long free = runtime.find("free");
            long text = call(
                    runtime.find("__unDName"),
                    new long[] {0, decorated, 0, runtime.find("malloc"), free, PLAIN_DECLARATION});
            String demangled = text == 0 ? name : NativeMemory.getString(text);
            call(free, text, 0, 0, 0);
            return demangled;
        }
    }

    @Override
    public void close() {
        super.close();
        memory.leave();
    }
}
