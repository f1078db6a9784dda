package dev.tenon.platform.elf.compile;

import dev.tenon.host.llvm.Global;
import dev.tenon.host.llvm.Linkage;
import dev.tenon.host.llvm.LlvmModule;
import dev.tenon.host.llvm.Value;
import java.util.List;

/**
 * Spells out an ELF module's constructors and destructors as clang's objects have them. A machine made through the C
 * API would put them in the obsolete .ctors and .dtors, and has no option for it.
 */
final class InitArrays {
    private static final long DEFAULT_PRIORITY = 65535;

    private InitArrays() {}

    /** Comes after the optimizer, which understands only the lists. */
    static void lower(LlvmModule module) {
        if (module.isElf()) {
            lower(module, "llvm.global_ctors", ".init_array");
            lower(module, "llvm.global_dtors", ".fini_array");
        }
    }

    private static void lower(LlvmModule module, String listName, String section) {
        Global list = module.variable(listName);
        if (list == null || list.isDeclaration()) {
            return;
        }
        int pointerSize = module.dataLayout().contains("-p:32:") ? Integer.BYTES : Long.BYTES;
        for (Value entry : list.operand(0).operands()) {
            List<Value> fields = entry.operands(); // the priority, the function, and the data that it is for
            if (fields.isEmpty() || isNull(fields.get(1))) {
                break;
            }
            Global data = fields.get(2) instanceof Global global ? global : null;
            if (data == null || !(data.isDeclaration() || data.linkage() == Linkage.AVAILABLE_EXTERNALLY)) {
                long priority = Math.min(fields.get(0).integer(), DEFAULT_PRIORITY);
                String name = priority == DEFAULT_PRIORITY ? section : section + "." + priority;
                Global slot = module.addPrivateVariable(fields.get(1), name, pointerSize);
                slot.setComdat(data == null ? Global.NO_COMDAT : data.comdat());
            }
        }
        list.deleteVariable();
    }

    private static boolean isNull(Value pointer) {
        return !(pointer instanceof Global) && pointer.operands().isEmpty();
    }
}
