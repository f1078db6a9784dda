package dev.tenon.tests.api;

import static dev.tenon.tests.api.Deployment.JNI;
import static dev.tenon.tests.api.Deployment.JNI_FLAGS;
import static dev.tenon.tests.api.Deployment.await;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tenon.core.ExportOption;
import dev.tenon.core.Lease;
import dev.tenon.core.Library;
import dev.tenon.core.Unit;
import dev.tenon.tests.app.Natives;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How long exported code stays, where Tenon outlives the class loader. */
@InProcess("exportTo")
class ExportLifetimeTest extends SessionFixture {
    private final Deployment app = Deployment.sharingTenon();

    private Path counter() {
        return c("counter", JNI + """
                ANNOUNCE("counter")
                ON_UNLOAD { note("unloaded"); }
                static int count;
                NATIVE(next) { return ++count; }
                """, JNI_FLAGS);
    }

    private void awaitNotes(String... expected) throws Exception {
        await("the notes " + List.of(expected), () -> notes.size() >= expected.length);
        assertThat(notes).containsExactly(expected);
    }

    @Test
    void theLibraryGoesWithItsLoaderAndTheSessionStays() throws Exception {
        library.add(counter());
        library.exportTo(app.lookup());
        app.undeploy();

        awaitNotes("+counter", "unloaded", "-counter");
        assertThat(ExportTest.isClosed(library)).isTrue();
        Library next = newLibrary("next");
        next.add(c("one", "int one(void) { return 1; }"));
        assertThat(callInt(next, "one")).isEqualTo(1);
    }

    @Test
    void aLibraryWithNoNameToShowBelongsToTheLoaderAllTheSame() throws Exception {
        library.add(c("nameless", "ANNOUNCE(\"nameless\")"));
        library.exportTo(app.lookup());
        library.close();
        assertThat(notes).containsExactly("+nameless");

        app.undeploy();
        awaitNotes("+nameless", "-nameless");
    }

    @Test
    void closingSparesTheExportAndWhatItLinksAgainst() throws Exception {
        Library base = newLibrary("base");
        base.add(c("base", "ANNOUNCE(\"base\") int base(void) { return 40; }"));
        library.linkAgainst(base);
        Unit unit = library.add(
                c("user", JNI + "ANNOUNCE(\"user\") int base(void); NATIVE(next) { return base(); }", JNI_FLAGS));
        library.exportTo(app.lookup());
        Library other = newLibrary("other");
        other.add(c("other", "ANNOUNCE(\"other\")"));
        other.initialize();

        assertThatIllegalStateException().isThrownBy(unit::close).withMessageContaining("exported to a class loader");
        library.close();
        session.close();
        System.gc();
        assertThat(notes).containsExactly("+base", "+user", "+other", "-other");
        assertThat(app.next()).isEqualTo(40);
        assertThatIllegalStateException().isThrownBy(() -> session.newLibrary("late"));

        app.undeploy();
        awaitNotes("+base", "+user", "+other", "-other", "-user", "-base");
    }

    @Test
    void theLibraryStaysForTheLastOfItsLoaders() throws Exception {
        Deployment second = Deployment.sharingTenon();
        library.add(c("plain", "ANNOUNCE(\"plain\") int plain(void) { return 6; }"));
        library.exportTo(app.lookup());
        library.exportTo(second.lookup());
        app.undeploy();
        awaitUnloading();
        assertThat(callInt(second.names(), "plain")).isEqualTo(6);
        assertThat(notes).containsExactly("+plain");

        second.undeploy();
        awaitNotes("+plain", "-plain");
    }

    /** Long enough that an unload which should not happen would, most of the time, have happened. */
    private static void awaitUnloading() throws InterruptedException {
        Thread.sleep(100);
    }

    @Test
    void aLeaseOrALookupByNameOutlastsTheLoader() throws Exception {
        library.add(counter());
        library.add(c("plain", "int plain(void) { return 6; }"));
        library.exportTo(app.lookup(), ExportOption.libraryName("tenon-outlasting"));
        try (Lease _ = library.lease()) {
            try (Arena arena = Arena.ofConfined()) {
                SymbolLookup byName = SymbolLookup.libraryLookup("libtenon-outlasting.so", arena);
                app.undeploy();
                awaitNotes("+counter", "unloaded");
                assertThat(callInt(byName, "plain")).isEqualTo(6);
            }
            awaitUnloading();
            assertThat(callInt(library, "plain")).isEqualTo(6);
        }
        awaitNotes("+counter", "unloaded", "-counter");
    }

    @Test
    void anUpcallIntoTheApplicationDoesNotPinIt() throws Exception {
        library.define("twice", (MemorySegment) app.call(Natives.class, "doubler", session));
        library.add(c("caller", JNI + """
                int twice(int);
                NATIVE(next) { return twice(21); }
                AT_EXIT(note(twice(1) ? "called" : "got zero"))
                """, JNI_FLAGS));
        library.exportTo(app.lookup());
        System.gc();
        assertThat(app.next()).isEqualTo(42);

        app.undeploy();
        awaitNotes("got zero");
    }
}
