package dev.tenon.jitlink.object;

/** What becomes of a section in a link. */
public enum SectionRole {
    /** Not loaded: tables, debugging information, comments. */
    NONE,
    CODE,
    CONSTANTS,
    DATA,
    ZEROS,
    /** Zero-fill that is addressed with 64 bits. */
    LARGE_ZEROS,
    TLS_DATA,
    TLS_ZEROS,
    /** Frame descriptions in DWARF's form. */
    EH_FRAME,
    /** Instructions with no function around them, which run at start. */
    INIT_FRAGMENT,
    FINI_FRAGMENT,
    // The rest join an output section, side by side with other objects'.
    PREINIT_ARRAY,
    INIT_ARRAY,
    FINI_ARRAY,
    /** Code can walk it, together with other objects' sections, from one end to the other. */
    ENUMERATED;

    public static final String INVALID_ALIGNMENT = "no power of two, or over the limit of 1 GiB";
    public static final String INVALID_SIZE = "over the limit of 64 TiB";

    private static final long MAX_ALIGNMENT = 1L << 30;
    private static final long MAX_SIZE = 1L << 46;

    public boolean joinsOutputSection() {
        return compareTo(PREINIT_ARRAY) >= 0;
    }

    public boolean runsAtStartOrExit() {
        return compareTo(INIT_FRAGMENT) >= 0 && this != ENUMERATED;
    }

    public boolean isThreadLocal() {
        return this == TLS_DATA || this == TLS_ZEROS;
    }

    public static boolean isValidAlignment(long alignment) {
        return Long.bitCount(alignment) == 1 && alignment > 0 && alignment <= MAX_ALIGNMENT;
    }

    public static boolean isValidSize(long size) {
        return size >= 0 && size <= MAX_SIZE;
    }
}
