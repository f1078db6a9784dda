package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.Unit;
import dev.tenon.core.spi.GraphObject;
import dev.tenon.core.spi.GraphRelocation;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.GraphSymbol;
import dev.tenon.core.spi.LinkPass.Stage;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class LinkGraphTest extends PluginFixture {
    private int passes;

    private void pass(Stage stage, Consumer<GraphObject> work) {
        String id = "pass" + ++passes;
        load(id, context -> context.addPass(id, stage, graph -> graph.objects().forEach(work)));
    }

    private static GraphSection section(GraphObject object, String name) {
        return object.sections().stream()
                .filter(section -> section.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static byte[] littleEndian(int value) {
        return ByteBuffer.allocate(4)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(value)
                .array();
    }

    @Test
    void lateChangeToAReplaceableUnitLeavesItsOwnCallsInTheirVersion() {
        pass(Stage.BEFORE_PRUNING, object -> section(object, ".text").relocations());
        pass(Stage.BEFORE_FIX_UP, object -> {
            GraphRelocation first = section(object, ".text").relocations().getFirst();
            first.retarget(first.target(), first.addend());
        });
        String source = "int inner(void) { return N; } int outer(void) { hook(0); return inner(); }";
        ReplaceableUnit unit = library.addReplaceable(c("a", source, "-DN=1", "-O0", "-fPIC"));
        hook = _ -> {
            unit.replace(c("b", source, "-DN=2", "-O0", "-fPIC"), ReplaceableUnit.StaticData.KEPT);
            return 0;
        };
        assertThat(callInt(library, "outer")).isEqualTo(1);
    }

    @Test
    void eachStageShowsWhatIsSettledByThen() {
        for (Stage stage : Stage.values()) {
            pass(stage, object -> {
                GraphSection pointers =
                        object.symbol("pointer").orElseThrow().section().orElseThrow();
                boolean fixedUp = !Arrays.equals(pointers.contents(), new byte[8]);
                notes.add(stage + " " + section(object, ".text.unused").isLive() + " "
                        + pointers.address().isPresent() + " " + fixedUp);
            });
        }
        Library pruned = newLibrary("pruned", LibraryOption.gcSections(List.of("pointer")));
        pruned.add(c("a", "int x; int *pointer = &x; int unused(void) { return 1; }", "-ffunction-sections"));
        pruned.findOrThrow("pointer");
        assertThat(notes)
                .containsExactly(
                        "BEFORE_PRUNING true false false",
                        "AFTER_PRUNING false false false",
                        "AFTER_ALLOCATION false true false",
                        "BEFORE_FIX_UP false true false",
                        "AFTER_FIX_UP false true true");
    }

    @Test
    void symbolsAndRelocationsAreThoseOfTheObject() {
        AtomicLong address = new AtomicLong();
        pass(Stage.BEFORE_FIX_UP, object -> {
            GraphSymbol f = object.symbol("f").orElseThrow();
            address.set(f.address().orElseThrow());
            for (GraphRelocation relocation : f.section().orElseThrow().relocations()) {
                GraphSymbol target = relocation.target();
                notes.add(relocation.type() + " " + target.name() + " " + relocation.addend() + " "
                        + target.address().isPresent());
            }
        });
        library.add(c("a", "int getpid(void); int f(void) { return getpid(); }"));
        assertThat(library.findOrThrow("f").address()).isEqualTo(address.get());
        assertThat(notes).containsExactly("R_X86_64_PLT32 getpid -4 true");
    }

    @ParameterizedTest
    @EnumSource(Stage.class)
    void contentsCanBeChangedAtEveryStageAndTheInputStaysAsItWas(Stage stage) {
        pass(
                stage,
                object ->
                        object.symbol("x").orElseThrow().section().orElseThrow().write(0, littleEndian(77)));
        byte[] object = bytes(c("a", "const volatile int x = 1; int f(void) { return x; }"));
        byte[] borrowed = object.clone();
        library.add("a.o", MemorySegment.ofArray(borrowed));
        assertThat(callInt(library, "f")).isEqualTo(77);
        assertThat(borrowed).isEqualTo(object);
    }

    @ParameterizedTest
    @ValueSource(strings = {"x86_64-linux-gnu", "x86_64-apple-macos11", "x86_64-pc-windows-msvc"})
    void callCanBeSentToCodeThatAPassAdds(String target) throws Throwable {
        pass(Stage.AFTER_PRUNING, object -> {
            GraphSection code = object.addSection(
                    "added", GraphSection.Kind.CODE, HexFormat.of().parseHex("b82a000000c3"), 16); // mov $42,%eax; ret
            GraphSymbol answer = object.addSymbol("answer", code, 0);
            for (GraphRelocation call :
                    object.symbol("f").orElseThrow().section().orElseThrow().relocations()) {
                call.retarget(answer, call.addend());
            }
        });
        library.add(shop.compile(
                "clang-22", "a.c", "int missing(void); int f(void) { return missing() + 1; }", "--target=" + target));
        assertThat((int) library.downcall(library.findOrThrow("f"), FunctionDescriptor.of(ValueLayout.JAVA_INT))
                        .invokeExact())
                .isEqualTo(43);
    }

    @Test
    void relocationsCanBeAddedAndRemovedInASectionThatGrows() {
        pass(Stage.BEFORE_PRUNING, object -> {
            GraphSection table = object.symbol("table").orElseThrow().section().orElseThrow();
            table.resize(24);
            table.relocations().getFirst().remove();
            table.addRelocation(16, "R_X86_64_64", object.addAddress("magic", 0x1200), 0x34);
        });
        library.add(c("a", "int f(void) { return 1; } void *table[2] = {f, f};"));
        long[] table = contents(library.findOrThrow("table").asSlice(0, 0), 24).toArray(ValueLayout.JAVA_LONG);
        assertThat(table).containsExactly(0, library.findOrThrow("f").address(), 0x1234);
    }

    @Test
    void symbolCanBeMovedForAllOrBoundForOneObject() {
        long replacement =
                Upcalls.ofInt(session, x -> x + 100, Throwable::printStackTrace).address();
        pass(Stage.BEFORE_PRUNING, object -> {
            object.symbol("absent").ifPresent(absent -> absent.bindTo(replacement));
            object.symbol("b")
                    .ifPresent(b ->
                            object.symbol("a").orElseThrow().moveTo(b.section().orElseThrow(), b.offset()));
        });
        library.add(c("ab", "int a(void) { return 1; } int b(void) { return 2; }"));
        library.add(c("user", "int a(void), absent(int); int run(void) { return absent(a()); }"));
        assertThat(callInt(library, "run")).isEqualTo(102);
    }

    @Test
    void sectionsCanBeKeptFromPruningOrDiscarded() {
        pass(Stage.BEFORE_PRUNING, object -> {
            section(object, ".text.unused").keep();
            section(object, ".init_array").discard();
        });
        Library pruned = newLibrary("pruned", LibraryOption.gcSections(List.of()));
        pruned.add(c("a", "AT_START(note(\"started\")) int unused(void) { return 6; }", "-ffunction-sections"));
        assertThat(callInt(pruned, "unused")).isEqualTo(6);
        assertThat(notes).isEmpty();
    }

    @Test
    void actionsRunAroundTheObjectsLifeAndKeepTheirPlugin() {
        pass(Stage.AFTER_FIX_UP, object -> {
            object.atStart(() -> notes.add("start"));
            object.atRelease(() -> notes.add("release"));
        });
        Unit unit = library.add(c("a", "ANNOUNCE(\"a\")"));
        library.initialize();
        CompletableFuture<Void> gone = session.plugins().unload("pass1");
        assertThat(gone).isNotDone();
        unit.close();
        assertThat(notes).containsExactly("start", "+a", "-a", "release");
        assertThat(gone).isDone();
    }

    @ParameterizedTest
    @EnumSource(Stage.class)
    void passThatThrowsFailsThatLinkWithItsNameAndNothingElse(Stage stage) {
        library.add(c("earlier", "int earlier(void) { return 1; }"));
        callInt(library, "earlier");
        MemoryUse before = library.memory();
        pass(stage, object -> {
            object.atRelease(() -> notes.add("release"));
            throw new IllegalStateException("no");
        });
        library.add(c("a", "ANNOUNCE(\"a\") int f(void) { return 2; }"));
        assertThat(assertFails(Problem.Kind.PLUGIN_FAILED, () -> library.find("f")))
                .hasMessageContaining("plugin 'pass1'")
                .hasRootCauseMessage("no");
        assertThat(notes).containsExactly("release");
        assertThat(library.memory()).isEqualTo(before);

        assertThat(session.plugins().unload("pass1")).isDone();
        assertThat(callInt(library, "f") + callInt(library, "earlier")).isEqualTo(3);
    }

    @Test
    void changeThatComesTooLateOrAfterThePassIsRefused() {
        List<GraphObject> kept = new ArrayList<>();
        pass(Stage.AFTER_ALLOCATION, object -> {
            kept.add(object);
            section(object, ".text").resize(1000);
        });
        library.add(c("a", "int f(void) { return 2; }"));
        assertThatThrownBy(() -> library.find("f")).hasMessageContaining("cannot resize a section at AFTER_ALLOCATION");
        assertThatThrownBy(() -> kept.getFirst().sections()).hasMessageContaining("only during a pass");
    }

    @Test
    void fixUpIsFinalWhenASharedLibraryCallsBack() {
        pass(Stage.AFTER_FIX_UP, object -> {
            notes.add("pass");
            object.symbol("x").orElseThrow().section().orElseThrow().write(0, littleEndian(8));
        });
        library.add(
                c("main", "int x = 1; int seen(void); int get(void) { return x; } int run(void) { return seen(); }"));
        library.add(shared(
                "libs.so",
                shop.c(
                        "s",
                        "int get(void); static int n; __attribute__((constructor)) static void s(void) { n = get(); } int seen(void) { return n; }",
                        "-fPIC")));
        assertThat(callInt(library, "run")).isEqualTo(8);
        assertThat(notes).containsExactly("pass");
    }
}
