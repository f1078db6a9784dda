package dev.tenon.lto;

import dev.tenon.lto.GlobalValue.Kind;
import java.util.IdentityHashMap;
import java.util.OptionalLong;

/** Spells a global's name as the target's object files do. */
final class Mangler {
    private static final long C = 0;
    private static final long X86_STDCALL = 64;
    private static final long X86_FASTCALL = 65;
    private static final long X86_VECTORCALL = 80;
    private static final String VERBATIM = "\1";

    private final IrModule module;
    private final char mode;
    private final IdentityHashMap<GlobalValue, Integer> unnamed = new IdentityHashMap<>();

    Mangler(IrModule module) {
        this.module = module;
        this.mode = module.dataLayout().mangling();
    }

    /** What the target puts before a C name. */
    String globalPrefix() {
        return mode == 'o' || mode == 'x' ? "_" : "";
    }

    String mangle(GlobalValue global, String irName) {
        if (irName.startsWith(VERBATIM)) {
            return irName.substring(1);
        }
        String prefix = global.linkage() == Linkage.PRIVATE ? privatePrefix() : "";
        if (irName.isEmpty()) {
            unnamed.putIfAbsent(global, unnamed.size() + 1);
            return prefix + globalPrefix() + "__unnamed_" + unnamed.get(global);
        }
        if (irName.startsWith("?") && (mode == 'w' || mode == 'x')) {
            return prefix + irName; // Microsoft's C++ names are complete.
        }
        GlobalValue function = module.objectOf(global);
        long convention = function != null && function.kind() == Kind.FUNCTION ? function.callingConvention() : C;
        if (function != null && convention == X86_VECTORCALL) {
            return prefix + irName + "@" + byteCount(function);
        } else if (function != null && mode == 'x' && (convention == X86_STDCALL || convention == X86_FASTCALL)) {
            return prefix + (convention == X86_FASTCALL ? "@" : "_") + irName + byteCount(function);
        }
        return prefix.isEmpty() && globalPrefix().isEmpty() ? irName : prefix + globalPrefix() + irName;
    }

    private String privatePrefix() {
        return switch (mode) {
            case 'e', 'w' -> ".L";
            case 'o', 'x' -> "L";
            case 'l' -> "L#";
            case 'm' -> "$";
            case 'a' -> "L..";
            default -> "";
        };
    }

    private String byteCount(GlobalValue function) {
        OptionalLong bytes = ArgumentBytes.of(module, function);
        return bytes.isPresent() ? "@" + bytes.getAsLong() : "";
    }
}
