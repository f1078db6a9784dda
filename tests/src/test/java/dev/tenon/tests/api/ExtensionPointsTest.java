package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Unit;
import dev.tenon.core.spi.DefinitionGenerator.Address;
import dev.tenon.core.spi.DefinitionGenerator.Code;
import dev.tenon.core.spi.LinkListener;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Generators, transforms and listeners. */
class ExtensionPointsTest extends PluginFixture {
    @Test
    void generatorIsAskedOnceForEachNameThatNothingHas() {
        MemorySegment twice = Upcalls.ofInt(session, x -> 2 * x, Throwable::printStackTrace);
        byte[] code = bytes(c("code", "int twice(int); int chain(int x) { return twice(x) + 1; }"));
        load(
                "gen",
                context -> context.addGenerator((_, name) -> {
                    notes.add(name);
                    return Optional.ofNullable(Map.of("twice", new Address(twice), "chain", new Code(code))
                            .get(name));
                }));
        library.add(
                c(
                        "a",
                        "int chain(int), getpid(void), weak(void) __attribute__((weak)); int run(void) { return getpid() && !weak ? chain(4) : 0; }"));
        assertThat(callInt(library, "run")).isEqualTo(9);
        assertThat(library.find("unknown")).isEmpty();
        assertThat(notes).containsExactly("chain", "twice", "unknown");

        CompletableFuture<Void> gone = session.plugins().unload("gen");
        assertThat(gone).isNotDone();
        library.close();
        assertThat(gone).isDone();
    }

    @Test
    void lookupAsksGeneratorsAndWhatTheySupplyLeavesIfTheLinkFails() {
        byte[] code = bytes(c("code", "int missing(void); int f(void) { return missing(); }"));
        load(
                "gen",
                context -> context.addGenerator(
                        (_, name) -> name.equals("f") ? Optional.of(new Code(code)) : Optional.empty()));
        assertFails(Problem.Kind.UNDEFINED_SYMBOL, () -> library.find("f"));
        assertThat(library.symbols()).isEmpty();
        library.add(c("cure", "int missing(void) { return 3; }"));
        assertThat(callInt(library, "f")).isEqualTo(3);
    }

    @Test
    void generatorThatThrowsIsNamed() {
        load(
                "gen",
                context -> context.addGenerator((_, _) -> {
                    throw new IOException("no");
                }));
        library.add(c("a", "int missing(void); int f(void) { return missing(); }"));
        assertThat(assertFails(Problem.Kind.PLUGIN_FAILED, () -> library.find("f")))
                .hasMessageContaining("plugin 'gen'");
    }

    private static byte[] replacing(byte[] bytes, String from, String to) {
        return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    @Test
    void transformsSeeObjectsMembersAndWhatIrBecomes() {
        load("rename", context -> {
            context.addObjectTransform((name, bytes) -> {
                notes.add(Path.of(name).getFileName().toString());
                return replacing(bytes, "before", "after_");
            });
            context.addIrTransform(
                    (_, _) -> "declare i32 @before()\ndefine i32 @ir() {\n%n = call i32 @before()\nret i32 %n\n}"
                            .getBytes(StandardCharsets.UTF_8));
        });
        library.add(c("a", "int member(void); int before(void) { return member(); }"));
        library.add(shop.archive("lib.a", c("m", "int member(void) { return 4; }"), c("unused", "int unused;")));
        library.add("k.ll", "define i32 @ir() { ret i32 0 }".getBytes(StandardCharsets.UTF_8));
        assertThat(callInt(library, "ir")).isEqualTo(4);
        assertThat(library.find("before")).isEmpty();
        assertThat(notes).containsExactly("a.o", "lib.a(m.o)", "k.ll");
    }

    @Test
    void transformThatReturnsJunkIsNamed() {
        load("junk", context -> context.addObjectTransform((_, bytes) -> Arrays.copyOf(bytes, 70)));
        Path object = c("a", "int f;");
        assertThat(assertFails(Problem.Kind.PLUGIN_FAILED, () -> library.add(object)))
                .hasMessageContainingAll("a.o", "plugin 'junk'");
    }

    private class Recorder implements LinkListener {
        void record(String step, Event event) {
            notes.add(step + " "
                    + event.units().stream()
                            .map(unit -> Path.of(unit.name()).getFileName()
                                    + (unit.reason().isEmpty() ? "" : "!"))
                            .toList());
        }

        @Override
        public void linked(Event event) {
            record("linked", event);
        }

        @Override
        public void initialized(Event event) {
            record("initialized", event);
        }

        @Override
        public void failed(Event event, LinkException failure) {
            record("failed", event);
        }

        @Override
        public void unloaded(Event event) {
            record("unloaded", event);
        }
    }

    @Test
    void listenerHearsEachStepInOrder() {
        load("events", context -> context.addListener(new Recorder()));
        Unit unit = library.add(c("a", "ANNOUNCE(\"a\") int member(void); int f(void) { return member(); }"));
        assertFails(Problem.Kind.UNDEFINED_SYMBOL, () -> library.find("f"));
        Unit archive = library.add(shop.archive("lib.a", c("m", "int member(void) { return 4; }")));
        callInt(library, "f");
        unit.close();
        archive.close();
        assertThat(notes)
                .containsExactly(
                        "failed [a.o]",
                        "linked [a.o, lib.a(m.o)!]",
                        "+a",
                        "initialized [a.o, lib.a(m.o)]",
                        "-a",
                        "unloaded [a.o]",
                        "unloaded [lib.a(m.o)]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"linked", "initialized", "unloaded"})
    void listenerThatThrowsFailsThatStepAlone(String failing) {
        load(
                "events",
                context -> context.addListener(new Recorder() {
                    @Override
                    void record(String step, Event event) {
                        if (step.equals(failing) && event.library().equals(library)) {
                            throw new IllegalStateException("no");
                        }
                    }
                }));
        Path object = c("a", "int f(void) { return 1; }");
        Unit unit = library.add(object);
        assertThat(assertFails(Problem.Kind.PLUGIN_FAILED, () -> {
                    callInt(library, "f");
                    unit.close();
                }))
                .hasMessageContaining("plugin 'events'");
        unit.close();
        assertThat(library.memory().total()).isZero();
        Library other = newLibrary("other");
        other.add(object);
        assertThat(callInt(other, "f")).isEqualTo(1);
    }
}
