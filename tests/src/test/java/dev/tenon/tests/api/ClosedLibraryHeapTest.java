package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A session that stays open keeps nothing of the libraries that it has closed. */
class ClosedLibraryHeapTest extends SessionFixture {
    private static final int COLLECTIONS = 30;
    private static final int LIBRARIES = 1000;
    private static final int NOISE_PER_LIBRARY = 50;

    enum Use {
        UPCALL,
        GUARDED_DOWNCALL,
        LINKS_AGAINST_ONE_THAT_STAYS,
        IS_LINKED_AGAINST
    }

    private static void assertCollected(WeakReference<?> reference) throws InterruptedException {
        for (int i = 0; i < COLLECTIONS && !reference.refersTo(null); i++) {
            System.gc();
            Thread.sleep(i);
        }
        assertThat(reference.refersTo(null)).as("it has been collected").isTrue();
    }

    private byte[] query() {
        library.add(c("base", "int base(void) { return 1; }"));
        return bytes(c("query", "int base(void); int plain(int x) { return x; } int query(void) { return base(); }"));
    }

    private WeakReference<Library> useAndClose(Session home, Use use, byte[] query) throws Throwable {
        try (Library brief = home.newLibrary("brief")) {
            brief.add("query.o", query);
            if (use == Use.LINKS_AGAINST_ONE_THAT_STAYS) {
                brief.linkAgainst(library);
            } else {
                brief.alias("base", "plain", 0);
            }
            MemorySegment plain = brief.findOrThrow("plain");
            switch (use) {
                case UPCALL ->
                    assertThat(callInt(Upcalls.ofInt(brief, x -> x + query.length), 0))
                            .isPositive();
                case GUARDED_DOWNCALL ->
                    assertThat((int) brief.guardedDowncall(plain, Upcalls.INT_OF_INT)
                                    .invokeExact(2))
                            .isEqualTo(2);
                case LINKS_AGAINST_ONE_THAT_STAYS ->
                    assertThat(callInt(brief, "query")).isEqualTo(1);
                case IS_LINKED_AGAINST -> library.linkAgainst(brief);
            }
            return new WeakReference<>(brief);
        }
    }

    @ParameterizedTest
    @EnumSource
    void closedLibraryIsCollected(Use use) throws Throwable {
        assertCollected(useAndClose(session, use, query()));
    }

    @ParameterizedTest
    @EnumSource(names = {"LINKS_AGAINST_ONE_THAT_STAYS", "IS_LINKED_AGAINST"})
    @InProcess("two sessions in one process")
    void closedLibraryOfAnotherSessionIsCollected(Use use) throws Throwable {
        try (Session second = Session.open()) {
            assertCollected(useAndClose(second, use, query()));
        }
    }

    @Test
    void upcallsTargetIsCollectedThoughItsClosedLibraryIsStillHeld() throws InterruptedException {
        WeakReference<int[]> state = stateOfAnUpcall();
        library.close();
        assertCollected(state);
    }

    private WeakReference<int[]> stateOfAnUpcall() {
        int[] state = {5};
        library.define("state", Upcalls.ofInt(library, index -> state[index]));
        library.add(c("user", "int state(int); int run(void) { return state(0); }"));
        assertThat(callInt(library, "run")).isEqualTo(5);
        return new WeakReference<>(state);
    }

    @Test
    @OwnJvm({"-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0", "-XX:-UseTLAB"})
    void heapDoesNotGrowWithClosedLibraries() throws Throwable {
        byte[] query = query();
        long before = 0;
        for (int i = -LIBRARIES / 2; i < LIBRARIES; i++) {
            before = i == 0 ? usedHeap() : before;
            useAndClose(session, Use.values()[Math.floorMod(i, Use.values().length)], query);
        }
        assertThat((usedHeap() - before) / LIBRARIES)
                .as("bytes for each library")
                .isLessThan(NOISE_PER_LIBRARY);
    }

    /** Cleaners free a little more after each collection. */
    private static long usedHeap() throws InterruptedException {
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 4; i++) {
            System.gc();
            least = Math.min(
                    least,
                    Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
            Thread.sleep(20);
        }
        return least;
    }
}
