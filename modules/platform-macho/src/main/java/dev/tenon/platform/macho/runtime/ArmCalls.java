package dev.tenon.platform.macho.runtime;

import dev.tenon.core.Library;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.CallingConvention;
import dev.tenon.core.link.Image;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.platform.macho.read.MachO;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Darwin's calling convention on arm64. It is Linux's while every argument is in a register. But Darwin packs arguments
 * on the stack, puts all variadic ones there, and has a {@code long double} of 64 bits.
 */
public final class ArmCalls implements CallingConvention {
    private static final List<String> VARIADIC =
            List.of("open openat fcntl ioctl execl execle execlp err errx warn warnx".split(" ", -1));
    private static final List<String> LONG_DOUBLE = List.of(
            "strtold strtold_l wcstold lgammal_r nexttoward nexttowardf __fpclassifyl __isfinitel __isinfl __isnanl __isnormall __signbitl"
                    .split(" ", -1));

    private final Execution execution;

    /** The upcalls that are live, which count as code of this convention. */
    private final Set<Long> upcalls = ConcurrentHashMap.newKeySet();

    ArmCalls(Execution execution) {
        this.execution = execution;
    }

    /** Why a function of the C runtime cannot be called; null if it can. */
    static @Nullable String whyRefused(String name) {
        if (name.contains("printf") || name.contains("scanf") || VARIADIC.contains(name)) {
            return "it takes variadic arguments, which Darwin and Linux pass differently on arm64";
        }
        return DarwinNames.isOfLongDouble(name) || LONG_DOUBLE.contains(name)
                ? "it uses long double, which has 64 bits on Darwin and 128 on Linux for arm64"
                : null;
    }

    /** Darwin's constructors and destructors return their object, and Linux's return nothing. */
    static boolean returnsObject(String name) {
        for (String kind : List.of("C1E", "C2E", "D1Ev", "D2Ev")) {
            if (name.startsWith("_ZN") && name.contains(kind)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public String name() {
        return "Darwin arm64";
    }

    /** Refuses a signature for which the two conventions differ. */
    public void check(FunctionDescriptor descriptor, Linker.Option... options) {
        int count = descriptor.argumentLayouts().size();
        for (int index = 0; index <= count; index++) {
            if (List.of(options).contains(Linker.Option.firstVariadicArg(index))) {
                throw new IllegalArgumentException("Darwin and Linux pass variadic arguments differently on arm64");
            }
        }
        if (execution.machine().firstOnStack(descriptor, new long[0]).index() < count) {
            throw new IllegalArgumentException(
                    descriptor + " has arguments on the stack, which Darwin and Linux lay out differently on arm64");
        }
    }

    @Override
    public MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        check(descriptor, options);
        return execution.executor().downcall(function, descriptor, options);
    }

    @Override
    public MemorySegment upcall(Library library, MethodHandle target, FunctionDescriptor descriptor, Arena arena) {
        check(descriptor);
        Long stub = execution.executor().upcall(target, descriptor, arena).address();
        // Added after the stub, and so run before another upcall can get its address.
        execution.executor().onClose(arena, () -> upcalls.remove(stub));
        upcalls.add(stub);
        return execution.executor().segment(stub, 0, arena);
    }

    @Override
    public boolean isOtherCode(long address) {
        if (upcalls.contains(address) || !execution.executor().isCode(address)) {
            return false;
        }
        for (BatchUnit unit : execution.session().linkedUnits()) {
            Image image = unit.image();
            if (image != null && image.contains(address)) {
                return !unit.definitions().format().equals(MachO.FORMAT);
            }
        }
        return true;
    }
}
