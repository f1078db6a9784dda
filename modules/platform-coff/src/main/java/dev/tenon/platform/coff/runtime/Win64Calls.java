package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Library;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.CallingConvention;
import dev.tenon.core.link.Image;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory;
import dev.tenon.jitlink.link.LinkContext;
import dev.tenon.jitlink.link.ObjectImage;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Calls between Java and Win64 code, through the two functions of crossings.S. */
final class Win64Calls implements CallingConvention {
    private final LinkContext context;
    private final WindowsRuntime runtime;
    /** The session's libraries of this convention. */
    private final Set<Library> libraries;

    private final Map<Long, Upcall> upcalls = new HashMap<>();

    private record Upcall(Library library, Block code) {}

    Win64Calls(LinkContext context, WindowsRuntime runtime, Set<Library> libraries) {
        this.libraries = libraries;
        this.context = context;
        this.runtime = runtime;
    }

    @Override
    public String name() {
        return "Win64";
    }

    @Override
    public MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        if (function.address() == 0 || !function.isNative()) {
            throw new IllegalArgumentException("not the address of a function: " + function);
        }
        MemorySegment enter = MemorySegment.ofAddress(runtime.helper("win64_enter"));
        return Win64Downcall.of(context.host(), enter, function, descriptor, options);
    }

    @Override
    public MemorySegment upcall(Library library, MethodHandle target, FunctionDescriptor descriptor, Arena arena) {
        long leave = runtime.helper("win64_leave");
        MemorySegment stub = context.host().upcall(Win64Upcall.lower(target, descriptor), Win64Upcall.DESCRIPTOR);
        CodeMemory.Need need = new CodeMemory.Need(CodeMemory.Pool.CODE, Win64Stubs.UPCALL_SIZE, 1);
        Block code = context.host()
                .memory()
                .allocate(CodeMemory.Reach.NEAR_C_LIBRARY, List.of(need))
                .getFirst();
        Win64Stubs.writeUpcall(code.bytes(), leave, stub.address());
        synchronized (upcalls) {
            upcalls.put(code.address(), new Upcall(library, code));
        }
        return MemorySegment.ofAddress(code.address());
    }

    /** A thread's destructor may yet make an upcall, so the code stays while one of the library's is awaited. */
    void release(Library library, List<Image> awaited) {
        List<Block> blocks = new ArrayList<>(0);
        synchronized (upcalls) {
            for (Upcall upcall : List.copyOf(upcalls.values())) {
                if (upcall.library().equals(library)) {
                    upcalls.remove(upcall.code().address());
                    blocks.add(upcall.code());
                }
            }
        }
        if (!blocks.isEmpty()) {
            context.host()
                    .releaseWhen(
                            () -> awaited.stream().noneMatch(Image::isAwaited),
                            () -> blocks.forEach(block -> block.free(0, block.size())));
        }
    }

    @Override
    public boolean isOtherCode(long address) {
        synchronized (upcalls) {
            if (upcalls.containsKey(address)) {
                return false;
            }
        }
        if (!context.host().isCode(address)) {
            return false;
        }
        for (BatchUnit unit : context.session().linkedUnits()) {
            Image image = unit.image();
            if (image instanceof ObjectImage && image.contains(address)) {
                return !libraries.contains(((PlatformUnit) unit).library());
            }
        }
        return true;
    }
}
