package dev.tenon.core.link;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;

/** The limits on inputs that hold for more than one format. docs/limits.md lists all. */
public final class Limits {
    /** The bytes of a linker script or a module definition. */
    public static final int TEXT_SIZE = 64 << 20;

    /** The names of files, folders and symbols in a linker script, with all the scripts that it names. */
    public static final int SCRIPT_NAMES = 100_000;

    /** The libraries that one input asks for. */
    public static final int DEPENDENT_LIBRARIES = 10_000;

    private Limits() {}

    /** Words the refusal of every limit alike. */
    public static LinkException exceeded(Origin origin, String what, long limit) {
        return origin.error(Problem.Kind.UNSUPPORTED, what + ": the limit is " + limit);
    }

    public static void checkText(Input input) {
        if (input.bytes().byteSize() > TEXT_SIZE) {
            throw exceeded(input.origin(), "has too many bytes for a text", TEXT_SIZE);
        }
    }

    public static LinkException tooManyScriptNames(Origin origin) {
        return exceeded(origin, "linker scripts have too many names", SCRIPT_NAMES);
    }

    public static void checkDependentLibraries(Origin origin, int count) {
        if (count > DEPENDENT_LIBRARIES) {
            throw exceeded(origin, "asks for too many libraries", DEPENDENT_LIBRARIES);
        }
    }
}
