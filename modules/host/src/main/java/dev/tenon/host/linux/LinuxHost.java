package dev.tenon.host.linux;

import dev.tenon.core.link.Estate;
import dev.tenon.core.link.Loaders;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.DynamicLoader;
import dev.tenon.host.NativeHost;
import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.Helpers;
import dev.tenon.stubs.libc.LibC;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One session's hold on a Linux process. */
final class LinuxHost implements NativeHost {
    /** Has the signature of {@code mmap}, so that the JVM need not make a stub for one more. */
    private static final MethodHandle CALL = Linker.nativeLinker().downcallHandle(LibC.mmap$descriptor());

    /** The demangler recurses once for each part of a name. */
    private static final int MAX_DEMANGLED_LENGTH = 2000;

    private final DynamicLoader loader = new LinuxLoader();
    /** Read now, since a program that owns the process replaces it. */
    private final Map<String, String> environment = System.getenv();

    private final List<Tool> tools = new CopyOnWriteArrayList<>();

    /** Stubs hold these weakly where they could otherwise pin Tenon's class loader. */
    private final List<MethodHandle> upcallTargets = new ArrayList<>(0);

    private @Nullable Arena upcalls;
    private long upcallsClause = Estate.NO_CLAUSE;
    private @Nullable DlHandle demangler;

    LinuxHost() {
        PendingReleases.runThoseIdle();
        SlabAllocator.SHARED.sessionOpened();
    }

    @Override
    public String nativeFormat() {
        return "ELF";
    }

    @Override
    public String triple() {
        return "x86_64-unknown-linux-gnu";
    }

    @Override
    public String classifier() {
        return "linux-x86_64";
    }

    @Override
    public MemorySegment segment(long address, long size, Arena scope) {
        return MemorySegment.ofAddress(address).reinterpret(size, scope, null);
    }

    @Override
    public void onClose(Arena arena, Runnable action) {
        var _ = MemorySegment.NULL.reinterpret(arena, _ -> action.run());
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // Closed with the host.
    public synchronized MemorySegment upcall(MethodHandle target, FunctionDescriptor descriptor) {
        if (upcalls == null) {
            upcalls = Arena.ofShared();
            upcallsClause = Estate.addClose(Estate.Stage.MEMORY, upcalls);
        }
        upcallTargets.add(target);
        return Linker.nativeLinker()
                .upcallStub(Estate.isKept() ? Loaders.weakly(target, descriptor) : target, descriptor, upcalls);
    }

    @Override
    public void export(Export export) {
        ExportCarrier.load(export);
    }

    @Override
    public long bequeathCall(Estate.Stage stage, long function) {
        return Bequests.call(stage, function);
    }

    @Override
    public long bequeathRegistrations(long owner) {
        return Bequests.unregister(owner);
    }

    @Override
    public void releaseWhen(BooleanSupplier idle, Runnable release) {
        PendingReleases.add(this, idle, release);
    }

    @Override
    public synchronized String demangle(String name) {
        if (!name.startsWith("_Z") || name.length() > MAX_DEMANGLED_LENGTH) {
            return name;
        }
        demangler = demangler == null ? DlHandle.tryOpen("libstdc++.so.6", 0) : demangler;
        if (demangler == null) {
            return name;
        }
        try (Arena arena = Arena.ofConfined()) {
            long text = call(
                    demangler.find("__cxa_demangle"), arena.allocateFrom(name).address(), 0, 0, 0);
            String demangled = text == 0 ? name : NativeMemory.getString(text);
            LibC.free(text);
            return demangled;
        }
    }

    @Override
    public CodeMemory memory() {
        if (tools.isEmpty()) {
            return SlabAllocator.SHARED;
        }
        return SlabAllocator.SHARED.mapping(
                tools.contains(Tool.DEBUGGER) ? CodeMapping.PRIVATE_FILE : CodeMapping.ANONYMOUS);
    }

    @Override
    public AutoCloseable openCodeTo(Tool tool) {
        tools.add(tool);
        return () -> tools.remove(tool);
    }

    @Override
    public DynamicLoader loader() {
        return loader;
    }

    @Override
    public List<Path> libraryFolders() {
        return LibraryFolders.ALL;
    }

    @Override
    public byte[] helpers() {
        return Helpers.archive(classifier(), "helpers");
    }

    @Override
    public byte[] adapters(String runtime) {
        return Helpers.archive(classifier(), runtime);
    }

    @Override
    public long call(long function, long first, long second, long third, long fourth) {
        return call(function, new long[] {first, second, third, fourth, 0, 0});
    }

    @Override
    public long call(long function, long[] arguments) {
        long[] all = Arrays.copyOf(arguments, 6);
        try {
            return (long)
                    CALL.invokeExact(MemorySegment.ofAddress(function), all[0], all[1], all[2], all[3], all[4], all[5]);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("a downcall throws nothing checked", e);
        }
    }

    @Override
    public MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(function, descriptor, options);
    }

    @Override
    public boolean isCode(long address) {
        return new AddressSpace().isExecutable(address);
    }

    @Override
    public void restartWithStaticTls(long bytes) {
        StaticTlsBudget.restartWith(bytes, environment);
    }

    @Override
    public void close() {
        Arena stubs;
        synchronized (this) {
            stubs = upcalls;
            if (demangler != null) {
                demangler.close();
                demangler = null;
            }
        }
        if (stubs != null) {
            // A destructor that has yet to run may make an upcall.
            PendingReleases.add(stubs, () -> !PendingReleases.anyOf(this), () -> {
                Estate.revoke(upcallsClause);
                stubs.close();
            });
        }
        SlabAllocator.SHARED.sessionClosed();
    }
}
