package dev.tenon.platform.ir;

import dev.tenon.host.llvm.Global;
import dev.tenon.host.llvm.Linkage;
import dev.tenon.host.llvm.LlvmModule;
import java.util.ArrayList;
import java.util.List;

/**
 * Leaves a module's local variables as the IR has them, for the next version of a replaceable unit to take over. LLVM
 * would drop, split or shrink each to suit the code that it sees.
 */
final class Statics {
    private final LlvmModule module;
    private final List<String> names = new ArrayList<>();

    /** Until {@link #restore}, LLVM must assume that other modules use them. */
    Statics(LlvmModule module) {
        this.module = module;
        for (Global global : module.globals()) {
            if (global.isWritableVariable()
                    && global.linkage().isLocal()
                    && !global.name().isEmpty()) {
                names.add(global.name());
                global.setLinkage(Linkage.EXTERNAL);
            }
        }
    }

    /** On ELF each gets a section, as with {@code -fdata-sections}, or code would reach all from that section's start. */
    void restore() {
        for (String name : names) {
            Global variable = module.variable(name);
            if (variable != null) {
                variable.setLinkage(Linkage.INTERNAL);
                if (module.isElf()
                        && variable.section().isEmpty()
                        && variable.comdat() == Global.NO_COMDAT
                        && !variable.isThreadLocal()) {
                    variable.setSection(
                            (variable.operand(0).isZeroAggregate() ? ".bss.static." : ".data.static.") + name);
                }
            }
        }
    }
}
