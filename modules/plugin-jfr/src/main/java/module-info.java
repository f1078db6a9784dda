import org.jspecify.annotations.NullMarked;

/** Records links as events of the JDK Flight Recorder. */
@NullMarked
module dev.tenon.plugins.jfr {
    requires static org.jspecify;
    requires dev.tenon.core;
    requires jdk.jfr;

    provides dev.tenon.core.spi.Plugin with
            dev.tenon.plugins.jfr.JfrPlugin;
}
