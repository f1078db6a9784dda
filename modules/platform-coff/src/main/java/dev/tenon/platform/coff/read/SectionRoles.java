package dev.tenon.platform.coff.read;

import dev.tenon.jitlink.object.SectionRole;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a section's name means. It goes into the output that its name has before any {@code $} or second dot. */
public final class SectionRoles {
    public static final String CRT = ".CRT";
    public static final String CONSTRUCTORS = ".ctors";
    public static final String DESTRUCTORS = ".dtors";
    public static final String THREAD_LOCALS = ".tls";

    /** Debugging information, and tables for the linker or for the loader of a finished image. */
    private static final Set<String> NOT_LOADED = Set.of(
            ".debug",
            ".drectve",
            ".eh_frame",
            ".gehcont",
            ".gfids",
            ".giats",
            ".gljmp",
            ".idata",
            ".edata",
            ".llvm",
            ".llvmbc",
            ".llvmcmd",
            ".rsrc",
            ".rtc",
            ".stab",
            ".stabstr",
            ".sxdata",
            ".voltbl");

    /** The names by which compilers sort their own output, which no code walks. */
    private static final Set<String> COMPILERS_OWN = Set.of(
            ".text$mn",
            ".text$di",
            ".text$x",
            ".text$yd",
            ".rdata$r",
            ".rdata$T",
            ".rdata$zzz",
            ".rdata$voltmd",
            ".data$r",
            ".data$rs",
            ".xdata$x");

    private SectionRoles() {}

    public static String outputOf(String name) {
        int end = name.indexOf('$');
        int dot = name.indexOf('.', 1);
        end = end < 0 || (dot >= 0 && dot < end) ? dot : end;
        return end < 0 ? name : name.substring(0, end);
    }

    /** The memory of an output that every program has; null for any other. */
    public static @Nullable SectionRole standardRole(String output) {
        return switch (output) {
            case ".text" -> SectionRole.CODE;
            case ".rdata", ".xdata", ".pdata", ".gcc_except_table" -> SectionRole.CONSTANTS;
            case ".data", ".bss" -> SectionRole.DATA;
            default -> null;
        };
    }

    /** The role of a section outside the standard outputs. */
    static SectionRole ofSpecial(String name) {
        String output = outputOf(name);
        if (NOT_LOADED.contains(output) || name.startsWith(".debug_") || name.startsWith(".gnu.lto_")) {
            return SectionRole.NONE;
        }
        char table = output.equals(CRT) ? tableOf(name) : 0;
        if (output.equals(CONSTRUCTORS) || table == 'I' || table == 'C' || table == 'L' || table == 'D') {
            return SectionRole.INIT_ARRAY;
        }
        return output.equals(DESTRUCTORS) || table == 'P' || table == 'T'
                ? SectionRole.FINI_ARRAY
                : SectionRole.ENUMERATED;
    }

    /** The letter that tells which of the C runtime's tables a {@code .CRT$X} section adds to; or 0. */
    public static char tableOf(String name) {
        String prefix = CRT + "$X";
        return name.length() > prefix.length() + 1 && name.startsWith(prefix) ? name.charAt(prefix.length()) : 0;
    }

    /**
     * Whether a piece of one of those tables lies between the markers that end it. The runtime's own are in {@code A} and
     * {@code Z}, after the objects' pieces of the same names.
     */
    public static boolean isWithinTable(String name) {
        String key = name.substring((CRT + "$X").length() + 1);
        return key.compareTo("A") > 0 && key.compareTo("Z") <= 0;
    }

    /** Whether a section lists callbacks that come before those with which the C runtime looks after thread-locals. */
    public static boolean isEarlyCallback(String name) {
        return tableOf(name) == 'L' && name.compareTo(CRT + "$XLD") < 0;
    }

    /** Whether code may walk an output from one object's piece into the next. */
    static boolean isWalked(String name) {
        String output = outputOf(name);
        boolean standard = standardRole(output) != null;
        if (standard) {
            return name.startsWith("$", output.length()) && !COMPILERS_OWN.contains(name);
        }
        return ofSpecial(name) == SectionRole.ENUMERATED && !output.equals(THREAD_LOCALS);
    }
}
