package dev.tenon.host.linux;

import dev.tenon.host.DynamicLoader.SharedLibrary;
import java.lang.foreign.Arena;

/** LLVM's shared C++ runtime. Whoever loads it first binds it to one unwinder, and it is never unloaded. */
final class LlvmCxxRuntime {
    static final String UNWINDER = "libunwind.so.1";

    private static final long DT_PLTRELSZ = 2;
    private static final long DT_JMPREL = 23;
    private static final long RELA_SIZE = 24;
    /** More than the C++ runtime's header, which it does not touch, and the unwinder's that follows it. */
    private static final long ROOM_FOR_HEADERS = 256;

    private LlvmCxxRuntime() {}

    /** Whether it is loaded already, and throws through LLVM's unwinder and not through libgcc's. */
    static boolean usesOwnUnwinder(LinuxHost host) {
        try (SharedLibrary abi = host.loader().openIfLoaded("libc++abi.so.1");
                SharedLibrary unwinder = abi == null ? null : host.loader().openIfLoaded(UNWINDER)) {
            if (abi == null || unwinder == null) {
                return false;
            }
            haveItDeleteAnException(host, abi);
            return callsThroughPlt(host, abi.handle(), unwinder.find("_Unwind_DeleteException"));
        }
    }

    /** It may be bound lazily. Ending the catch of a foreign exception is a harmless way to have it call its unwinder. */
    private static void haveItDeleteAnException(LinuxHost host, SharedLibrary abi) {
        long globals = host.call(abi.find("__cxa_get_globals"), 0, 0, 0, 0);
        long caught = host.getLong(globals);
        try (Arena arena = host.confinedArena()) {
            long exception =
                    arena.allocate(2 * ROOM_FOR_HEADERS, 2L * Long.BYTES).address() + ROOM_FOR_HEADERS;
            host.putLong(globals, 0); // It would not catch one under another handler.
            host.call(abi.find("__cxa_begin_catch"), exception, 0, 0, 0);
            host.call(abi.find("__cxa_end_catch"), 0, 0, 0, 0);
        } finally {
            host.putLong(globals, caught);
        }
    }

    private static boolean callsThroughPlt(LinuxHost host, long map, long function) {
        long relocations = 0;
        long size = 0;
        for (long at = LinkMap.dynamicSection(host.process, map); host.getLong(at) != 0; at += 2L * Long.BYTES) {
            if (host.getLong(at) == DT_JMPREL) {
                relocations = host.getLong(at + Long.BYTES); // The loader has added the bias.
            } else if (host.getLong(at) == DT_PLTRELSZ) {
                size = host.getLong(at + Long.BYTES);
            }
        }
        for (long at = relocations; at < relocations + size; at += RELA_SIZE) {
            if (host.getLong(LinkMap.bias(host.process, map) + host.getLong(at)) == function) {
                return true;
            }
        }
        return false;
    }
}
