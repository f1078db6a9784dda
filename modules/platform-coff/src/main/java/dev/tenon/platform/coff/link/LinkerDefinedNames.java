package dev.tenon.platform.coff.link;

import java.util.List;

/** The names that a native linker defines. */
public final class LinkerDefinedNames {
    /** Microsoft's and GNU's spellings of the address from which relative ones count. */
    public static final List<String> IMAGE_BASE = List.of("__ImageBase", "__image_base__");

    private LinkerDefinedNames() {}
}
