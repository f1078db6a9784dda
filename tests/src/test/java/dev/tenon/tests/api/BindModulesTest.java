package dev.tenon.tests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Binds the interfaces of other modules and class loaders, however little those show of them. */
class BindModulesTest extends SessionFixture {
    /** Compiles a module whose class {@code app.Main} is given a function that binds, and calls what it gets. */
    private ModuleLayer application(String directives, String declaration) {
        shop.write("module-info.java", "module app { exports app; " + directives + " }");
        shop.write("Inner.java", """
                package app.inner;
                public class Inner {
                    %s
                    public static int run(java.util.function.Function<Class<?>, Object> binder) {
                        Math math = (Math) binder.apply(Math.class);
                        boolean sane = math.equals(math) && math.toString().contains("bound") && math.hashCode() == math.hashCode();
                        return sane ? math.add(math.zero(), 40, "ab") : -1;
                    }
                }
                """.formatted(declaration));
        shop.write("Main.java", """
                package app;
                import java.util.function.*;
                public class Main implements ToIntFunction<Function<Class<?>, Object>> {
                    public int applyAsInt(Function<Class<?>, Object> binder) { return app.inner.Inner.run(binder); }
                }
                """);
        String[] arguments = Stream.concat(
                        Stream.of("-d", shop.path("app").toString()),
                        Stream.of("module-info", "Inner", "Main")
                                .map(name -> shop.path(name + ".java").toString()))
                .toArray(String[]::new);
        assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments))
                .isZero();
        Configuration graph = ModuleLayer.boot()
                .configuration()
                .resolve(ModuleFinder.of(shop.path("app")), ModuleFinder.of(), Set.of("app"));
        library.add(c("a", "int zero(void) { return 0; } int add(int a, int b, char *c) { return a + b + *c - 95; }"));
        return ModuleLayer.boot().defineModulesWithOneLoader(graph, getClass().getClassLoader());
    }

    @SuppressWarnings("unchecked")
    private int run(ModuleLayer application) throws ReflectiveOperationException {
        Object main = application
                .findLoader("app")
                .loadClass("app.Main")
                .getConstructor()
                .newInstance();
        return ((ToIntFunction<Function<Class<?>, Object>>) main).applyAsInt(library::bind);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    ''                  | public | int zero();
                    ''                  | ''     | int zero();
                    exports app.inner;  | public | default int zero() { return 0; }
                    exports app.inner;  | ''     | int zero();
                    opens app.inner;    | ''     | default int zero() { return 0; }
                    """)
    void interfaceIsImplementedAndItsLoaderIsCollected(String directives, String access, String zero) throws Exception {
        ModuleLayer application =
                application(directives, access + " interface Math { int add(int a, int b, String c); " + zero + " }");
        assertThat(run(application)).isEqualTo(42);
        assertThat(run(application)).isEqualTo(42);
        WeakReference<ClassLoader> loader = new WeakReference<>(application.findLoader("app"));
        application = null;
        for (int i = 0; i < 20 && !loader.refersTo(null); i++) {
            System.gc();
        }
        assertThat(loader.get()).as("while the library is open").isNull();
    }

    @Test
    void defaultMethodThatOnlyItsModuleMayRunIsRefused() {
        ModuleLayer application =
                application("", "interface Math { int add(int a, int b, String c); default int zero() { return 0; } }");
        assertThatThrownBy(() -> run(application))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("module app does not open app.inner to dev.tenon.core");
    }
}
