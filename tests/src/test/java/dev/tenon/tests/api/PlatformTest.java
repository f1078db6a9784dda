package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.UNDEFINED_SYMBOL;
import static dev.tenon.core.Problem.Kind.UNIT_FAILED;
import static dev.tenon.core.Problem.Kind.UNSUPPORTED;
import static dev.tenon.core.SymbolState.FAILED;
import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.Symbol;
import dev.tenon.core.Unit;
import dev.tenon.core.spi.Platform;
import dev.tenon.core.spi.Responsibility;
import dev.tenon.core.spi.UnitSource;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PlatformTest extends SessionFixture {
    private final MemorySegment standard = Arena.ofAuto().allocateFrom(JAVA_INT, 77);
    private volatile Runnable onInitialize = () -> {};
    private volatile Runnable onDeinitialize = () -> {};

    /** Notes what it is told about the library called "main". */
    private final class Recorder implements Platform {
        private final String format;

        Recorder(String format) {
            this.format = format;
        }

        private void note(Library about, String event) {
            if (about.name().equals("main")) {
                notes.add(format + " " + event);
            }
        }

        @Override
        public String format() {
            return format;
        }

        @Override
        public void setUp(Library created, StandardNames names) {
            note(created, "setUp");
            names.define("standard", standard);
        }

        @Override
        public void tearDown(Library closed) {
            note(closed, "tearDown");
        }

        @Override
        public void unitAdded(PlatformUnit unit) {
            note(unit.library(), "added " + unit.name());
        }

        @Override
        public void unitRemoved(PlatformUnit unit) {
            note(unit.library(), "removed " + unit.name());
        }

        @Override
        public void initialize(List<? extends PlatformUnit> units) {
            note(
                    units.getFirst().library(),
                    "initialize " + units.stream().map(PlatformUnit::name).toList());
            onInitialize.run();
        }

        @Override
        public void deinitialize(List<? extends PlatformUnit> units) {
            note(
                    units.getFirst().library(),
                    "deinitialize " + units.stream().map(PlatformUnit::name).toList());
            onDeinitialize.run();
        }
    }

    /** A unit of a format that only the test's platform knows. */
    private record Toy(String name) implements UnitSource {
        @Override
        public Map<String, Symbol.Kind> symbols() {
            return Map.of(name, Symbol.Kind.DATA);
        }

        @Override
        public boolean hasInitializer() {
            return true;
        }

        @Override
        public Optional<String> format() {
            return Optional.of("toy");
        }

        @Override
        public void produce(Responsibility owed) {
            owed.supplyAddresses(Map.of(name, MemorySegment.ofAddress(4096)));
        }
    }

    @Override
    Session.Builder configure(Session.Builder builder) {
        return builder.platform(new Recorder("ELF")).platform(new Recorder("toy"));
    }

    @Test
    void hearsOfEveryStepInsideThoseOfTheElfPlatform() {
        library.add("a.o", bytes(c("a", "ANNOUNCE(\"a\")")));
        library.initialize();
        library.close();
        assertThat(notes)
                .containsExactly(
                        "ELF setUp",
                        "ELF added a.o",
                        "+a",
                        "ELF initialize [a.o]",
                        "ELF deinitialize [a.o]",
                        "-a",
                        "ELF removed a.o",
                        "ELF tearDown");
    }

    @Test
    void startsAndStopsUnitsOfAFormatOfItsOwn() {
        library.add(new Toy("x"));
        library.add(new Toy("y"));
        assertThat(library.findOrThrow("y").address()).isEqualTo(4096);
        assertThat(notes).containsExactly("toy setUp", "toy added x", "toy added y", "toy initialize [x, y]");
        library.close();
        assertThat(notes).containsSubsequence("toy deinitialize [x, y]", "toy removed x", "toy tearDown");
    }

    @Test
    void libraryHasOneFormat() {
        library.add(new Toy("x"));
        assertThat(assertFails(UNSUPPORTED, () -> library.add(c("a", "int a;"))))
                .hasMessageContainingAll("toy", "ELF");
    }

    @Test
    @InProcess("memory that is older than the session")
    void standardNameServesReferencesButNotFind() {
        library.add(c("a", "extern int standard; int get(void) { return standard; }", "-fPIC"));
        assertThat(callInt(library, "get")).isEqualTo(77);
        assertThat(library.find("standard")).isEmpty();
    }

    @Test
    void ownDefinitionOverridesAStandardName() {
        library.add(c("a", "extern int standard; int get(void) { return standard; }"));
        library.add(c("b", "int standard = 1;"));
        assertThat(callInt(library, "get")).isEqualTo(1);
    }

    @Test
    void membersOfAFailedBatchAreRemovedAgain() {
        library.add(
                "lib.a", bytes(shop.archive("lib.a", c("m", "int absent(void); int f(void) { return absent(); }"))));
        assertFails(UNDEFINED_SYMBOL, () -> library.find("f"));
        assertThat(notes).containsExactly("ELF setUp", "ELF added lib.a(m.o)", "ELF removed lib.a(m.o)");
    }

    @Test
    void symbolsAreReadyWhileThePlatformInitializesThem() {
        library.add(c("a", "int a;"));
        onInitialize = () -> notes.add(library.state("a").orElseThrow().name());
        library.findOrThrow("a");
        assertThat(notes).endsWith("READY");
    }

    @Test
    void failureToInitializeFailsTheUnitsForGood() {
        RuntimeException cause = new UnsupportedOperationException("no");
        Unit unit = library.add(new Toy("x"));
        onInitialize = () -> {
            throw cause;
        };
        assertThat(assertFails(UNIT_FAILED, () -> library.find("x"))).cause().isSameAs(cause);
        onInitialize = () -> {};
        library.add(new Toy("y"));
        assertThat(library.state("x")).contains(FAILED);
        assertFails(UNIT_FAILED, () -> library.find("x"));
        unit.close();
        library.add(new Toy("x"));
        assertThat(library.find("x")).isPresent();
    }

    @Test
    void failureToDeinitializeIsReportedAfterTheCloseHasFinished() {
        RuntimeException cause = new UnsupportedOperationException("no");
        Unit unit = library.add(c("a", "ANNOUNCE(\"a\") int a;"));
        library.initialize();
        onDeinitialize = () -> {
            onDeinitialize = () -> {};
            throw cause;
        };
        assertThat(assertFails(UNIT_FAILED, unit::close)).cause().isSameAs(cause);
        assertThat(notes).contains("-a");
        assertThat(library.find("a")).isEmpty();
    }
}
