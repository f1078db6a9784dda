import org.jspecify.annotations.NullMarked;

/** Turns a resolved batch into code: what every format's linker shares, and a package for each machine. */
@NullMarked
module dev.tenon.jitlink {
    requires static org.jspecify;
    requires transitive dev.tenon.host;

    exports dev.tenon.jitlink to
            dev.tenon.platform.coff,
            dev.tenon.platform.elf,
            dev.tenon.platform.macho;
    exports dev.tenon.jitlink.aarch64 to
            dev.tenon.platform.elf,
            dev.tenon.platform.macho;
    exports dev.tenon.jitlink.exec to
            dev.tenon.platform.coff,
            dev.tenon.platform.elf,
            dev.tenon.platform.macho;
    exports dev.tenon.jitlink.graph to
            dev.tenon.platform.coff,
            dev.tenon.platform.elf,
            dev.tenon.platform.macho;
    exports dev.tenon.jitlink.layout to
            dev.tenon.platform.coff,
            dev.tenon.platform.elf,
            dev.tenon.platform.macho;
    exports dev.tenon.jitlink.link to
            dev.tenon.platform.coff,
            dev.tenon.platform.elf,
            dev.tenon.platform.macho;
    exports dev.tenon.jitlink.machine to
            dev.tenon.platform.coff,
            dev.tenon.platform.elf,
            dev.tenon.platform.macho;
    exports dev.tenon.jitlink.memory to
            dev.tenon.platform.coff,
            dev.tenon.platform.elf,
            dev.tenon.platform.macho;
    exports dev.tenon.jitlink.object to
            dev.tenon.platform.coff,
            dev.tenon.platform.elf,
            dev.tenon.platform.macho;
    exports dev.tenon.jitlink.relocate to
            dev.tenon.platform.coff,
            dev.tenon.platform.elf,
            dev.tenon.platform.macho;
    exports dev.tenon.jitlink.x86_64 to
            dev.tenon.platform.coff,
            dev.tenon.platform.elf,
            dev.tenon.platform.macho;

    provides dev.tenon.core.link.InputFormat with
            dev.tenon.jitlink.archive.ArchiveFormat;
    provides dev.tenon.core.link.Linker with
            dev.tenon.jitlink.BatchLinker;
}
