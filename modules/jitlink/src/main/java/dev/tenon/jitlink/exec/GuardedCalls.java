package dev.tenon.jitlink.exec;

import dev.tenon.core.Library;
import dev.tenon.core.NativeException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.Alignment;
import dev.tenon.host.Executor;
import dev.tenon.host.HostRuntime;
import dev.tenon.jitlink.layout.LinkedPart;
import dev.tenon.jitlink.machine.Machine.Insertion;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** Calls through the frame in guard_frame.S, which stops a C++ exception and says what it was. */
public final class GuardedCalls {
    private static final int STACK_ALIGNMENT = 16;
    private static final String BEGIN_CATCH = "__cxa_begin_catch";

    /** Left by the upcall that reports an exception, for the same thread to throw once the downcall has returned. */
    private static final ThreadLocal<NativeException> CAUGHT = new ThreadLocal<>();
    /** How many threads have one left, so that a call that returns normally need not look. */
    private static final AtomicInteger WAITING = new AtomicInteger();

    private final Execution execution;
    private long reporter;

    GuardedCalls(Execution execution) {
        this.execution = execution;
    }

    public MethodHandle guard(
            Library library, MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        long stackBytes = STACK_ALIGNMENT;
        for (MemoryLayout argument : descriptor.argumentLayouts()) {
            stackBytes += Alignment.roundUp(argument.byteSize(), STACK_ALIGNMENT);
        }
        long[] words = describe(library, function.address(), stackBytes, reporter(), 0, true);
        Insertion guard = execution.machine().firstOnStack(descriptor, words);
        // The function's segment goes along as a last, unused argument, so that its scope guards the call.
        FunctionDescriptor extended = descriptor
                .insertArgumentLayouts(guard.index(), guard.layouts().toArray(new MemoryLayout[0]))
                .appendArgumentLayouts(ValueLayout.ADDRESS);
        MemorySegment frame =
                execution.runtime().helpers().findOrThrow(execution.runtime().guardFrame(descriptor));
        MethodHandle call = execution.executor().downcall(frame, extended, shifted(descriptor, options, guard));
        int count = call.type().parameterCount();
        call = MethodHandles.insertArguments(call, count - 1, function);
        call = MethodHandles.insertArguments(
                call,
                count - extended.argumentLayouts().size() + guard.index(),
                guard.values().toArray());
        MethodHandle check = method("throwIfCaught", MethodType.methodType(void.class));
        Class<?> result = call.type().returnType();
        return MethodHandles.filterReturnValue(
                call,
                result == void.class ? check : MethodHandles.foldArguments(MethodHandles.identity(result), check));
    }

    /** The guard adds arguments. An option does not tell its index, but can be compared. */
    private static Linker.Option[] shifted(FunctionDescriptor descriptor, Linker.Option[] options, Insertion guard) {
        Linker.Option[] shifted = Arrays.copyOf(options, options.length);
        for (int i = 0; i < options.length; i++) {
            if (options[i].equals(Linker.Option.critical(true)) || options[i].equals(Linker.Option.critical(false))) {
                throw new IllegalArgumentException("a guarded call cannot be critical: it may call back into Java");
            }
            for (int index = guard.index();
                    index <= descriptor.argumentLayouts().size();
                    index++) {
                if (options[i].equals(Linker.Option.firstVariadicArg(index))) {
                    shifted[i] = Linker.Option.firstVariadicArg(
                            index + guard.layouts().size());
                }
            }
        }
        return shifted;
    }

    /** A {@code struct guard}. */
    private long[] describe(Library library, long target, long stackBytes, long report, long detail, boolean hasCxx) {
        long beginCatch = hasCxx ? execution.session().resolve(library, BEGIN_CATCH, false) : 0;
        long endCatch = hasCxx ? execution.session().resolve(library, "__cxa_end_catch", false) : 0;
        boolean both = beginCatch != 0 && endCatch != 0;
        return new long[] {target, stackBytes, report, detail, both ? beginCatch : 0, both ? endCatch : 0};
    }

    private synchronized long reporter() {
        if (reporter == 0) {
            MethodType type = MethodType.methodType(void.class, GuardedCalls.class, long.class, long.class, long.class);
            FunctionDescriptor descriptor =
                    FunctionDescriptor.ofVoid(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG);
            reporter = execution
                    .executor()
                    .upcall(method("report", type).bindTo(this), descriptor)
                    .address();
        }
        return reporter;
    }

    @SuppressWarnings("unused")
    private static void report(GuardedCalls guards, long type, long what, long detail) {
        CAUGHT.set(guards.exceptionOf(type, what));
        WAITING.incrementAndGet();
    }

    @SuppressWarnings("unused")
    private static void throwIfCaught() {
        NativeException caught = WAITING.get() == 0 ? null : CAUGHT.get();
        if (caught != null) {
            CAUGHT.remove();
            WAITING.decrementAndGet();
            throw (NativeException) caught.fillInStackTrace();
        }
    }

    private NativeException exceptionOf(long type, long what) {
        String mangled = execution.executor().getString(type);
        String shown = execution.executor().demangle("_ZTS" + mangled);
        String prefix = "typeinfo name for ";
        return new NativeException(
                shown.startsWith(prefix) ? shown.substring(prefix.length()) : mangled,
                execution.executor().getString(what));
    }

    /**
     * Calls a constructor, and moves its part's start past it. Natively an exception that leaves a constructor ends the
     * process, which here is not the code's to end.
     */
    void callInitializer(Library library, Origin unit, long function, LinkedPart part) {
        Executor executor = execution.executor();
        HostRuntime runtime = execution.runtime();
        long helper = runtime.helper("__tenon_guard_initializer");
        try (Arena arena = executor.confinedArena()) {
            long thrown = arena.allocate(2L * Long.BYTES, Long.BYTES).address();
            // The constructor may be C, for whose sake no C++ runtime is to be loaded.
            boolean hasCxx = execution.session().offers(library, BEGIN_CATCH) || runtime.mayHaveLoadedCxx();
            long[] guard = describe(library, function, STACK_ALIGNMENT, 0, thrown, hasCxx);
            long address = arena.allocateFrom(ValueLayout.JAVA_LONG, guard).address();
            executor.callAsGuest(
                    helper, address, runtime.argumentCount(), runtime.argumentVector(), runtime.environment());
            part.nextElement += Long.BYTES;
            long type = executor.getLong(thrown);
            long what = executor.getLong(thrown + Long.BYTES);
            if (type != 0) {
                part.constructorThrew = true;
                NativeException cause = exceptionOf(type, what);
                executor.call(runtime.function("free"), type, 0, 0, 0);
                executor.call(runtime.function("free"), what, 0, 0, 0);
                throw unit.error(Problem.Kind.UNIT_FAILED, "a constructor threw " + cause.getMessage(), cause);
            }
        }
    }

    private static MethodHandle method(String name, MethodType type) {
        try {
            return MethodHandles.lookup().findStatic(GuardedCalls.class, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }
}
