import org.jspecify.annotations.NullMarked;

/**
 * The {@code tenon} command. On the way to a program's {@code main} it uses no lambda, stream, regular expression or
 * pattern switch, and does not load picocli: each costs a cold JVM milliseconds.
 */
@NullMarked
module dev.tenon.cli {
    requires dev.tenon.core;
    requires dev.tenon.plugins;
    requires info.picocli;
    requires static org.jspecify;
}
