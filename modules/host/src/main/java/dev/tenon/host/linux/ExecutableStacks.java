package dev.tenon.host.linux;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The first library that asks for an executable stack makes glibc change every thread's, which wipes out the guard
 * pages that HotSpot needs for a {@link StackOverflowError}. HotSpot puts them back if it loads that library itself,
 * with all threads stopped. So it is given a synthetic DSO that asks first.
 */
final class ExecutableStacks {
    private static final int PROGRAM_HEADER_SIZE = 56;
    private static final int PT_GNU_STACK = 0x6474e551;
    private static final int PF_RWX = 7;

    private static volatile boolean allowed;

    private ExecutableStacks() {}

    /** The name is that of the library which asks. */
    static void allow(String asker) {
        if (allowed) {
            return;
        }
        ByteBuffer dso = ByteBuffer.wrap(new SyntheticDsoWriter().toBytes()).order(ByteOrder.LITTLE_ENDIAN);
        int header = (int) dso.getLong(32); // e_phoff
        while (dso.getInt(header) != PT_GNU_STACK) {
            header += PROGRAM_HEADER_SIZE;
        }
        dso.putInt(header + 4, PF_RWX); // p_flags
        try (AnonymousFile file = AnonymousFile.of(JvmProcess.INSTANCE, MemorySegment.ofBuffer(dso.clear()), "");
                Arena arena = Arena.ofConfined()) {
            var _ = SymbolLookup.libraryLookup(file.path(), arena);
            allowed = true;
        } catch (IllegalArgumentException refused) {
            throw Origin.of(asker)
                    .error(
                            Problem.Kind.UNSUPPORTED,
                            "asks for an executable stack, which the system does not give a running process",
                            "hint: link it with -z noexecstack, or from glibc 2.41 on start the JVM with"
                                    + " GLIBC_TUNABLES=glibc.rtld.execstack=2");
        }
    }

    /** For after a load that may have brought such a library along unannounced. */
    static void restoreGuardsIfLost(String asker) {
        if (!allowed && new AddressSpace(JvmProcess.INSTANCE).hasExecutableStack()) {
            allow(asker);
        }
    }
}
