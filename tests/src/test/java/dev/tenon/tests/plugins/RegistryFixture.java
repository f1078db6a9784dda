package dev.tenon.tests.plugins;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.PluginSource;
import dev.tenon.core.Plugins;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Gives each test a session with no active plugin, and the means to build some. */
@Timeout(value = 10, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class RegistryFixture extends Toolbox {
    PluginWorkshop build;
    Session session;
    Plugins plugins;
    private Path answer;

    @BeforeEach
    final void openSession() {
        build = new PluginWorkshop(shop);
        session = Session.open();
        plugins = session.plugins();
        Notes.take();
    }

    @AfterEach
    final void closeSession() {
        BuiltInProbe.automatic = false;
        Notes.observer = _ -> {};
        session.close();
    }

    /** A plugin in C whose {@code note} goes to {@link Notes}. */
    static PluginSource noting(Path file) {
        return PluginSource.file(file).withArgument(Notes.address());
    }

    /** An object whose function {@code answer} returns 42. */
    final Path answer() {
        answer = answer != null ? answer : shop.c("answer", "int answer(void) { return 42; }");
        return answer;
    }

    /** Links, calls and closes one object. */
    final void linkSomething(Session in) {
        try (Library library = in.newLibrary("main")) {
            library.add(answer());
            assertThat(callInt(library, "answer")).isEqualTo(42);
        }
    }

    final List<String> activeIds() {
        return plugins.list().stream()
                .filter(Plugins.Entry::active)
                .map(Plugins.Entry::id)
                .toList();
    }

    /** Asserts that a plugin is to blame for the action's failure, and returns the message. */
    static String pluginFailure(ThrowingCallable action) {
        LinkException failure = catchThrowableOfType(LinkException.class, action);
        assertThat(failure).as("a LinkException").isNotNull();
        assertThat(failure.problems())
                .as(failure.getMessage())
                .extracting(Problem::kind)
                .containsOnly(Problem.Kind.PLUGIN_FAILED);
        return failure.getMessage();
    }
}
