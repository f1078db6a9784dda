package dev.tenon.tests.formats;

/** How each format spells a generated program, and how its native linker links it. */
enum Dialect {
    ELF(
            "x86_64-linux-gnu",
            "gnu",
            "LC_ALL=C gcc -fuse-ld=bfd -Wl,-z,noexecstack %s -o native",
            "./native",
            "multiple definition"),
    // What these two link is fixed in place and needs no library, so a few lines of C can load it.
    MACH_O(
            "x86_64-apple-macos11",
            "darwin",
            "ld64.lld-22 -arch x86_64 -platform_version macos 11 11 -no_pie -undefined dynamic_lookup -e _start %s start.o -o native",
            "../loader native",
            "duplicate symbol"),
    COFF(
            "x86_64-w64-mingw32",
            "gnu",
            "lld-link-22 -lldmingw -fixed -opt:noref -subsystem:console -entry:start %s start.o -out:native.exe",
            "../loader native.exe",
            "duplicate symbol");

    final String target;
    final String archiveFormat;
    final String linkCommand;
    final String runCommand;
    final String duplicateMessage;

    Dialect(String target, String archiveFormat, String linkCommand, String runCommand, String duplicateMessage) {
        this.target = target;
        this.archiveFormat = archiveFormat;
        this.linkCommand = linkCommand;
        this.runCommand = runCommand;
        this.duplicateMessage = duplicateMessage;
    }

    /** A C name in assembly. */
    String symbol(String name) {
        return this == MACH_O ? "_" + name : name;
    }

    String strong(String name) {
        return ".data\n.globl " + symbol(name);
    }

    String weak(String name) {
        return this == MACH_O ? strong(name) + "\n.weak_definition " + symbol(name) : ".data\n.weak " + name;
    }

    String comdat(String name) {
        return switch (this) {
            case ELF -> ".section .data.%1$s,\"awG\",@progbits,%1$s,comdat\n.weak %1$s".formatted(name);
            case MACH_O -> strong(name) + "\n.weak_def_can_be_hidden " + symbol(name);
            case COFF -> ".section .data$%1$s,\"dw\",discard,%1$s\n.globl %1$s".formatted(name);
        };
    }

    String typeOfInt(String name) {
        return this == ELF ? ".type %1$s,@object\n.size %1$s,4".formatted(name) : "";
    }

    String common(String name) {
        return ".comm %s,4,%d\n".formatted(symbol(name), this == ELF ? 4 : 2);
    }

    String weakReference(String name) {
        return (this == MACH_O ? ".weak_reference " : ".weak ") + symbol(name) + "\n";
    }

    /**
     * In lld-link one weak reference keeps archives and weak definitions from supplying a name, and the strong references
     * then get null too. Tenon does not follow it there.
     */
    boolean mixesWeakAndStrongReferences() {
        return this != COFF;
    }

    String hidden(String name) {
        return switch (this) {
            case ELF -> ".hidden " + name + "\n";
            case MACH_O -> ".private_extern " + symbol(name) + "\n";
            case COFF -> "";
        };
    }

    /** Puts an address, which may be null, in rdx. */
    String loadAddress(String name) {
        return this == COFF
                ? "movabs $%s, %%rdx".formatted(name)
                : "mov %s@GOTPCREL(%%rip), %%rdx".formatted(symbol(name));
    }

    /** The section of a pointer to a function that runs at start or at exit. A priority of 0 is none. */
    String hookSection(boolean atStart, int priority) {
        return switch (this) {
            case ELF ->
                ".section .%s_array%s,\"aw\""
                        .formatted(atStart ? "init" : "fini", priority == 0 ? "" : ".00" + priority);
            case MACH_O -> atStart ? ".mod_init_func" : ".mod_term_func";
            case COFF ->
                ".section .CRT$X%s%s,\"dr\"".formatted(atStart ? "C" : "T", priority == 0 ? "U" : "T00" + priority);
        };
    }

    String trailer() {
        return switch (this) {
            case ELF -> ".section .note.GNU-stack,\"\",@progbits";
            case MACH_O -> ".subsections_via_symbols";
            case COFF -> "";
        };
    }

    /** What the system, or the C runtime, would do around main. */
    String startUpCode() {
        String init = this == MACH_O ? "section$%s$__DATA$__mod_init_func" : "init_%s";
        String fini = this == MACH_O ? "section$%s$__DATA$__mod_term_func" : "fini_%s";
        String bounds = this != COFF ? "" : """
                .section .CRT$XCA,"dr"; init_start:
                .section .CRT$XCZ,"dr"; init_end:
                .section .CRT$XTA,"dr"; fini_start:
                .section .CRT$XTZ,"dr"; fini_end:
                """;
        String exit = this == MACH_O
                ? walk(fini.formatted("end") + "-8", fini.formatted("start") + "-8", -8)
                : walk(fini.formatted("start"), fini.formatted("end"), 8);
        return """
                %1$s
                .text
                .globl %2$s
                %2$s: %3$s
                call %4$s
                %5$s
                xor %%edi, %%edi
                mov $60, %%eax
                syscall
                """.formatted(
                bounds, symbol("start"), walk(init.formatted("start"), init.formatted("end"), 8), symbol("main"), exit);
    }

    private static String walk(String from, String to, int step) {
        return """
                lea %s(%%rip), %%rbx
                lea %s(%%rip), %%rbp
                jmp 2f
                1: call *(%%rbx)
                add $%d, %%rbx
                2: cmp %%rbx, %%rbp
                jne 1b
                """.formatted(from, to, step);
    }
}
