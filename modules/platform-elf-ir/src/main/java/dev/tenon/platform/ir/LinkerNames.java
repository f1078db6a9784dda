package dev.tenon.platform.ir;

import dev.tenon.host.llvm.Global;
import dev.tenon.host.llvm.LlvmModule;

/** How a module's names are spelled outside the IR. The prefix is what its format puts before a C name. */
record LinkerNames(String prefix) {
    private static final String VERBATIM = "\1";

    static LinkerNames in(LlvmModule module) {
        return new LinkerNames(module.isMachO() ? "_" : "");
    }

    /** The C name. A symbol that lacks the prefix has none, and is marked as it is in IR. */
    String of(Global global) {
        String symbol = symbolOf(global);
        return symbol.startsWith(prefix) ? symbol.substring(prefix.length()) : VERBATIM + symbol;
    }

    /** The spelling in the object, and in assembly. */
    String symbolOf(Global global) {
        String name = global.name();
        return name.startsWith(VERBATIM) ? name.substring(VERBATIM.length()) : prefix + name;
    }
}
