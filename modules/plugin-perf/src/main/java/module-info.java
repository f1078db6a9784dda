import org.jspecify.annotations.NullMarked;

/** Names linked functions for perf, in /tmp/perf-PID.map. */
@NullMarked
module dev.tenon.plugins.perf {
    requires static org.jspecify;
    requires dev.tenon.core;
    requires dev.tenon.host;

    provides dev.tenon.core.spi.Plugin with
            dev.tenon.plugins.perf.PerfPlugin;
}
