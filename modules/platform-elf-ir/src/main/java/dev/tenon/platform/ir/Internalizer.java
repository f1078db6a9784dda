package dev.tenon.platform.ir;

import dev.tenon.host.llvm.Global;
import dev.tenon.host.llvm.Linkage;
import dev.tenon.host.llvm.LlvmModule;
import dev.tenon.host.llvm.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Makes local the definitions that nothing outside a module can refer to, so that the optimizer may do as it likes. */
final class Internalizer {
    private static final Pattern ASSEMBLY_WORD = Pattern.compile("[A-Za-z_.][\\w.$]*");
    private static final Pattern ESCAPE = Pattern.compile("\\\\\\p{XDigit}{2}");

    /** Code generation adds calls of these, which must find the program's own definition if it has one. */
    private static final Pattern RUNTIME_FUNCTION = Pattern.compile("__.*|mem(cpy|move|set|cmp)|bcmp"
            + "|bzero|memset_pattern16|_fltused|_tls_index|_Unwind_Resume"
            + "|(sqrt|cbrt|a?(sin|cos|tan)h?|atan2|sincos|pow|(exp|log)(2|10)?|ldexp|frexp|fma|fmod|fmin|fmax"
            + "|floor|ceil|trunc|l{0,2}(round|rint)|nearbyint|roundeven)[fl]?");

    private Internalizer() {}

    static void hideAllBut(LlvmModule module, Set<String> keep, Set<String> definedElsewhere) {
        LinkerNames names = LinkerNames.in(module);
        List<Global> globals = module.globals();
        Set<Value> used = markedAsUsed(module);
        Set<String> inAssembly = wordsOfAssembly(module);
        Set<Global> visible = new HashSet<>();
        Set<Long> visibleGroups = new HashSet<>();
        for (Global global : globals) {
            String name = names.of(global);
            if (global.isLinkerDefinition()
                    && (keep.contains(name)
                            || definedElsewhere.contains(name)
                            || inAssembly.contains(names.symbolOf(global))
                            || used.contains(global)
                            || !global.section().isEmpty()
                            || RUNTIME_FUNCTION.matcher(name).matches())) {
                visible.add(global);
                visibleGroups.add(global.comdat());
            }
        }
        visibleGroups.remove(Global.NO_COMDAT);

        // The linker may drop a group whole, so its members stay visible together or not at all.
        List<Global> hidden = globals.stream()
                .filter(global -> !visible.contains(global) && !visibleGroups.contains(global.comdat()))
                .toList();
        for (Global global : hidden) {
            if (global.isLinkerDefinition()) {
                global.setLinkage(Linkage.INTERNAL);
            }
            global.setComdat(Global.NO_COMDAT);
        }
    }

    static Set<Value> markedAsUsed(LlvmModule module) {
        Set<Value> used = new HashSet<>();
        for (String name : List.of("llvm.used", "llvm.compiler.used")) {
            Global list = module.variable(name);
            if (list != null && !list.isDeclaration()) {
                used.addAll(list.operand(0).operands());
            }
        }
        return used;
    }

    private static Set<String> wordsOfAssembly(LlvmModule module) {
        StringBuilder text = new StringBuilder(module.assembly());
        for (Global function : module.functions()) {
            for (Value instruction : function.instructions()) {
                Value callee = instruction.callee();
                if (callee != null && callee.isInlineAssembly()) {
                    text.append(' ').append(ESCAPE.matcher(callee.text()).replaceAll(" "));
                }
            }
        }
        Set<String> words = new HashSet<>();
        ASSEMBLY_WORD.matcher(text).results().forEach(word -> words.add(word.group()));
        return words;
    }
}
