import org.jspecify.annotations.NullMarked;

/** Tenon's kernel and public API. Start at {@link dev.tenon.core.Session}. */
@NullMarked
module dev.tenon.core {
    requires static org.jspecify;

    exports dev.tenon.core;
    exports dev.tenon.core.spi;
    exports dev.tenon.core.link to
            dev.tenon.agent,
            dev.tenon.cli,
            dev.tenon.host,
            dev.tenon.jitlink,
            dev.tenon.plugins,
            dev.tenon.platform.coff,
            dev.tenon.platform.macho,
            dev.tenon.platform.elf;

    uses dev.tenon.core.link.Compiler;
    uses dev.tenon.core.link.Extensions;
    uses dev.tenon.core.link.Host.Provider;
    uses dev.tenon.core.link.InputFormat;
    uses dev.tenon.core.link.Linker;
    uses dev.tenon.core.spi.Platform;
}
