package dev.tenon.platform.coff.read;

/** The constants of the PE/COFF specification, less their {@code IMAGE_} prefix. */
public final class Coff {
    public static final String FORMAT = "COFF";
    public static final String MACHINE = "x86-64";
    /** The prefix of a name that stands for a pointer to another. */
    public static final String POINTER_PREFIX = "__imp_";
    /** Separates a DLL from the name that an import library asks it for. */
    public static final char DLL_SEPARATOR = '!';
    /** After the DLL's name, and before the number of an export that is imported by its ordinal. */
    public static final char ORDINAL_MARK = '#';

    public static final int RELOCATION_SIZE = 10;

    static final int FILE_MACHINE_AMD64 = 0x8664;
    static final int HEADER_SIZE = 20;
    static final int SECTION_SIZE = 40;
    static final int SYMBOL_SIZE = 18;
    static final int SHORT_NAME_SIZE = 8;

    static final int SCN_TYPE_NO_PAD = 0x8;
    static final int SCN_CNT_CODE = 0x20;
    static final int SCN_CNT_UNINITIALIZED_DATA = 0x80;
    static final int SCN_LNK_INFO = 0x200;
    static final int SCN_LNK_REMOVE = 0x800;
    static final int SCN_LNK_COMDAT = 0x1000;
    static final int SCN_ALIGN_SHIFT = 20;
    static final int SCN_LNK_NRELOC_OVFL = 0x01000000;
    static final int SCN_MEM_EXECUTE = 0x20000000;
    static final int SCN_MEM_READ = 0x40000000;
    static final int SCN_MEM_WRITE = 0x80000000;

    static final int SYM_CLASS_EXTERNAL = 2;
    static final int SYM_CLASS_STATIC = 3;
    static final int SYM_CLASS_WEAK_EXTERNAL = 105;
    static final int SYM_TYPE_FUNCTION = 0x20;

    static final int COMDAT_SELECT_NODUPLICATES = 1;

    static final int COMDAT_SELECT_ANY = 2;
    static final int COMDAT_SELECT_SAME_SIZE = 3;
    static final int COMDAT_SELECT_EXACT_MATCH = 4;
    static final int COMDAT_SELECT_ASSOCIATIVE = 5;
    static final int COMDAT_SELECT_LARGEST = 6;
    static final int COMDAT_SELECT_NEWEST = 7;

    static final int WEAK_EXTERN_SEARCH_LIBRARY = 2;

    private Coff() {}
}
