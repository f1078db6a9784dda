package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Unit;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The heap runs out at one point after another of an add, a lookup or a close, and then has room again. */
@InProcess("its heap")
class FullHeapTest extends SessionFixture {
    private static final int OBJECTS = 12;
    private static final double GROWTH = 1.8;

    private enum Step {
        ADD,
        FIND,
        CLOSE_UNIT,
        CLOSE_LIBRARY
    }

    private final MemorySegment counts = Arena.global().allocate(JAVA_INT, 2);
    private Template element;
    private byte[] archive;
    private Object[] ballast;

    @SuppressWarnings("UnusedVariable") // It holds room.
    private byte[] reserve;

    @Test
    @OwnJvm({"-Xmx16m", "-XX:+UseSerialGC", "-XX:-UseTLAB"})
    void stepCanBeRepeatedOnTheSameLibrary() throws IOException {
        element = new Template(c("element", """
                extern int counts[2];
                int f_BBBBBBBB(int);
                AT_START(counts[0]++) AT_EXIT(counts[1]++)
                int f_AAAAAAAA(int x) { return x ? f_BBBBBBBB(x - 1) + 1 : 0; }
                """, "-fPIC"));
        Path[] members = new Path[OBJECTS];
        for (int i = 0; i < OBJECTS; i++) {
            members[i] = Files.write(shop.path(i + ".o"), element.with(i, Math.max(0, i - 1)));
        }
        archive = bytes(shop.archive("lib.a", members));
        // A class whose initializer runs out of memory is lost for good, so all are loaded first.
        new Life(null, 0).live();
        int failures = 0;
        for (Step step : Step.values()) {
            for (int room = 0; new Life(step, room).live(); room = (int) (GROWTH * room) + 128) {
                failures++;
            }
        }
        assertThat(failures).isGreaterThan(Step.values().length);
    }

    /** The life of one library, one of whose steps has only so much room. */
    private final class Life {
        private final Step starved;
        private final int room;
        private boolean ranOut;
        private Unit user;

        Life(Step starved, int room) {
            this.starved = starved;
            this.room = room;
        }

        /** Returns whether the heap ran out. */
        boolean live() {
            System.out.println(starved + " with " + room + " bytes");
            counts.fill((byte) 0);
            byte[] top = element.with(OBJECTS, OBJECTS - 1);
            String name = Template.name("f_", OBJECTS);
            Library subject = session.newLibrary("subject");
            subject.define("counts", counts);
            subject.add("lib.a", archive);
            take(Step.ADD, () -> user = subject.add("user.o", top));
            take(Step.FIND, () -> subject.findOrThrow(name));
            assertThat(callInt(subject.findOrThrow(name), OBJECTS)).isEqualTo(OBJECTS);
            take(Step.CLOSE_UNIT, user::close);
            assertThat(subject.find(name)).isEmpty();
            take(Step.CLOSE_LIBRARY, subject::close);
            assertThat(counts.toArray(JAVA_INT))
                    .as("constructors and destructors")
                    .containsOnly(OBJECTS + 1);
            return ranOut;
        }

        private void take(Step step, Runnable operation) {
            if (step != starved) {
                operation.run();
                return;
            }
            fillAllBut(room);
            try {
                operation.run();
            } catch (OutOfMemoryError | LinkException e) {
                ranOut = true;
            } finally {
                ballast = null;
            }
            if (ranOut) {
                assertThat(join(start(() -> session.newLibrary("on another thread"))))
                        .satisfies(Library::close);
                // A library that try-with-resources failed to close is not closed again, so that close has finished it.
                if (step != Step.CLOSE_LIBRARY) {
                    operation.run();
                }
            }
        }
    }

    private void fillAllBut(int room) {
        reserve = new byte[room];
        for (int size : new int[] {16_384, 0}) {
            fillWithArraysOf(size);
        }
        reserve = null;
    }

    private void fillWithArraysOf(int size) {
        try {
            while (true) {
                ballast = new Object[] {ballast, new byte[size]};
            }
        } catch (OutOfMemoryError expected) {
            // Only smaller arrays fit now.
        }
    }
}
