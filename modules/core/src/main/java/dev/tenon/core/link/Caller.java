package dev.tenon.core.link;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Whom a thread works for: the JVM's own process, or a command that has asked the server for a link. Whatever on the way
 * to an executable opens a file by a relative name, or reads a variable, goes through this.
 */
public final class Caller {
    private static final Caller OWN = new Caller(null, null, null, null);
    private static final ThreadLocal<Caller> CURRENT = new ThreadLocal<>();

    /** Spares other JVMs' threads the thread-local. */
    private static volatile boolean servesOthers;

    private final @Nullable Path folder;
    private final @Nullable Map<String, String> environment;
    private final @Nullable PrintStream errors;

    private final @Nullable Commands commands;

    /** Runs commands in the caller's process. */
    public interface Commands {
        /** Returns a byte for its status, and then its output. */
        byte[] run(List<String> command);
    }

    /** Null stands for the JVM's own. */
    public Caller(
            @Nullable Path folder,
            @Nullable Map<String, String> environment,
            @Nullable PrintStream errors,
            @Nullable Commands commands) {
        this.commands = commands;
        this.folder = folder;
        this.environment = environment;
        this.errors = errors;
    }

    public static Caller current() {
        return servesOthers ? Objects.requireNonNullElse(CURRENT.get(), OWN) : OWN;
    }

    /** Has the current thread work for this caller from now on. */
    public void adoptThread() {
        servesOthers = true;
        CURRENT.set(this);
    }

    public boolean isOwnProcess() {
        return folder == null;
    }

    /** A name under which the JVM finds what the caller means by this one. */
    public Path resolve(Path file) {
        if (folder == null) {
            return file;
        }
        Path whole = folder.resolve(file);
        Path plain = whole.normalize();
        if (plain.startsWith("/proc") || (plain.startsWith("/dev") && !plain.startsWith("/dev/shm"))) {
            throw new NeedsOwnJvm();
        }
        return whole;
    }

    public Map<String, String> environment() {
        return environment == null ? System.getenv() : environment;
    }

    /** Null for the JVM's own process. */
    public @Nullable Commands commands() {
        return commands;
    }

    /** Standard error. */
    public PrintStream errors() {
        return errors == null ? System.err : errors;
    }

    /** Throws unless the caller is the JVM's own process. */
    public void checkIsOwnProcess() {
        if (!isOwnProcess()) {
            throw new NeedsOwnJvm();
        }
    }

    /** The server cannot stand in for the caller, who is to do the link itself. */
    public static final class NeedsOwnJvm extends RuntimeException {
        private static final long serialVersionUID = 1;

        public NeedsOwnJvm() {
            super(null, null, false, false);
        }
    }
}
