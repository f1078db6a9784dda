package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Library;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Callee;
import dev.tenon.core.link.CallingConvention;
import dev.tenon.core.link.Image;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.CodeMemory.Need;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.CodeMemory.Reach;
import dev.tenon.host.Executor;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.exec.GuardedCalls;
import dev.tenon.jitlink.layout.ObjectImage;
import dev.tenon.platform.coff.link.Win64Stubs;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Calls between Java and Win64 code, through the two functions of crossings.S. */
final class Win64Calls implements CallingConvention {
    private final Execution execution;
    private final WindowsRuntime runtime;
    /** The session's libraries of this convention. */
    private final Set<Library> libraries;

    /** The upcalls that are live, which count as code of this convention. */
    private final Set<Long> upcalls = ConcurrentHashMap.newKeySet();

    Win64Calls(Execution execution, WindowsRuntime runtime, Set<Library> libraries) {
        this.libraries = libraries;
        this.execution = execution;
        this.runtime = runtime;
    }

    @Override
    public String name() {
        return "Win64";
    }

    @Override
    public MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        return enter("win64_enter", 0, function, descriptor, options);
    }

    /** Through guarded_calls.c. */
    MethodHandle guardedDowncall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        GuardedCalls.refuseCritical(options);
        long report = execution.guards().reporter();
        return GuardedCalls.throwingWhatIsReported(enter("win64_enter_guarded", report, function, descriptor, options));
    }

    Callee callee(long function, Arena scope) {
        Executor executor = execution.executor();
        return new Win64Callee(
                executor,
                new Win64Callee.ThroughEntry(executor.downcalls()),
                executor.entry(runtime.helper("win64_enter_guarded"), scope),
                function,
                execution.guards().reporter());
    }

    private MethodHandle enter(
            String helper,
            long report,
            MemorySegment function,
            FunctionDescriptor descriptor,
            Linker.Option[] options) {
        if (function.address() == 0 || !function.isNative()) {
            throw new IllegalArgumentException("not the address of a function: " + function);
        }
        MemorySegment enter = execution.executor().segment(runtime.helper(helper), 0, Arena.global());
        return Win64Downcall.of(execution.executor(), enter, report, function, descriptor, options);
    }

    @Override
    public MemorySegment upcall(Library library, MethodHandle target, FunctionDescriptor descriptor, Arena arena) {
        Executor executor = execution.executor();
        long leave = runtime.helper("win64_leave");
        MethodHandle lowered = new Win64Upcall(executor).lower(target, descriptor);
        long stub = executor.upcall(lowered, Win64Upcall.DESCRIPTOR, arena).address();
        CodeMemory memory = execution.linking().target().memory();
        List<Block> blocks =
                memory.allocate(Reach.NEAR_C_LIBRARY, List.of(new Need(Pool.CODE, Win64Stubs.UPCALL_SIZE, 1)));
        Block code = blocks.getFirst();
        try {
            Long address = code.address();
            executor.onClose(arena, () -> {
                upcalls.remove(address);
                code.free(0, code.size());
            });
        } catch (RuntimeException | Error e) {
            code.free(0, code.size());
            throw e;
        }
        Win64Stubs.writeUpcall(code.bytes(), leave, stub);
        memory.makeRunnable(blocks);
        upcalls.add(code.address());
        return executor.segment(code.address(), 0, arena);
    }

    @Override
    public boolean isOtherCode(long address) {
        if (upcalls.contains(address) || !execution.executor().isCode(address)) {
            return false;
        }
        for (BatchUnit unit : execution.session().linkedUnits()) {
            Image image = unit.image();
            if (image instanceof ObjectImage && image.contains(address)) {
                return !libraries.contains(((PlatformUnit) unit).library());
            }
        }
        return true;
    }
}
