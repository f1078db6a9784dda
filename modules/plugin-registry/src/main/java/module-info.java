import org.jspecify.annotations.NullMarked;

/** The one place that finds, orders, owns and retires plugins. Its public face is {@link dev.tenon.core.Plugins}. */
@NullMarked
module dev.tenon.plugins {
    requires static org.jspecify;
    requires dev.tenon.core;
    requires dev.tenon.host;

    uses dev.tenon.core.spi.Plugin;

    provides dev.tenon.core.link.Extensions with
            dev.tenon.plugins.Registry;
}
