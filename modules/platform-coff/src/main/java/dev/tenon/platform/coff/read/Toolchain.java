package dev.tenon.platform.coff.read;

import java.util.List;

/** Whose headers an object was compiled with, and so which C runtime it expects. No field says; its names do. */
public enum Toolchain {
    /** It could be either's. */
    UNKNOWN,
    MICROSOFT,
    MINGW,
    /** MinGW with the headers of the Universal C Runtime. */
    MINGW_UNIVERSAL;

    private static final List<String> OF_MICROSOFT =
            List.of("?", "@comp.id", "_fltused", "__chkstk", "__security_", "__real@", "__xmm@");
    private static final List<String> OF_MINGW =
            List.of("_Z", ".rdata$zzz", ".refptr.", ".ctors", "__main", "___chkstk_ms", "__mingw_", "__emutls_");

    /** How the inline functions of the Universal C Runtime's headers reach it. */
    private static final String UNIVERSAL_MARK = "__stdio_common_";

    public static Toolchain of(CoffObject object) {
        Toolchain found = UNKNOWN;
        boolean universal = false;
        CoffSymbols symbols = object.table();
        for (int symbol = 0; symbol < symbols.count(); symbol += 1 + symbols.auxiliaryCount(symbol)) {
            String name = symbols.name(symbol);
            universal |= name.contains(UNIVERSAL_MARK);
            if (found == UNKNOWN) {
                found = beginsWithAny(name, OF_MINGW) ? MINGW : beginsWithAny(name, OF_MICROSOFT) ? MICROSOFT : found;
            }
        }
        return found == MINGW && universal ? MINGW_UNIVERSAL : found;
    }

    private static boolean beginsWithAny(String name, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
