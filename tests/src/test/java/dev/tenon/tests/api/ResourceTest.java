package dev.tenon.tests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.core.LinkException;
import dev.tenon.tests.support.Calls;
import java.io.IOException;
import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;

class ResourceTest extends SessionFixture {
    @Test
    void findsThisHostsFileInAModuleThatOpensNothing() throws IOException, ClassNotFoundException {
        Path module = shop.write("app/module-info.java", "module app {}");
        Path owner = shop.write("app/app/Owner.java", "package app; class Owner {}");
        place(c("one", "int one(void) { return 1; }"), "app/native/" + session.classifier());
        place(c("two", "int two(void) { return 2; }"), "app/app/" + session.classifier());
        String jar = shop.path("app.jar").toString();
        run("javac", module.toString(), owner.toString());
        run("jar", "--create", "--file", jar, "-C", module.getParent().toString(), ".");
        Configuration graph = ModuleLayer.boot()
                .configuration()
                .resolve(ModuleFinder.of(Path.of(jar)), ModuleFinder.of(), Set.of("app"));
        Class<?> type = ModuleLayer.boot()
                .defineModulesWithOneLoader(graph, null)
                .findLoader("app")
                .loadClass("app.Owner");

        library.addResource(type, "/native/one.o");
        library.addResource(type, "two.o");
        assertThat(Calls.callInt(library, "one")).isEqualTo(1);
        assertThat(Calls.callInt(library, "two")).isEqualTo(2);
    }

    private void place(Path file, String folder) throws IOException {
        Files.copy(file, Files.createDirectories(shop.path(folder)).resolve(file.getFileName()));
    }

    private static void run(String tool, String... arguments) {
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    @Test
    void saysWhichPathIsMissing() {
        assertThatExceptionOfType(LinkException.class)
                .isThrownBy(() -> library.addResource(ResourceTest.class, "lib/libabsent.a"))
                .withMessageContaining("/dev/tenon/tests/api/lib/" + session.classifier() + "/libabsent.a");
        assertThatIllegalArgumentException().isThrownBy(() -> library.addResource(ResourceTest.class, "/native/"));
    }
}
