import org.jspecify.annotations.NullMarked;

/** Shows linked code to gdb, through its JIT interface. */
@NullMarked
module dev.tenon.plugins.gdb {
    requires static org.jspecify;
    requires dev.tenon.core;
    requires dev.tenon.host;

    provides dev.tenon.core.spi.Plugin with
            dev.tenon.plugins.gdb.GdbPlugin;
}
