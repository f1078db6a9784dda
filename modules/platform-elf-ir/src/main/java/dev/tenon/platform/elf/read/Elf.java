package dev.tenon.platform.elf.read;

import java.util.List;

/** Constants of the gABI and its supplements, under their own names. */
public final class Elf {
    public static final String FORMAT = "ELF";

    public static final int MAGIC = 0x464c457f;
    static final int ET_REL = 1;
    public static final int ET_EXEC = 2;
    static final int ET_DYN = 3;
    public static final int EM_X86_64 = 62;
    public static final int EM_AARCH64 = 183;

    public static final int SHT_PROGBITS = 1;
    public static final int SHT_SYMTAB = 2;
    public static final int SHT_STRTAB = 3;
    public static final int SHT_RELA = 4;
    public static final int SHT_NOBITS = 8;
    static final int SHT_REL = 9;
    static final int SHT_GROUP = 17;
    static final int SHT_SYMTAB_SHNDX = 18;
    static final int SHT_CREL = 0x40000014;
    static final int SHT_LLVM_LINKER_OPTIONS = 0x6fff4c01;
    static final int SHT_LLVM_DEPENDENT_LIBRARIES = 0x6fff4c04;
    static final int SHT_GNU_SFRAME = 0x6ffffff4;

    public static final long SHF_WRITE = 1;
    public static final long SHF_ALLOC = 2;
    public static final long SHF_EXECINSTR = 4;
    static final long SHF_MERGE = 0x10;
    static final long SHF_STRINGS = 0x20;
    static final long SHF_LINK_ORDER = 0x80;
    public static final long SHF_TLS = 0x400;
    public static final long SHF_COMPRESSED = 0x800;
    static final long SHF_GNU_RETAIN = 0x200000;
    static final long SHF_X86_64_LARGE = 0x10000000;
    static final long SHF_EXCLUDE = 0x80000000L;

    static final int GRP_COMDAT = 1;

    static final int SHN_LORESERVE = 0xff00;
    static final int SHN_X86_64_LCOMMON = 0xff02;
    public static final int SHN_ABS = 0xfff1;
    static final int SHN_COMMON = 0xfff2;
    static final int SHN_XINDEX = 0xffff;

    public static final int STB_LOCAL = 0;
    public static final int STB_GLOBAL = 1;
    public static final int STB_WEAK = 2;
    static final int STB_GNU_UNIQUE = 10;

    public static final int STT_OBJECT = 1;
    public static final int STT_FUNC = 2;
    public static final int STT_SECTION = 3;
    public static final int STT_FILE = 4;
    public static final int STT_COMMON = 5;
    public static final int STT_TLS = 6;
    public static final int STT_GNU_IFUNC = 10;

    static final int STV_INTERNAL = 1;
    static final int STV_HIDDEN = 2;

    /** The size of an {@code Elf64_Rela}: {@code r_offset}, {@code r_info} and {@code r_addend}. */
    public static final int RELA_SIZE = 24;

    private Elf() {}

    /** A definition of {@code name@@version} is the default version, which a plain reference gets too. */
    public static List<String> spellingsOf(String definedName) {
        int mark = definedName.indexOf("@@");
        return mark <= 0
                ? List.of(definedName)
                : List.of(definedName.substring(0, mark), definedName.replace("@@", "@"));
    }
}
