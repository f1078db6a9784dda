import org.jspecify.annotations.NullMarked;

/** Mach-O objects and universal files: how they are read, linked and started, with their Objective-C metadata. */
@NullMarked
module dev.tenon.platform.macho {
    requires static org.jspecify;
    requires dev.tenon.jitlink;

    provides dev.tenon.core.link.InputFormat with
            dev.tenon.platform.macho.read.MachOFormat,
            dev.tenon.platform.macho.read.UniversalFormat;
    provides dev.tenon.core.spi.Platform with
            dev.tenon.platform.macho.MachOPlatform;
}
