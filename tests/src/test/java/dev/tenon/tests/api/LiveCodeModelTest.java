package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.ReplaceableUnit.StaticData;
import dev.tenon.core.Unit;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Random stories of plain, lazy and replaceable lines in a shadowing library, against a model of what each call returns. */
class LiveCodeModelTest extends SessionFixture {
    private static final int NAMES = 4;
    private static final int NONE = -1;
    private static final int PLACEHOLDER = 0x5a6b7c1d;
    private static final int STORIES = Integer.getInteger("stories", 150);
    private static final int STEPS = 70;

    /** An object that defines some of f0 to f3, which all call one lower name, or none. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Shape(List<Integer> defines, int calls, byte[] object) {}

    private enum Kind {
        PLAIN,
        LAZY,
        REPLACEABLE
    }

    private static final class Line {
        Kind kind;
        Unit unit;
        Shape shape;
        /** Its versions call this name or none, so that no two lines come to need each other. */
        int mayCall;

        int value;
        int count;
        boolean linked;
        Line callee;
        boolean everCalledByOthers;
    }

    private record Handle(Line line, int name, MemorySegment address) {}

    private final List<Shape> shapes = new ArrayList<>();
    private final List<Shape> clients = new ArrayList<>();
    private final List<Line> lines = new ArrayList<>();
    private final List<Handle> handles = new ArrayList<>();
    private final List<String> story = new ArrayList<>();
    private Shape broken;
    private Random random;
    private Library repl;
    private Library client;

    private Shape shape(int calls, Integer... defines) {
        StringBuilder source = new StringBuilder("int count, f0(void), f1(void), f2(void), f9(void);");
        for (int name : defines) {
            source.append(
                    "int f%d(void) { int inner = %s; volatile int value = %d; return 31 * inner + value + 7 * ++count + %d; }"
                            .formatted(name, calls == NONE ? "0" : "f" + calls + "()", PLACEHOLDER, name));
        }
        return new Shape(List.of(defines), calls, bytes(shop.c("shape", source.toString(), "-O0")));
    }

    private static byte[] withValue(Shape shape, int value) {
        ByteBuffer object = ByteBuffer.wrap(shape.object().clone()).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = 0; at <= object.limit() - Integer.BYTES; at++) {
            if (object.getInt(at) == PLACEHOLDER) {
                object.putInt(at, value);
            }
        }
        return object.array();
    }

    @Test
    void everyCallReturnsWhatTheModelSays() {
        shapes.addAll(List.of(shape(NONE, 0), shape(NONE, 0, 1), shape(NONE, 1, 2, 3), shape(NONE, 3)));
        shapes.addAll(List.of(shape(0, 1), shape(0, 1, 3), shape(1, 2), shape(1, 2, 3), shape(2, 3)));
        broken = shape(9, 0, 1, 2, 3);
        for (int name = 0; name < NAMES; name++) {
            String source = "int f%d(void); int run(void) { return f%d(); }".formatted(name, name);
            clients.add(new Shape(List.of(), name, bytes(shop.c("client", source))));
        }
        library.add(
                shop.c(
                        "base",
                        "int f0(void) { return 0; } int f1(void) { return 0; } int f2(void) { return 0; } int f3(void) { return 0; }"));
        for (int seed = 0; seed < STORIES; seed++) {
            try {
                tell(seed);
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed + ": " + story, e);
            }
        }
    }

    private void tell(int seed) {
        random = new Random(seed);
        lines.clear();
        handles.clear();
        story.clear();
        repl = session.newLibrary("repl" + seed, LibraryOption.SHADOWING);
        repl.linkAgainst(library);
        client = session.newLibrary("client" + seed);
        client.linkAgainst(repl);
        client.linkAgainst(library);
        for (int step = 0; step < STEPS; step++) {
            Line line = lines.isEmpty() ? null : pick(lines);
            switch (line == null ? 0 : random.nextInt(10)) {
                case 0, 1 -> add();
                case 2, 3 -> replace(line);
                case 4, 5 -> findAndCall(random.nextInt(NAMES));
                case 6 -> callHandle();
                case 7 -> callFromClient(random.nextInt(NAMES));
                case 8 -> free(line);
                default -> close(line);
            }
        }
        for (int left = lines.size(); left > 0; left--) {
            List.copyOf(lines).forEach(this::close);
        }
        assertThat(lines).isEmpty();
        assertThat(repl.symbols()).isEmpty();
        assertThat(repl.memory().total()).isZero();
        client.close();
        repl.close();
    }

    private <T> T pick(List<T> all) {
        return all.get(random.nextInt(all.size()));
    }

    private void add() {
        Line line = new Line();
        line.kind = pick(List.of(Kind.PLAIN, Kind.LAZY, Kind.REPLACEABLE, Kind.REPLACEABLE));
        line.shape = pick(shapes);
        line.mayCall = line.shape.calls();
        line.value = random.nextInt(1000);
        String name = "line" + story.size();
        story.add("add %s %s %s calling %d".formatted(name, line.kind, line.shape.defines(), line.mayCall));
        byte[] object = withValue(line.shape, line.value);
        line.unit = switch (line.kind) {
            case PLAIN -> repl.add(name, object);
            case LAZY -> repl.add(name, object, InputOption.LAZY);
            case REPLACEABLE -> repl.addReplaceable(name, object);
        };
        lines.add(line);
    }

    private void replace(Line line) {
        if (!(line.unit instanceof ReplaceableUnit unit)) {
            return;
        }
        StaticData data = pick(List.of(StaticData.values()));
        if (random.nextInt(4) == 0) {
            story.add("break " + unit);
            assertFails(Problem.Kind.UNDEFINED_SYMBOL, () -> unit.replace("broken", broken.object(), data));
            return;
        }
        Shape next = pick(shapes.stream()
                .filter(shape -> shape.calls() == NONE || shape.calls() == line.mayCall)
                .filter(shape -> shape.defines().getFirst() > line.mayCall)
                .toList());
        int value = random.nextInt(1000);
        story.add("replace %s %s by %s calling %d".formatted(unit, data, next.defines(), next.calls()));
        try {
            unit.replace("next", withValue(next, value), data);
        } catch (LinkException refused) {
            assertThat(refused).hasMessageContaining("no longer defines the function");
            assertThat(next.defines().containsAll(line.shape.defines()))
                    .as(refused.getMessage())
                    .isFalse();
            assertThat(line.linked).as("only a linked function can be needed").isTrue();
            return;
        }
        line.count = data == StaticData.KEPT ? line.count : 0;
        line.shape = next;
        line.value = value;
        line.linked = false;
        link(line);
    }

    private Line newest(int name) {
        return lines.reversed().stream()
                .filter(line -> line.shape.defines().contains(name))
                .findFirst()
                .orElse(null);
    }

    private void link(Line line) {
        if (!line.linked) {
            line.linked = true;
            line.callee = newest(line.shape.calls());
            if (line.callee != null) {
                line.callee.everCalledByOthers = true;
                reach(line.callee);
            }
        }
    }

    private void reach(Line line) {
        if (line.kind != Kind.LAZY) {
            link(line);
        }
    }

    private int call(Line line, int name) {
        if (line == null) {
            return 0;
        }
        assertThat(line.shape.defines())
                .as("a function that is needed has gone")
                .contains(name);
        link(line);
        return 31 * call(line.callee, line.shape.calls()) + line.value + 7 * ++line.count + name;
    }

    private void findAndCall(int name) {
        story.add("find f" + name);
        Line line = newest(name);
        assertThat(repl.find("f" + name).isPresent()).isEqualTo(line != null);
        if (line != null) {
            reach(line);
            handles.add(new Handle(line, name, repl.findOrThrow("f" + name)));
            if (random.nextBoolean()) {
                check(handles.getLast());
            }
        }
    }

    private void callHandle() {
        if (!handles.isEmpty()) {
            check(pick(handles));
        }
    }

    private void check(Handle handle) {
        story.add("call f" + handle.name() + " of " + handle.line().unit);
        int expected = call(handle.line(), handle.name());
        assertThat(callInt(handle.address(), 0)).isEqualTo(expected);
    }

    private void callFromClient(int name) {
        story.add("call f" + name + " from another library");
        try (Unit _ = client.add("client", clients.get(name).object())) {
            assertThat(callInt(client, "run")).isEqualTo(call(newest(name), name));
        }
    }

    private void free(Line line) {
        if (line.unit instanceof ReplaceableUnit unit) {
            boolean onProof = random.nextInt(4) == 0;
            story.add((onProof ? "reclaim " : "discard ") + unit);
            var _ = onProof ? unit.reclaim() : unit.discardOldVersions();
        }
    }

    private void close(Line line) {
        story.add("close " + line.unit);
        boolean needed = lines.stream().anyMatch(other -> other.callee == line);
        try {
            line.unit.close();
        } catch (IllegalStateException refused) {
            assertThat(line.everCalledByOthers).as(refused.getMessage()).isTrue();
            return;
        }
        assertThat(needed).isFalse();
        lines.remove(line);
        handles.removeIf(handle -> handle.line() == line);
    }
}
