package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Lease;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A close takes time in proportion to what it closes, and little stack however much that is. */
@InProcess("its handshakes")
class ClosingCostTest extends SessionFixture {
    private static final int QUERIES = 10_000;
    private static final int SAMPLE = 400;
    private static final int SHORT_CHAIN = 200;
    private static final int LONG_CHAIN = 3200;
    private static final int SMALL_STACK = 192 * 1024;

    /** How much dearer each closed thing may be among many than among few. Were it quadratic, that would be 16 or more. */
    private static final int TOLERANCE = 5;

    private static final long NOISE_NANOS = 20_000_000;

    private Template link;

    /** The processor time that this takes, on a thread with a small stack. */
    private static long costOf(Runnable close) {
        return join(start(Thread.ofPlatform().daemon().stackSize(SMALL_STACK), () -> {
            long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            close.run();
            return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before;
        }));
    }

    @Test
    @OwnJvm
    void queryClosesAsQuicklyAmongTenThousandAsAmongFew() {
        library.add(shop.archive("libruntime.a", c("runtime", "int next(void) { static int n; return ++n; }")));
        byte[] query = bytes(c("query", "int next(void); int query(void) { return next(); }"));
        openQueries(query, SAMPLE).forEach(Library::close);
        List<Library> few = openQueries(query, SAMPLE);
        long limit = TOLERANCE * costOf(() -> few.forEach(Library::close)) + NOISE_NANOS;
        List<Library> many = openQueries(query, QUERIES);
        assertThat(costOf(() -> many.subList(0, SAMPLE).forEach(Library::close)))
                .as("the oldest")
                .isLessThan(limit);
        assertThat(costOf(() -> many.reversed().subList(0, SAMPLE).forEach(Library::close)))
                .as("the newest")
                .isLessThan(limit);
        assertThat(costOf(session::close)).as("the rest").isLessThan(limit * QUERIES / SAMPLE);
    }

    private List<Library> openQueries(byte[] query, int count) {
        List<Library> queries = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Library opened = session.newLibrary("query");
            opened.linkAgainst(library);
            opened.add("query.o", query);
            assertThat(callInt(opened, "query")).isPositive();
            queries.add(opened);
        }
        return queries;
    }

    /** Element n of a chain calls element n - 1, and its destructor checks that it is the last that is left. */
    private void assertLinear(Function<Chain, Runnable> build) {
        link = new Template(c("link", """
                extern int alive;
                static int place;
                int f_BBBBBBBB(int);
                AT_START(place = ++alive)
                AT_EXIT(if (alive == place) alive--)
                int f_AAAAAAAA(int x) { return x ? f_BBBBBBBB(x - 1) : 0; }
                """, "-fPIC"));
        costOfChain(build, SHORT_CHAIN);
        long limit = TOLERANCE * costOfChain(build, SHORT_CHAIN) * LONG_CHAIN / SHORT_CHAIN + NOISE_NANOS;
        assertThat(costOfChain(build, LONG_CHAIN)).isLessThan(limit);
    }

    private long costOfChain(Function<Chain, Runnable> build, int length) {
        Chain chain = new Chain(length);
        Runnable close = build.apply(chain);
        assertThat(chain.alive.get(JAVA_INT, 0)).isEqualTo(length);
        long cost = costOf(close);
        assertThat(chain.alive.get(JAVA_INT, 0)).as("not stopped in order").isZero();
        chain.home.close();
        return cost;
    }

    private final class Chain {
        final Session home = Session.open();
        final MemorySegment alive = Arena.global().allocate(JAVA_INT);
        final int length;

        Chain(int length) {
            this.length = length;
        }

        Library newLibrary(LibraryOption... options) {
            Library created = home.newLibrary("chain", options);
            created.define("alive", alive);
            return created;
        }

        /** The first calls itself. */
        byte[] element(int number) {
            return link.with(number, Math.max(0, number - 1));
        }

        Library libraries(Supplier<LibraryOption[]> options) {
            Library last = null;
            for (int i = 0; i < length; i++) {
                Library next = newLibrary(options.get());
                if (last != null) {
                    next.linkAgainst(last);
                }
                next.add(element(i));
                next.findOrThrow(Template.name("f_", i));
                last = next;
            }
            return last;
        }
    }

    @Test
    @OwnJvm
    void chainOfLibraries() {
        assertLinear(chain -> {
            chain.libraries(() -> new LibraryOption[0]);
            return chain.home::close;
        });
    }

    @Test
    @OwnJvm
    @SuppressWarnings("MustBeClosedChecker") // They are closed together, once the chain stands.
    void chainOfTiedLibrariesThatWaitForEachOther() {
        assertLinear(chain -> {
            List<Arena> arenas = new ArrayList<>();
            Library last = chain.libraries(() -> {
                arenas.add(Arena.ofShared());
                return new LibraryOption[] {LibraryOption.tiedTo(arenas.getLast())};
            });
            Lease lease = last.lease();
            arenas.forEach(Arena::close);
            return lease::close;
        });
    }

    @Test
    @OwnJvm
    void chainOfUnitsClosedOneByOne() {
        assertLinear(chain -> {
            Library all = chain.newLibrary();
            List<Unit> units = IntStream.range(0, chain.length)
                    .mapToObj(i -> all.add(chain.element(i)))
                    .toList();
            all.initialize();
            return () -> units.reversed().forEach(Unit::close);
        });
    }

    @Test
    @OwnJvm
    void chainOfMembers() {
        assertLinear(chain -> {
            Path[] members = new Path[chain.length];
            for (int i = 0; i < chain.length; i++) {
                try {
                    members[i] =
                            Files.write(shop.path(i + ".o"), chain.element(i)).getFileName();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
            Library all = chain.newLibrary();
            Unit archive = all.add(shop.archive("lib" + chain.length + ".a", members));
            all.findOrThrow(Template.name("f_", chain.length - 1));
            return archive::close;
        });
    }
}
