package dev.tenon.lto;

import java.util.List;

/** What a target's name says about the spelling of symbols and options. */
record Triple(String text, ObjectFormat format, String architecture) {
    /** Formats that are not listed, and IR without a target, follow ELF. */
    enum ObjectFormat {
        ELF,
        MACH_O,
        COFF
    }

    private static final List<String> MACH_O_SYSTEMS =
            List.of("-darwin", "-macos", "-ios", "-tvos", "-watchos", "-xros", "-visionos", "-bridgeos", "-driverkit");
    private static final List<String> COFF_SYSTEMS = List.of("-windows", "-win32", "-mingw", "-cygwin", "-uefi");
    private static final List<String> GNU_ENVIRONMENTS = List.of("-gnu", "-mingw", "-cygwin", "-cygnus");
    private static final List<String> OTHER_ENVIRONMENTS = List.of("-itanium", "-coreclr");

    static Triple parse(String text) {
        int dash = text.indexOf('-');
        return new Triple(text, formatOf(text), dash < 0 ? text : text.substring(0, dash));
    }

    private static ObjectFormat formatOf(String text) {
        if (text.endsWith("elf") || text.endsWith("xcoff")) {
            return ObjectFormat.ELF;
        } else if (text.endsWith("macho") || containsAny(text, MACH_O_SYSTEMS)) {
            return ObjectFormat.MACH_O;
        }
        return text.endsWith("coff") || containsAny(text, COFF_SYSTEMS) ? ObjectFormat.COFF : ObjectFormat.ELF;
    }

    private static boolean containsAny(String text, List<String> parts) {
        for (String part : parts) {
            if (text.contains(part)) {
                return true;
            }
        }
        return false;
    }

    /** Whether a COFF target is MinGW or Cygwin. */
    boolean isGnu() {
        return containsAny(text, GNU_ENVIRONMENTS);
    }

    /** Whether a COFF target takes Microsoft's spelling of directives. */
    boolean isMsvc() {
        return !isGnu() && !containsAny(text, OTHER_ENVIRONMENTS);
    }

    /** Stands in for the layout that a compiler would fill in: the mangling, and the sizes and alignments of C. */
    String usualDataLayout() {
        boolean x86 = architecture.length() == 4 && architecture.startsWith("i") && architecture.endsWith("86");
        String mangling = switch (format) {
            case ELF -> "m:e";
            case MACH_O -> "m:o";
            case COFF -> x86 ? "m:x" : "m:w";
        };
        if (x86) {
            return mangling + "-p:32:32-i128:128"
                    + switch (format) {
                        case ELF -> "-f64:32-f80:32";
                        case MACH_O -> "-f64:32-f80:128";
                        case COFF -> isGnu() ? "-i64:64-f80:32" : "-i64:64-f80:128";
                    };
        }
        return mangling + (has64BitPointers() ? "-i64:64-i128:128-f80:128" : "-p:32:32-i64:64");
    }

    private boolean has64BitPointers() {
        return architecture.isEmpty()
                || architecture.equals("s390x")
                || architecture.equals("sparcv9")
                || (architecture.contains("64") && !architecture.endsWith("_32") && !text.endsWith("x32"));
    }
}
