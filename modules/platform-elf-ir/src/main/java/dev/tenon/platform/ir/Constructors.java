package dev.tenon.platform.ir;

import dev.tenon.host.llvm.Global;
import dev.tenon.host.llvm.Linkage;
import dev.tenon.host.llvm.LlvmException;
import dev.tenon.host.llvm.LlvmModule;
import dev.tenon.host.llvm.TargetMachine;
import dev.tenon.host.llvm.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongFunction;

/**
 * Lays out a module's constructors and destructors as clang's objects have them. A machine made through the C API
 * writes them backwards, and on ELF into the obsolete .ctors and .dtors. That is right for MinGW alone, and there is no
 * option for it.
 */
final class Constructors {
    private static final String AT_START = "llvm.global_ctors";
    private static final String AT_EXIT = "llvm.global_dtors";
    private static final long DEFAULT_PRIORITY = 65535;

    // An entry's fields.
    private static final int PRIORITY = 0;
    private static final int FUNCTION = 1;
    private static final int DATA = 2;

    private Constructors() {}

    /** Comes after the optimizer, which understands only the lists. */
    static void lower(LlvmModule module, TargetMachine machine) throws LlvmException {
        if (module.isElf()) {
            spellOut(module, AT_START, priority -> ".init_array" + suffixFor(priority));
            spellOut(module, AT_EXIT, priority -> ".fini_array" + suffixFor(priority));
        } else if (module.isMachO()) {
            machine.runPasses(module, "lower-global-dtors"); // to constructors that call __cxa_atexit
            spellOut(module, AT_START, _ -> "__DATA,__mod_init_func,mod_init_funcs");
        } else if (Abi.of(module).isMicrosoft()) {
            reverse(module, AT_START);
            reverse(module, AT_EXIT);
        }
    }

    private static String suffixFor(long priority) {
        return priority == DEFAULT_PRIORITY ? "" : "." + priority;
    }

    private static void spellOut(LlvmModule module, String listName, LongFunction<String> sectionFor) {
        Global list = module.variable(listName);
        if (list == null || list.isDeclaration()) {
            return;
        }
        int pointerSize = module.dataLayout().contains("-p:32:") ? Integer.BYTES : Long.BYTES;
        List<Value> entries = entriesOf(list).stream()
                .sorted(Comparator.comparingLong(Constructors::priorityOf))
                .toList();
        for (Value entry : entries) {
            Global data = entry.operand(DATA) instanceof Global global ? global : null;
            if (data == null || !(data.isDeclaration() || data.linkage() == Linkage.AVAILABLE_EXTERNALLY)) {
                String section = sectionFor.apply(priorityOf(entry));
                Global slot = module.addPrivateVariable(entry.operand(FUNCTION), section, pointerSize);
                slot.setComdat(data == null ? Global.NO_COMDAT : data.comdat());
            }
        }
        list.deleteVariable();
    }

    /** Each priority has a section of its own, so only the order within one matters. */
    private static void reverse(LlvmModule module, String listName) {
        Global list = module.variable(listName);
        if (list == null || list.isDeclaration()) {
            return;
        }
        List<Value> all = new ArrayList<>(list.operand(0).operands());
        if (all.size() > 1) {
            Collections.reverse(all.subList(0, entriesOf(list).size()));
            list.setElements(all);
        }
    }

    /** A null function ends the list. */
    private static List<Value> entriesOf(Global list) {
        return list.operand(0).operands().stream()
                .takeWhile(entry -> !entry.operands().isEmpty() && !isNull(entry.operand(FUNCTION)))
                .toList();
    }

    private static long priorityOf(Value entry) {
        return Math.min(entry.operand(PRIORITY).integer(), DEFAULT_PRIORITY);
    }

    private static boolean isNull(Value pointer) {
        return !(pointer instanceof Global) && pointer.operands().isEmpty();
    }
}
