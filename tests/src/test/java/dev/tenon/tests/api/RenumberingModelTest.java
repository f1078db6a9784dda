package dev.tenon.tests.api;

import static dev.tenon.core.ReplaceableUnit.StaticData.KEPT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.LinkException;
import dev.tenon.core.ReplaceableUnit;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Edits a function's lambdas and statics at random, and compares what the code does with what the source means. */
class RenumberingModelTest extends SessionFixture {
    private static final int STORIES = Integer.getInteger("stories", 1);
    private static final int STEPS = 7;

    /** Like std::function, with no header, so that it compiles quickly and for every target. */
    private static final String SLOTS = """
            struct Slot { int (*call)(void *); int (*size)(); int captures[2]; };
            Slot slots[32];
            template <class F> int invoke(void *f) { return (*static_cast<F *>(f))(); }
            template <class F> int measure() { return sizeof(F); }
            template <class F> void keep(int i, F f) {
                if (slots[i].call) return;
                slots[i].call = invoke<F>;
                slots[i].size = measure<F>;
                __builtin_memcpy(slots[i].captures, &f, sizeof f);
            }
            extern "C" int call(int i) { return slots[i].call(slots[i].captures); }
            extern "C" int size(int i) { return slots[i].size(); }
            """;

    private final List<String> story = new ArrayList<>();
    private int files;

    private static final class Lambda {
        int id;
        int constant = 1;
        boolean capturesTwo;
        // What the closure that was stored must give.
        int storedConstant = 1;
        int storedSize = Integer.BYTES;
        boolean followsEdits;

        String source() {
            return "keep(%d, [%s] { return a * %d + %d; });\n"
                    .formatted(id, capturesTwo ? "b, a" : "a", 1000 + 37 * id, constant)
                    .replace("return", capturesTwo ? "return b - 2 +" : "return");
        }
    }

    private Path compile(String command, String extension, String source) {
        story.add(source.replace(SLOTS, ""));
        List<String> words = List.of((command + " -fdata-sections").split(" "));
        String[] flags = words.subList(1, words.size()).toArray(String[]::new);
        return shop.compile(words.getFirst(), "v" + ++files + extension, source, flags);
    }

