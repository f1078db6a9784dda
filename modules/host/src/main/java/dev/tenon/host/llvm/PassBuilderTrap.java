package dev.tenon.host.llvm;

import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.llvm.AnyFunction;
import java.lang.foreign.Arena;
import java.util.List;

/**
 * Hands plugins the PassBuilder that LLVMRunPasses keeps to itself. The builder's constructor passes it to the machine's
 * registerPassBuilderCallbacks, which is the first virtual method to be called. So the machine gets a table of traps
 * until then, and the method's place in the table, which differs between versions, need not be known.
 */
final class PassBuilderTrap implements AutoCloseable {
    /** More than TargetMachine has virtual methods. */
    private static final int SLOTS = 64;

    private static final ThreadLocal<PassBuilderTrap> ARMED = new ThreadLocal<>();
    private static final long TRAPS = tableOfTraps();

    private final long machine;
    private final long ownTable;
    private final List<LlvmPlugin> plugins;
    private boolean hasRegistered;

    /** Is for one call of LLVMRunPasses, on this thread. */
    PassBuilderTrap(long machine, List<LlvmPlugin> plugins) {
        this.machine = machine;
        this.ownTable = NativeMemory.getLong(machine);
        this.plugins = plugins;
        ARMED.set(this);
        NativeMemory.putLong(machine, TRAPS);
    }

    private static long tableOfTraps() {
        long table = Arena.global().allocate(SLOTS * Long.BYTES, Long.BYTES).address();
        for (int i = 0; i < SLOTS; i++) {
            int slot = i;
            AnyFunction.Function trap = (a, b, c, d, e, f, g, h) -> ARMED.get().spring(slot, a, b, c, d, e, f, g, h);
            NativeMemory.putLong(
                    table + (long) slot * Long.BYTES,
                    AnyFunction.allocate(trap, Arena.global()).address());
        }
        return table;
    }

    private long spring(int slot, long... arguments) {
        NativeMemory.putLong(machine, ownTable);
        long result = Functions.call(Scratch.wordAt(ownTable, slot), arguments);
        long builder = arguments[1];
        // A PassBuilder begins with its machine. A version that calls another method first fails this test.
        hasRegistered = arguments[0] == machine && builder != 0 && NativeMemory.getLong(builder) == machine;
        for (LlvmPlugin plugin : hasRegistered ? plugins : List.<LlvmPlugin>of()) {
            plugin.registerWith(builder);
        }
        return result;
    }

    void checkHasRegistered() throws LlvmException {
        if (!hasRegistered) {
            throw new LlvmException("Tenon cannot add passes to the pipeline of LLVM " + LlvmLibrary.majorVersion());
        }
    }

    @Override
    public void close() {
        NativeMemory.putLong(machine, ownTable);
        ARMED.remove();
    }
}
