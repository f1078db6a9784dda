package dev.tenon.host.linux;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SessionContext;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.DynamicLoader;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.ProgramStart;
import dev.tenon.host.ThreadWatch;
import dev.tenon.host.common.FloatState;
import dev.tenon.host.common.ProcessHost;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** One session's hold on a Linux process. */
sealed class LinuxHost extends ProcessHost permits IsolatedHost {
    /** The demangler recurses once for each part of a name. */
    private static final int MAX_DEMANGLED_LENGTH = 2000;

    private static volatile boolean reachesCLibrary;

    final LinuxProcess process;

    private final DynamicLoader loader;
    private final List<Tool> tools = new CopyOnWriteArrayList<>();

    private @Nullable DlHandle demangler;
    private volatile @Nullable List<Path> folders;

    LinuxHost(LinuxProcess process) {
        this.process = process;
        loader = new LinuxLoader(process, this);
        SlabAllocator.in(process).sessionOpened();
        RegistryUsers.in(process).addUser();
    }

    @Override
    public @Nullable ThreadWatch threads() {
        return RegistryUsers.in(process).ifLoaded();
    }

    @Override
    protected @Nullable FloatState saveFloatState() {
        return process.floatState();
    }

    /** Not asked when a session opens, which need not wait for the JDK's linker. */
    private static void checkCLibraryIsInReach() {
        if (!reachesCLibrary
                && Linker.nativeLinker().defaultLookup().find("mmap").isEmpty()) {
            throw Origin.NONE.error(
                    Problem.Kind.HOST_FAILURE,
                    "the JVM cannot reach the C library",
                    "hint: it lacked descriptors, address space or executable memory at its one attempt");
        }
        CLibraryCheck.check();
        reachesCLibrary = true;
    }

    @Override
    public Host isolate(long timeoutNanos) {
        checkCLibraryIsInReach();
        return IsolatedHost.start(this, timeoutNanos, null);
    }

    @Override
    public Host forProgram(SessionContext.Program program) {
        checkCLibraryIsInReach();
        return IsolatedHost.start(this, Long.MAX_VALUE, program);
    }

    ProgramStart newProgramStart(SessionContext session) {
        throw new IllegalStateException("a program runs in an executor");
    }

    @Override
    public String nativeFormat() {
        return "ELF";
    }

    @Override
    public String triple() {
        return LinuxMachine.OWN.name + "-unknown-linux-gnu";
    }

    @Override
    public String classifier() {
        return "linux-" + LinuxMachine.OWN.name;
    }

    @Override
    public void export(Export export) {
        ExportDso.load(export);
    }

    @Override
    public long callOnUnload(UnloadCleanups.Stage stage, long function) {
        return LibcCleanups.in(process).call(stage, function);
    }

    @Override
    public long finalizeOnUnload(long owner) {
        return LibcCleanups.in(process).unregister(owner);
    }

    @Override
    protected void armUnloadCleanups() {
        LibcCleanups.in(process).arm();
    }

    @Override
    public boolean runs(String format) {
        return true;
    }

    @Override
    public HostRuntime newRuntime(SessionContext session) {
        return new GlibcRuntime(session, this);
    }

    @Override
    public @Nullable SharedLibrary openLibrary(String name) {
        return loader().open(name);
    }

    @Override
    public synchronized String demangle(String name) {
        if (!name.startsWith("_Z") || name.length() > MAX_DEMANGLED_LENGTH) {
            return name;
        }
        demangler = demangler == null ? DlHandle.tryOpen(process, "libstdc++.so.6", 0) : demangler;
        if (demangler == null) {
            return name;
        }
        try (Arena arena = process.confinedArena()) {
            long text = call(demangler.find("__cxa_demangle"), NativeMemory.string(arena, name), 0, 0, 0);
            String demangled = text == 0 ? name : process.getString(text);
            call(process.addressOf(CFunction.FREE), text, 0, 0, 0);
            return demangled;
        }
    }

    @Override
    public CodeMemory memory() {
        checkCLibraryIsInReach();
        if (tools.isEmpty()) {
            return SlabAllocator.in(process);
        }
        return SlabAllocator.in(process)
                .mapping(tools.contains(Tool.DEBUGGER) ? CodeMapping.PRIVATE_FILE : CodeMapping.ANONYMOUS);
    }

    @Override
    public AutoCloseable openCodeTo(Tool tool) {
        tools.add(tool);
        int debuggers = tool == Tool.DEBUGGER ? 1 : 0;
        LibraryNames.DEBUGGERS.addAndGet(debuggers);
        return () -> LibraryNames.DEBUGGERS.addAndGet(tools.remove(tool) ? -debuggers : 0);
    }

    @Override
    public DynamicLoader loader() {
        checkCLibraryIsInReach();
        return loader;
    }

    @Override
    public List<Path> libraryFolders() {
        List<Path> known = folders == null ? LibraryFolders.forSession() : folders;
        folders = known;
        return known;
    }

    @Override
    public long callResolver(long resolver) {
        return LinuxMachine.OWN.callResolver(process, resolver);
    }

    @Override
    public boolean isCode(long address) {
        return new AddressSpace(process).isExecutable(address);
    }

    @Override
    public void close() {
        synchronized (this) {
            if (demangler != null) {
                demangler.close();
                demangler = null;
            }
        }
        super.close();
        SlabAllocator.in(process).sessionClosed();
        RegistryUsers.in(process).removeUser();
    }
}
