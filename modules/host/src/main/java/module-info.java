import org.jspecify.annotations.NullMarked;

/** The process that Tenon links into: code memory, shared libraries, thread-local storage and unwind tables. */
@NullMarked
module dev.tenon.host {
    requires static org.jspecify;
    requires transitive dev.tenon.core;
    requires dev.tenon.stubs;

    exports dev.tenon.host to
            dev.tenon.jitlink,
            dev.tenon.plugins,
            dev.tenon.platform.coff,
            dev.tenon.platform.macho,
            dev.tenon.plugins.gdb,
            dev.tenon.plugins.perf,
            dev.tenon.platform.elf;
    exports dev.tenon.host.executor to
            dev.tenon.platform.elf;
    exports dev.tenon.host.llvm to
            dev.tenon.platform.elf;
    exports dev.tenon.host.windows to
            dev.tenon.platform.coff;

    provides dev.tenon.core.link.Host.Provider with
            dev.tenon.host.linux.LinuxHostProvider,
            dev.tenon.host.windows.WindowsHostProvider;
}
