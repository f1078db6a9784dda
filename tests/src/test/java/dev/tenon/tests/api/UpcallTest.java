package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.core.Session;
import dev.tenon.tests.support.Outcome;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class UpcallTest extends SessionFixture {
    private static final StructLayout TRIPLE = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG, JAVA_LONG);

    private final List<Throwable> handled = new ArrayList<>();

    @Test
    void exceptionGoesToTheHandlerAndTheCallerGetsZero() {
        library.define("divide", Upcalls.ofInt(session, x -> 100 / x, handled::add));
        library.add(c("a", "int divide(int); int run(void) { return divide(0) + divide(4); }"));
        assertThat(callInt(library, "run")).isEqualTo(25);
        assertThat(handled).singleElement().isInstanceOf(ArithmeticException.class);
    }

    @Test
    void nullHeapAndDeadResultsBecomeZero() {
        MemorySegment dead;
        try (Arena arena = Arena.ofConfined()) {
            dead = arena.allocate(TRIPLE);
        }
        library.define("null_pointer", Upcalls.returning(session, ADDRESS, () -> null, handled::add));
        library.define(
                "heap_pointer",
                Upcalls.returning(session, ADDRESS, () -> MemorySegment.ofArray(new byte[1]), handled::add));
        library.define("dead_struct", Upcalls.returning(session, TRIPLE, () -> dead, handled::add));
        library.define("short_struct", Upcalls.returning(session, TRIPLE, () -> MemorySegment.NULL, handled::add));
        library.add(c("a", """
                struct triple { long a, b, c; } dead_struct(void), short_struct(void);
                void *null_pointer(void), *heap_pointer(void);
                int run(void) { return !null_pointer() + !heap_pointer() + !dead_struct().c + !short_struct().a; }
                """));
        assertThat(callInt(library, "run")).isEqualTo(4);
        assertThat(handled).hasSize(4);
    }

    @Test
    void structIsReturnedByValue() {
        library.define(
                "make",
                Upcalls.returning(session, TRIPLE, () -> MemorySegment.ofArray(new long[] {1, 2, 3}), handled::add));
        library.add(c(
                "a", "struct triple { long a, b, c; } make(void); int run(void) { return make().a * 10 + make().c; }"));
        assertThat(callInt(library, "run")).isEqualTo(13);
    }

    @Test
    void methodMustMatchTheDescriptor() {
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        session.upcall(MethodHandles.zero(long.class), FunctionDescriptor.of(JAVA_INT), handled::add));
    }

    @Test
    void handlerThatThrowsDoesNotEndTheJvm() {
        Outcome outcome = shop.java(List.of(), ThrowingHandler.class);
        assertThat(outcome.output()).isEqualTo("0\n");
        assertThat(outcome.err()).contains("the handler failed");
    }

    static final class ThrowingHandler {
        private ThrowingHandler() {}

        public static void main(String[] arguments) {
            try (Session session = Session.open()) {
                MemorySegment function = Upcalls.ofInt(session, x -> 1 / x, _ -> {
                    throw new AssertionError("the handler failed");
                });
                System.out.println(callInt(function, 0));
            }
        }
    }
}
