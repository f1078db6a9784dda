import org.jspecify.annotations.NullMarked;

/** ELF objects, shared libraries and linker scripts: how they are read, linked, started and stopped. */
@NullMarked
module dev.tenon.platform.elf {
    requires static org.jspecify;
    requires dev.tenon.jitlink;
    requires dev.tenon.lto;

    provides dev.tenon.core.link.Compiler with
            dev.tenon.platform.ir.LlvmCompiler;
    provides dev.tenon.core.link.InputFormat with
            dev.tenon.platform.elf.read.ElfFormat,
            dev.tenon.platform.elf.read.BitcodeFormat,
            dev.tenon.platform.elf.read.IrTextFormat,
            dev.tenon.platform.elf.read.ScriptFormat;
    provides dev.tenon.core.spi.Platform with
            dev.tenon.platform.elf.ElfPlatform;
}
