package dev.tenon.plugins;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Session;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.PrivateSessions;
import dev.tenon.core.spi.Platform;
import dev.tenon.host.NativeHost;
import dev.tenon.plugins.c.NativePlugin;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Links a plugin that is written against {@code tenon_plugin.h}, in a session of its own that has no plugins. It lies in the JVM's process, or in that of a program, which may be bound to its functions. */
final class NativeCode {
    private static final String ENTRY = "tenon_plugin_entry";
    private static final byte[] THIN_ARCHIVE = "!<thin>\n".getBytes(StandardCharsets.US_ASCII);

    private NativeCode() {}

    static PluginCode open(Path file, byte[] bytes, NativeHost served) {
        boolean isShared = SharedObjects.isOne(bytes);
        if (isShared) {
            SharedObjects.weakenUniqueSymbols(bytes);
        }
        String nativeFormat = served.nativeFormat();
        FormatWitness witness = new FormatWitness(nativeFormat);
        PrivateSessions.Opened opened = ((PrivateSessions) Session.builder().platform(witness)).openBeside(served);
        Session session = opened.session();
        NativeHost host = (NativeHost) opened.host();
        try {
            Library library = add(session, file, bytes);
            Origin place = Origin.of(file.toString());
            if (!witness.seen) { // The table has the host's calling convention.
                throw Failures.of(place, "is not a plugin: it has no code in the host's format, " + nativeFormat);
            }
            library.initialize();
            MemorySegment entry = library.find(ENTRY)
                    .map(found -> host.contentsOf(found.address(), Math.min(found.byteSize(), NativePlugin.ENTRY_SIZE)))
                    .orElse(null);
            if (entry == null) {
                throw Failures.of(
                        place,
                        "is not a plugin: it does not define " + ENTRY,
                        "hint: define it with TENON_PLUGIN, from tenon_plugin.h");
            }
            if (entry.byteSize() >= Integer.BYTES) {
                Manifest.checkVersion("the plugin", NativePlugin.versionOf(entry), place);
            }
            if (entry.byteSize() < NativePlugin.ENTRY_SIZE) {
                throw Failures.of(place, ENTRY + " is not a variable of the type tenon_plugin");
            }
            NativePlugin plugin = new NativePlugin(session, library, host, entry);
            long code = plugin.installFunction();
            AutoCloseable unload = isShared ? () -> unloadShared(session, library, code, host) : session;
            return new PluginCode(List.of(plugin), List.of(unload));
        } catch (RuntimeException | Error e) {
            session.close();
            throw e;
        }
    }

    /**
     * The system keeps a library whose thread-local destructors have yet to run, or that asks to stay. Such code can
     * still use the table, which goes with the session.
     */
    private static void unloadShared(Session session, Library library, long code, NativeHost host) {
        try {
            library.close();
        } finally {
            host.releaseWhen(() -> !host.isCode(code), session::close);
        }
    }

    /**
     * Every member of an archive is linked and started, as it would be in a shared library. A shared library that is
     * added as bytes is a copy, with variables of its own.
     */
    private static Library add(Session session, Path file, byte[] bytes) {
        List<Path> folder = List.of(Objects.requireNonNull(file.toAbsolutePath().getParent()));
        Library library =
                session.newLibrary(file.toString(), LibraryOption.searchPath(folder), LibraryOption.runPath(folder));
        if (Arrays.equals(Arrays.copyOf(bytes, THIN_ARCHIVE.length), THIN_ARCHIVE)) {
            library.add(file, InputOption.WHOLE_ARCHIVE); // Its members are found from its path.
        } else {
            library.add(file.toString(), bytes, InputOption.WHOLE_ARCHIVE);
        }
        return library;
    }

    /** A platform is told only of libraries in its own format. */
    private static final class FormatWitness implements Platform {
        private final String format;
        boolean seen;

        FormatWitness(String format) {
            this.format = format;
        }

        @Override
        public String format() {
            return format;
        }

        @Override
        public void setUp(Library library, StandardNames names) {
            seen = true;
        }
    }
}
