import org.jspecify.annotations.NullMarked;

/** Logs what is linked, from where, why and how long it took, through Log4j 2. */
@NullMarked
module dev.tenon.plugins.log4j {
    requires static org.jspecify;
    requires dev.tenon.core;
    requires org.apache.logging.log4j;

    provides dev.tenon.core.spi.Plugin with
            dev.tenon.plugins.log4j.Log4jPlugin;
}
