package dev.tenon.plugins.c;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import dev.tenon.host.Executor;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;
import java.util.StringTokenizer;

/** Reads a {@code struct tenon_plugin}. */
public final class NativePlugin implements Plugin {
    public static final int ENTRY_SIZE = 48;

    private static final int ID = 8;
    private static final int INSTALL = 16;
    private static final int REQUIRED = 24;
    private static final int RUNS_BEFORE = 32;
    private static final int RUNS_AFTER = 40;

    private final Session session;
    private final Library library;
    private final Executor process;
    private final MemorySegment entry;

    /** The session is the plugin's own. */
    public NativePlugin(Session session, Library library, Executor process, MemorySegment entry) {
        this.process = process;
        this.session = session;
        this.library = library;
        this.entry = entry;
    }

    public static int versionOf(MemorySegment entry) {
        return entry.get(JAVA_INT_UNALIGNED, 0);
    }

    @Override
    public int apiVersion() {
        return versionOf(entry);
    }

    @Override
    public String id() {
        return text(ID);
    }

    @Override
    public Set<String> requires() {
        return ids(REQUIRED);
    }

    @Override
    public Set<String> runsBefore() {
        return ids(RUNS_BEFORE);
    }

    @Override
    public Set<String> runsAfter() {
        return ids(RUNS_AFTER);
    }

    @Override
    public void install(PluginContext context) {
        new Callbacks(library, context, new HostTable(session, library, process)).install(installFunction());
    }

    public long installFunction() {
        return entry.get(JAVA_LONG_UNALIGNED, INSTALL);
    }

    private String text(int field) {
        return process.getString(entry.get(JAVA_LONG_UNALIGNED, field));
    }

    private Set<String> ids(int field) {
        Set<String> ids = new HashSet<>();
        for (StringTokenizer words = new StringTokenizer(text(field)); words.hasMoreTokens(); ) {
            ids.add(words.nextToken());
        }
        return ids;
    }
}
