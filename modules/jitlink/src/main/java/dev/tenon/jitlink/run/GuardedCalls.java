package dev.tenon.jitlink.run;

import dev.tenon.core.Library;
import dev.tenon.core.NativeException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.Alignment;
import dev.tenon.host.NativeMemory;
import dev.tenon.jitlink.link.LinkContext;
import dev.tenon.jitlink.machine.Machine.Insertion;
import dev.tenon.jitlink.runtime.MainArguments;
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

    private final LinkContext context;
    private long reporter;

    public GuardedCalls(LinkContext context) {
        this.context = context;
    }

    public MethodHandle guard(
            Library library, MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        long stackBytes = STACK_ALIGNMENT;
        for (MemoryLayout argument : descriptor.argumentLayouts()) {
            stackBytes += Alignment.roundUp(argument.byteSize(), STACK_ALIGNMENT);
        }
        long[] words = describe(library, function.address(), stackBytes, reporter(), 0, true);
        Insertion guard = context.machine().firstOnStack(descriptor, words);
        // The function's segment goes along as a last, unused argument, so that its scope guards the call.
        FunctionDescriptor extended = descriptor
                .insertArgumentLayouts(guard.index(), guard.layouts().toArray(new MemoryLayout[0]))
                .appendArgumentLayouts(ValueLayout.ADDRESS);
        MemorySegment frame =
                context.runtime().helpers().findOrThrow(context.runtime().guardFrame(descriptor));
        MethodHandle call = context.host().downcall(frame, extended, shifted(descriptor, options, guard));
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
        long beginCatch = hasCxx ? context.session().resolve(library, BEGIN_CATCH, false) : 0;
        long endCatch = hasCxx ? context.session().resolve(library, "__cxa_end_catch", false) : 0;
        boolean both = beginCatch != 0 && endCatch != 0;
        return new long[] {target, stackBytes, report, detail, both ? beginCatch : 0, both ? endCatch : 0};
    }

    private synchronized long reporter() {
        if (reporter == 0) {
            MethodType type = MethodType.methodType(void.class, GuardedCalls.class, long.class, long.class, long.class);
            FunctionDescriptor descriptor =
                    FunctionDescriptor.ofVoid(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG);
            reporter = context.host()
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
        String mangled = NativeMemory.getString(type);
        String shown = context.host().demangle("_ZTS" + mangled);
        String prefix = "typeinfo name for ";
        return new NativeException(
                shown.startsWith(prefix) ? shown.substring(prefix.length()) : mangled, NativeMemory.getString(what));
    }

    /** Natively an exception that leaves a constructor ends the process, which here is not the code's to end. */
    void callInitializer(Library library, Origin unit, long function) {
        MainArguments arguments = context.arguments();
        long helper = context.runtime().helper("__tenon_guard_initializer");
        try (Arena arena = Arena.ofConfined()) {
            long thrown = arena.allocate(2L * Long.BYTES, Long.BYTES).address();
            // The constructor may be C, for whose sake no C++ runtime is to be loaded.
            boolean hasCxx = context.session().offers(library, BEGIN_CATCH)
                    || context.runtime().mayHaveLoadedCxx();
            long[] guard = describe(library, function, STACK_ALIGNMENT, 0, thrown, hasCxx);
            long address = arena.allocateFrom(ValueLayout.JAVA_LONG, guard).address();
            context.host().call(helper, address, arguments.count(), arguments.vector(), arguments.environment());
            long type = NativeMemory.getLong(thrown);
            long what = NativeMemory.getLong(thrown + Long.BYTES);
            if (type != 0) {
                NativeException cause = exceptionOf(type, what);
                context.host().call(context.runtime().function("free"), type, 0, 0, 0);
                context.host().call(context.runtime().function("free"), what, 0, 0, 0);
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
