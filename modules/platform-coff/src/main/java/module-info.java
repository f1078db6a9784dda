import org.jspecify.annotations.NullMarked;

/** COFF objects, import libraries and module definitions: how they are read, linked, started and stopped. */
@NullMarked
module dev.tenon.platform.coff {
    requires static org.jspecify;
    requires dev.tenon.jitlink;

    provides dev.tenon.core.link.InputFormat with
            dev.tenon.platform.coff.read.CoffFormat,
            dev.tenon.platform.coff.read.DefinitionFormat;
    provides dev.tenon.core.spi.Platform with
            dev.tenon.platform.coff.CoffPlatform;
}
