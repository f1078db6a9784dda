package dev.tenon.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Runs a test of a {@link SessionFixture} in a child JVM, because its failure would hang or end the JVM, or because it
 * needs these JVM options. The test takes no parameters.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(OwnJvm.Parent.class)
@interface OwnJvm {
    String[] value() default {};

    /** Starts the child in place of the test. */
    final class Parent implements InvocationInterceptor {
        @Override
        public void interceptTestMethod(
                Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
            invocation.skip();
            Method test = call.getExecutable();
            List<String> options =
                    new ArrayList<>(List.of(test.getAnnotation(OwnJvm.class).value()));
            Stream.of("tenon.isolated", "tenon.crashes")
                    .filter(name -> System.getProperty(name) != null)
                    .forEach(name -> options.add("-D" + name + "=" + System.getProperty(name)));
            options.add("-Dtenon.patience=" + Watchdog.SECONDS);
            Workshop shop = ((SessionFixture) context.getRequiredTestInstance()).shop;
            Outcome outcome =
                    shop.java(options, Child.class, test.getDeclaringClass().getName(), test.getName());
            assertThat(outcome.status())
                    .as("%s%s", outcome.out(), outcome.err())
                    .isZero();
            assertThat(outcome.out()).endsWith(Child.PASSED);
        }
    }

    /** Does what JUnit would, which would take longer to start than most tests take. */
    final class Child {
        private static final String PASSED = "passed\n";

        private Child() {}

        public static void main(String[] names) {
            Watchdog.watch(() -> 0);
            try {
                Class<? extends SessionFixture> type = Class.forName(names[0]).asSubclass(SessionFixture.class);
                SessionFixture fixture = type.getDeclaredConstructor().newInstance();
                fixture.openSession(Path.of("").toAbsolutePath());
                type.getDeclaredMethod(names[1]).invoke(fixture);
                fixture.closeSession();
                System.out.print(PASSED);
            } catch (InvocationTargetException e) {
                Watchdog.abort(e.getCause());
            } catch (Throwable e) {
                Watchdog.abort(e);
            }
        }
    }
}
