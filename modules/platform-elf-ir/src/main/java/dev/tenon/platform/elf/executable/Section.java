package dev.tenon.platform.elf.executable;

import dev.tenon.platform.elf.read.Elf;

/** The sections that every executable has, in the order of their headers. Debugging information follows them. */
enum Section {
    NULL("", 0, 0, 0),
    INTERPRETER(".interp", Elf.SHT_PROGBITS, Elf.SHF_ALLOC, 0),
    TEXT(".text", Elf.SHT_PROGBITS, Elf.SHF_ALLOC | Elf.SHF_EXECINSTR, 0),
    CONSTANTS(".rodata", Elf.SHT_PROGBITS, Elf.SHF_ALLOC, 0),
    FRAMES(".eh_frame", Elf.SHT_PROGBITS, Elf.SHF_ALLOC, 0),
    /** With the constants of the C runtime's static parts. */
    GOT(".got", Elf.SHT_PROGBITS, Elf.SHF_ALLOC | Elf.SHF_WRITE, 0),
    THREAD_LOCALS(".tdata", Elf.SHT_PROGBITS, Elf.SHF_ALLOC | Elf.SHF_WRITE | Elf.SHF_TLS, 0),
    FRAME_TABLE(".eh_frame_hdr", Elf.SHT_PROGBITS, Elf.SHF_ALLOC, 0),
    DYNAMIC(".dynamic", 6, Elf.SHF_ALLOC | Elf.SHF_WRITE, 16),
    DATA(".data", Elf.SHT_PROGBITS, Elf.SHF_ALLOC | Elf.SHF_WRITE, 0),
    ZEROS(".bss", Elf.SHT_NOBITS, Elf.SHF_ALLOC | Elf.SHF_WRITE, 0),
    HASH(".gnu.hash", 0x6ffffff6, Elf.SHF_ALLOC, 0),
    DYNAMIC_SYMBOLS(".dynsym", 11, Elf.SHF_ALLOC, 24),
    VERSIONS(".gnu.version", 0x6fffffff, Elf.SHF_ALLOC, 2),
    NEEDED_VERSIONS(".gnu.version_r", 0x6ffffffe, Elf.SHF_ALLOC, 0),
    RELOCATIONS(".rela.dyn", Elf.SHT_RELA, Elf.SHF_ALLOC, Elf.RELA_SIZE),
    /** Both tables of symbols have their names here. */
    STRINGS(".dynstr", Elf.SHT_STRTAB, Elf.SHF_ALLOC, 0),
    /** It is loaded, for the report of a crash. */
    SYMBOLS(".symtab", Elf.SHT_SYMTAB, 0, 24),
    SECTION_NAMES(".shstrtab", Elf.SHT_STRTAB, 0, 0);

    final String title;
    final int type;
    final long flags;
    final int entrySize;

    Section(String title, int type, long flags, int entrySize) {
        this.title = title;
        this.type = type;
        this.flags = flags;
        this.entrySize = entrySize;
    }

    @SuppressWarnings("EnumOrdinal") // The order is that of the file.
    int index() {
        return ordinal();
    }

    /** Its {@code sh_link}. */
    Section linked() {
        if (this == HASH || this == VERSIONS || this == RELOCATIONS) {
            return DYNAMIC_SYMBOLS;
        }
        return this == DYNAMIC || this == DYNAMIC_SYMBOLS || this == NEEDED_VERSIONS || this == SYMBOLS
                ? STRINGS
                : NULL;
    }
}
