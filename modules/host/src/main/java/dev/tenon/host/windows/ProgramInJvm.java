package dev.tenon.host.windows;

import dev.tenon.core.link.SessionContext.Program;
import dev.tenon.host.Executor;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.ProgramStart;
import java.lang.foreign.Arena;

/** On Windows a program runs on one of the JVM's threads, with program.c. */
final class ProgramInJvm implements ProgramStart {
    private static final long MAX_STACK = 1L << 30;

    /** What the JVM's guard pages and the Java frames below {@code main} take of a thread's stack. */
    private static final long JVM_STACK_SHARE = 256L << 10;

    private final HostRuntime runtime;
    private final Executor executor;
    private final Program program;
    private final long usualStack;
    private final long argumentVector;

    ProgramInJvm(HostRuntime runtime, Executor executor, Program program, long usualStack) {
        this.runtime = runtime;
        this.executor = executor;
        this.program = program;
        this.usualStack = usualStack;
        argumentVector = NativeMemory.stringArray(Arena.global(), program.arguments());
    }

    @Override
    public long threadStackSize(long wanted) {
        return Math.min(Math.max(usualStack, wanted), MAX_STACK) + JVM_STACK_SHARE;
    }

    @Override
    public void prepare(long stackSize) {
        long environment = NativeMemory.stringArray(Arena.global(), program.environment());
        executor.call(runtime.helper("__tenon_program_prepare"), argumentVector, environment, 0, 0);
    }

    @Override
    public void construct(long function) {
        executor.call(runtime.helper("__tenon_program_construct"), function, 0, 0, 0);
    }

    @Override
    public void runMain(long main) {
        executor.call(runtime.helper("__tenon_program_run"), main, 0, 0, 0);
    }

    @Override
    public int argumentCount() {
        return program.arguments().size();
    }

    @Override
    public long argumentVector() {
        return argumentVector;
    }
}
