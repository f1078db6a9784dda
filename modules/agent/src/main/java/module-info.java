import org.jspecify.annotations.NullMarked;

/** The Java agent. It has no API, and defines itself and the modules in its jar in a layer of its own. */
@NullMarked
module dev.tenon.agent {
    requires static org.jspecify;
    requires java.instrument;
    requires dev.tenon.core;
}
