package dev.tenon.tests.plugins;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.core.LinkException;
import dev.tenon.core.PluginSource;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Plugins in module layers, with Tenon on the class path (here) and in modules (the command). */
class JarPluginTest extends RegistryFixture {
    private static final String NOTE = Notes.class.getName() + ".add";

    @Test
    void moduleLoadsWithTenonOnTheClassPathAndPlainJarWithTenonInModules() {
        String complain = "throw new Exception(getClass().getModule() + \" \" + context.argument());";
        Path module = build.module("explicit", "a", complain);
        assertThat(pluginFailure(() -> plugins.load(PluginSource.file(module).withArgument("x"))))
                .isEqualTo(module + ": plugin 'a' could not be installed: java.lang.Exception: module explicit x");
        build.jar("plain", "a", complain);
        sh("mkdir 'my pluginß'; mv plain.jar 'my pluginß'");
        assertThat(errorsOf("plugins --plugin 'my pluginß/plain.jar=y=z'")).contains("module plain y=z");
    }

    @Test
    void folderHoldsAPluginWithItsDependenciesAndTenonsOwnJarsArePassedOver() {
        Path helper = shop.write(
                "helper/Words.java",
                "package helper; public class Words { public static String hello() { return \"hello\"; } }");
        build.pack("helper", helper.toString());
        build.jar(
                "user",
                "user",
                "throw new Exception((String) Class.forName(\"helper.Words\").getMethod(\"hello\").invoke(null));");
        sh("mkdir both; mv helper.jar user.jar both; cp '%s'/tenon-core-* both".formatted(PluginWorkshop.JARS));
        assertThat(pluginFailure(() -> plugins.load(PluginSource.file(shop.path("both")))))
                .endsWith("Exception: hello");
        assertThat(errorsOf("plugins --plugin ./both")).contains("Exception: hello");
    }

    @Test
    void jarOfABuiltInModuleGivesThatPluginOnce() {
        assertThat(shop.tenon("plugins --plugin '%s'/tenon-plugin-gdb-*.jar --plugin gdb"
                                .formatted(PluginWorkshop.JARS))
                        .output()
                        .lines())
                .filteredOn(line -> line.contains("gdb"))
                .singleElement()
                .asString()
                .startsWith("1 ");
    }

    @Test
    void jarStaysOpenUntilTheLastOfItsPluginsHasGone() {
        Path source = shop.write("pair/One.java", """
                package pair;
                import dev.tenon.core.spi.*;
                public class One implements Plugin {
                    public String id() { return getClass().getSimpleName(); }
                    public void install(PluginContext context) { context.addCleanup(() -> %s(late())); }
                    String late() { return "one"; }
                    public static class Two extends One { String late() { return new Object() {}.getClass().getName(); } }
                }
                """.formatted(NOTE));
        shop.write("pair/META-INF/services/dev.tenon.core.spi.Plugin", "pair.One\r\npair.One$Two\r\n");
        Path jar = build.pack("pair", "-cp", System.getProperty("java.class.path"), source.toString());
        assertThat(plugins.load(PluginSource.file(jar))).containsExactly("One", "Two");
        assertThat(plugins.unload("One")).isCompleted();
        assertThat(plugins.unload("Two")).isCompleted();
        assertThat(Notes.take()).containsExactly("one", "pair.One$Two$1");
        assertThat(sh("ls -l /proc/" + ProcessHandle.current().pid() + "/fd || true"))
                .doesNotContain("pair.jar");
    }

    @Test
    void fileThatHoldsNoPluginIsNamedWithTheCause() {
        Path empty = build.pack(
                "empty", shop.write("empty/A.java", "package a; class A {}").toString());
        assertThat(pluginFailure(() -> plugins.load(PluginSource.file(empty))))
                .startsWith(empty + ": provides no plugin");
        Path cut = shop.write("cut.jar", "PK\3\4");
        assertThat(pluginFailure(() -> plugins.load(PluginSource.file(cut))))
                .startsWith(cut + ": cannot load the plugin")
                .contains("ZipException");
        assertThatExceptionOfType(LinkException.class)
                .isThrownBy(() -> plugins.load(PluginSource.file(Path.of("none.jar"))))
                .withMessage("none.jar: cannot read the plugin: No such file or directory");
    }
}
