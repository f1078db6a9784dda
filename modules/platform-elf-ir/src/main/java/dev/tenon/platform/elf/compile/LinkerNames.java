package dev.tenon.platform.elf.compile;

import dev.tenon.host.llvm.Global;
import dev.tenon.host.llvm.LlvmModule;

/** How a module's names are spelled in its object. */
record LinkerNames(String prefix) {
    private static final String VERBATIM = "\1";

    static LinkerNames in(LlvmModule module) {
        return new LinkerNames(module.dataLayout().contains("m:o") ? "_" : ""); // Mach-O's mangling
    }

    String of(Global global) {
        String name = global.name();
        return name.startsWith(VERBATIM) ? name.substring(VERBATIM.length()) : prefix + name;
    }
}