    private int call(String function, int argument) throws Throwable {
        FunctionDescriptor type = FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT);
        return (int) library.downcall(library.findOrThrow(function), type).invokeExact(argument);
    }

    private Random begin(String command, int number) {
        story.clear();
        library = session.newLibrary("story" + number);
        return new Random(31L * command.hashCode() + number);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "g++ -fPIC -O0",
                "g++ -fPIC -O2",
                "clang-22 -fPIC -O0",
                "clang-22 -fPIC -O2",
                "clang-22 -O1 --target=x86_64-apple-macos11",
                "clang-22 -O1 --target=x86_64-pc-windows-msvc",
                "x86_64-w64-mingw32-g++ -O2"
            })
    void storedClosureNeverRunsAnotherLambdasCode(String command) throws Throwable {
        for (int number = 0; number < STORIES; number++) {
            Random random = begin(command, number);
            String place = number % 3 == 2 ? "" : "inline";
            List<Lambda> inSource = new ArrayList<>();
            List<Lambda> stored = new ArrayList<>();
            ReplaceableUnit unit = null;
            String unrelated = "";
            for (int step = 0; step < STEPS; step++) {
                Lambda chosen = inSource.size() < 2 ? null : inSource.get(random.nextInt(inSource.size()));
                int edit = random.nextInt(6);
                if (chosen == null || edit == 0) {
                    Lambda added = new Lambda();
                    added.id = stored.size();
                    added.followsEdits = !place.isEmpty();
                    stored.add(added);
                    inSource.add(random.nextInt(inSource.size() + 1) / 2, added);
                } else if (edit == 1) {
                    inSource.remove(chosen);
                } else if (edit == 2) {
                    Collections.rotate(inSource, 1);
                } else if (edit == 3) {
                    chosen.capturesTwo = !chosen.capturesTwo;
                    chosen.followsEdits = false;
                } else {
                    chosen.constant += 1 + 200 * random.nextInt(2);
                    chosen.storedConstant = chosen.followsEdits ? chosen.constant : chosen.storedConstant;
                    unrelated += "int more%d(int x) { return x * 7%d; }\n".formatted(step, step);
                }
                StringBuilder source = new StringBuilder(SLOTS + unrelated + place + " void wire(int a, int b) {\n");
                inSource.forEach(lambda -> source.append(lambda.source()));
                source.append("}\nextern \"C\" int start(int a) { wire(a, a + 1); return 0; }\n");
                Path object = compile(command + " -fno-exceptions", ".cpp", source.toString());
                if (unit == null) {
                    unit = library.addReplaceable(object);
                } else {
                    unit.replace(object, KEPT);
                    unit.reclaim();
                }
                call("start", 1);
                for (Lambda lambda : stored) {
                    assertThat(List.of(call("call", lambda.id), call("size", lambda.id)))
                            .as("closure %d after %s", lambda.id, story)
                            .containsExactly(1000 + 37 * lambda.id + lambda.storedConstant, lambda.storedSize);
                }
            }
        }
    }

    private record Counter(int id, int first, int stride) {
        String source() {
            return "if (which == %d) { static int n = %d; return n += %d; }\n".formatted(id, first, stride);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gcc -fPIC -O0 -xc",
                "gcc -fPIC -O2 -xc",
                "g++ -fPIC -O2",
                "clang-22 -fPIC -O2 -xc",
                "clang-22 -fPIC -O0",
                "clang-22 -O1 --target=x86_64-apple-macos11",
                "clang-22 -O1 --target=x86_64-pc-windows-msvc"
            })
    void staticKeepsItsOwnValueOrIsRefused(String command) throws Throwable {
        for (int number = 0; number < STORIES; number++) {
            Random random = begin(command, number);
            boolean valuesDiffer = random.nextInt(3) > 0;
            List<Counter> linked = new ArrayList<>();
            int[] values = new int[STEPS + 1];
            ReplaceableUnit unit = null;
            for (int step = 0; step < STEPS; step++) {
                List<Counter> edited = new ArrayList<>(linked);
                int chosen = edited.size() < 2 ? -1 : random.nextInt(edited.size());
                int edit = random.nextInt(4);
                if (chosen < 0 || edit == 0) {
                    values[step] = valuesDiffer ? 100 * step : 0;
                    edited.add(random.nextInt(edited.size() + 1), new Counter(step, values[step], 3 + 2 * step));
                }
                if (step == 0) {
                    values[STEPS] = valuesDiffer ? 100 * STEPS : 0;
                    edited.add(new Counter(STEPS, values[STEPS], 3 + 2 * STEPS));
                }
                if (chosen >= 0 && edit == 1) {
                    edited.remove(chosen);
                } else if (chosen >= 0 && edit == 2) {
                    Collections.rotate(edited, 1);
                } else if (chosen >= 0 && edit == 3) {
                    Counter old = edited.get(chosen);
                    edited.set(chosen, new Counter(old.id(), old.first(), old.stride() + 20));
                }
                StringBuilder source = new StringBuilder(command.endsWith("-xc") ? "" : "extern \"C\" ");
                source.append("int next(int which) {\n");
                edited.forEach(counter -> source.append(counter.source()));
                Path object = compile(command, command.endsWith("-xc") ? ".c" : ".cpp", source + "return 0; }\n");
                try {
                    if (unit == null) {
                        unit = library.addReplaceable(object);
                    } else {
                        unit.replace(object, KEPT);
                    }
                    linked = edited;
                } catch (LinkException refusal) {
                    assertThat(refusal).hasMessageContaining("cannot be told apart");
                    assertThat(!valuesDiffer && (chosen < 0 || edit != 3))
                            .as("whether the last of %s is ambiguous", story)
                            .isTrue();
                    story.removeLast();
                }
                for (Counter counter : linked) {
                    values[counter.id()] += counter.stride();
                    assertThat(call("next", counter.id()))
                            .as("counter %d after %s", counter.id(), story)
                            .isEqualTo(values[counter.id()]);
                }
            }
        }
    }
}
