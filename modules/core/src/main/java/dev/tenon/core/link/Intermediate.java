package dev.tenon.core.link;

import java.util.List;
import java.util.Map;

/** Definitions that a {@link Compiler} must turn into an object before they can be linked. */
public interface Intermediate extends Definitions {
    /** The module, in bytes of its own. */
    Compiler.Module module();

    /** The sections that its definitions ask to be put in. */
    List<String> sections();

    /** Each defined function's signature, by its name among the symbols, as {@code Bitcode.signatureOf} spells it. */
    Map<String, String> signatures();
}
