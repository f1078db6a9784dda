package dev.tenon.tests.relocate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.Executor;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.NativeHost;
import dev.tenon.host.ProgramStart;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.exec.Lifecycle;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Starts an object in an executor that only notes what it is asked to call. */
class InterruptedStartTest extends RelocatorFixture {
    private final List<Long> called = new ArrayList<>();
    private int callsLeft;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void secondStartGoesOnAtTheConstructorThatWasNotCalled(int callsBeforeFailure) {
        link(assemble("x86_64-linux-gnu", """
                .section .preinit_array, "aw"
                .quad nearby + 1
                .section .init_array.00101, "aw"
                .quad nearby + 2
                .section .init_array, "aw"
                .quad nearby + 3, nearby + 4
                """));
        Lifecycle lifecycle = newLifecycle();

        callsLeft = callsBeforeFailure;
        assertThatThrownBy(() -> lifecycle.start(List.of(unit))).isInstanceOf(OutOfMemoryError.class);
        callsLeft = Integer.MAX_VALUE;
        lifecycle.start(List.of(unit));
        lifecycle.start(List.of(unit));

        assertThat(called).containsExactly(NEARBY + 1, NEARBY + 2, NEARBY + 3, NEARBY + 4);
    }

    private Lifecycle newLifecycle() {
        SessionContext session = fake(SessionContext.class, (_, _, _) -> null);
        Executor executor = fake(Executor.class, (_, method, arguments) -> switch (method.getName()) {
            case "getLong" -> longAt((long) arguments[0]);
            case "callAsGuest" -> call((long) arguments[0]);
            case "threads" -> null;
            default -> throw new UnsupportedOperationException(method.getName());
        });
        return new Execution(session, executor, new EmptyRuntime(session), context).lifecycle();
    }

    private long call(long function) {
        if (callsLeft-- == 0) {
            throw new OutOfMemoryError("as the test asked");
        }
        called.add(function);
        return 0;
    }

    private static <T> T fake(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static final class EmptyRuntime extends HostRuntime {
        EmptyRuntime(SessionContext session) {
            super(session, fake(NativeHost.class, (_, _, _) -> null));
        }

        @Override
        public synchronized long argumentVector() {
            return 0;
        }

        @Override
        public Supply find(String name, RuntimeUse use, boolean weak) {
            return null;
        }

        @Override
        public boolean mayUse(String name) {
            return false;
        }

        @Override
        public List<String> openedLibraries() {
            return List.of();
        }

        @Override
        public long environment() {
            return 0;
        }

        @Override
        public void atProgramExit(long function) {}

        @Override
        public long harmlessFunction() {
            return 0;
        }

        @Override
        public ProgramStart programStart() {
            throw new UnsupportedOperationException();
        }

        @Override
        public List<String> hazardsToLaziness() {
            return List.of();
        }

        @Override
        public List<String> hazardsToScanning() {
            return List.of();
        }
    }
}
