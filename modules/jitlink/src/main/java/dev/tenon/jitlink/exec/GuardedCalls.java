package dev.tenon.jitlink.exec;

import dev.tenon.core.NativeException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Callee;
import dev.tenon.core.link.Handles;
import dev.tenon.core.link.Origin;
import dev.tenon.host.Alignment;
import dev.tenon.host.Executor;
import dev.tenon.host.HostRuntime;
import dev.tenon.jitlink.exec.Guard.Thrown;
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
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Calls through the frame in guard_frame.S, which stops an exception and says what it was. */
public final class GuardedCalls {
    /** Left by the upcall that reports an exception, for the same thread to throw once the downcall has returned. */
    private static final ThreadLocal<Throwable> CAUGHT = new ThreadLocal<>();
    /** How many threads have one left, so that a call that returns normally need not look. */
    private static final AtomicInteger WAITING = new AtomicInteger();

    private final Execution execution;
    private volatile @Nullable CaughtExceptions caught;
    private long reporter;

    GuardedCalls(Execution execution) {
        this.execution = execution;
    }

    public MethodHandle guard(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        refuseCritical(options);
        long[] words = guardFor(function.address(), descriptor);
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
        return throwingWhatIsReported(call);
    }

    /** See {@link dev.tenon.core.link.ObjectPlatform#callee}. */
    public Callee callee(long function, FunctionDescriptor descriptor, Arena scope) {
        Executor executor = execution.executor();
        HostRuntime runtime = execution.runtime();
        return new GuardedCallee(
                executor,
                new GuardedCallee.ThroughFrame(executor.downcalls(), execution.machine()),
                executor.entry(runtime.helper(runtime.guardFrame(descriptor)), scope),
                MemorySegment.ofArray(guardFor(function, descriptor)));
    }

    private long[] guardFor(long function, FunctionDescriptor descriptor) {
        long stackBytes = Guard.STACK_ALIGNMENT;
        for (MemoryLayout argument : descriptor.argumentLayouts()) {
            stackBytes += Alignment.roundUp(argument.byteSize(), Guard.STACK_ALIGNMENT);
        }
        return Guard.words(function, stackBytes, reporter(), 0);
    }

    /** Has a call throw what its native side has given to the {@link #reporter}. */
    public static MethodHandle throwingWhatIsReported(MethodHandle call) {
        MethodHandle check = Handles.ofStatic(MethodHandles.lookup(), "throwIfCaught", void.class);
        Class<?> result = call.type().returnType();
        return MethodHandles.filterReturnValue(
                call,
                result == void.class ? check : MethodHandles.foldArguments(MethodHandles.identity(result), check));
    }

    public static void refuseCritical(Linker.Option[] options) {
        for (Linker.Option option : options) {
            if (option.equals(Linker.Option.critical(true)) || option.equals(Linker.Option.critical(false))) {
                throw new IllegalArgumentException("a guarded call cannot be critical: it may call back into Java");
            }
        }
    }

    /** The guard adds arguments. An option does not tell its index, but can be compared. */
    private static Linker.Option[] shifted(FunctionDescriptor descriptor, Linker.Option[] options, Insertion guard) {
        Linker.Option[] shifted = Arrays.copyOf(options, options.length);
        for (int i = 0; i < options.length; i++) {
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

    private CaughtExceptions caught() {
        CaughtExceptions made = caught;
        if (made == null) {
            made = new CaughtExceptions(execution);
            caught = made;
        }
        return made;
    }

    /** The {@code report} of a {@code struct guard}. No lock may be held. */
    public long reporter() {
        return reporter(caught());
    }

    private synchronized long reporter(CaughtExceptions exceptions) {
        if (reporter == 0) {
            Executor executor = execution.executor();
            MethodHandle unbound = Handles.ofStatic(
                    MethodHandles.lookup(),
                    "report",
                    void.class,
                    CaughtExceptions.class,
                    Executor.class,
                    long.class,
                    long.class);
            MethodHandle report = MethodHandles.insertArguments(unbound, 0, exceptions, executor);
            reporter = executor.upcall(report, FunctionDescriptor.ofVoid(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG))
                    .address();
        }
        return reporter;
    }

    @SuppressWarnings("unused")
    private static void report(CaughtExceptions exceptions, Executor executor, long thrown, long context) {
        Throwable outcome;
        try {
            outcome = exceptions.take(new Thrown(executor, thrown));
        } catch (RuntimeException | Error failure) {
            outcome = failure; // If it left this upcall, it would end the JVM.
        }
        CAUGHT.set(outcome);
        WAITING.incrementAndGet();
    }

    @SuppressWarnings("unused")
    private static void throwIfCaught() throws Throwable {
        Throwable caught = WAITING.get() == 0 ? null : CAUGHT.get();
        if (caught != null) {
            CAUGHT.remove();
            WAITING.decrementAndGet();
            throw caught instanceof NativeException ? caught.fillInStackTrace() : caught;
        }
    }

    /**
     * Calls a constructor, and moves its part's start past it. Natively an exception that leaves a constructor ends the
     * process, which here is not the code's to end.
     */
    void callInitializer(Origin unit, long function, LinkedPart part) {
        Executor executor = execution.executor();
        HostRuntime runtime = execution.runtime();
        long helper = runtime.helper(Guard.CALL);
        try (Arena arena = executor.confinedArena()) {
            Thrown thrown = new Thrown(executor, arena);
            Guard.call(
                    executor,
                    helper,
                    thrown,
                    function,
                    runtime.argumentCount(),
                    runtime.argumentVector(),
                    runtime.environment());
            part.nextElement += Long.BYTES;
            if (!thrown.isEmpty()) {
                part.constructorThrew = true;
                NativeException cause = caught().take(thrown);
                throw unit.error(Problem.Kind.UNIT_FAILED, "a constructor threw " + cause.getMessage(), cause);
            }
        }
    }
}
