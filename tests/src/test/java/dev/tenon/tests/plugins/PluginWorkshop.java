package dev.tenon.tests.plugins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.spi.Plugin;
import dev.tenon.tests.support.Workshop;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** Builds plugins from source. */
final class PluginWorkshop {
    static final String INCLUDE = "-I" + Workshop.IMAGE.resolve("include");
    static final String JARS = Workshop.IMAGE.resolveSibling("jars").toString();

    /** Before a source, which defines {@code set_up}. It can call {@code note}, which prints if there is no argument. */
    private static final String C_PRELUDE = """
            #include <stdarg.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <string.h>
            #include <tenon_plugin.h>
            static const tenon_host *host;
            static void (*sink)(const char *);
            __attribute__((format(printf, 1, 2))) static void note(const char *format, ...) {
                char text[500];
                va_list rest;
                va_start(rest, format);
                vsnprintf(text, sizeof text, format, rest);
                va_end(rest);
                if (sink) sink(text); else fprintf(stderr, "%s\\n", text);
            }
            static void set_up(void);
            static void install(const tenon_host *given) {
                host = given;
                sink = (void (*)(const char *))strtoul(host->argument(), NULL, 10);
                set_up();
            }
            #define PLUGIN(id) TENON_PLUGIN = {TENON_PLUGIN_API_VERSION, id, install, NULL, NULL, NULL};
            #line 1
            """;

    private final Workshop shop;

    /** The ways in which compiled code is handed over. */
    enum Form {
        OBJECT,
        ARCHIVE,
        SHARED_LIBRARY
    }

    PluginWorkshop(Workshop shop) {
        this.shop = shop;
    }

    Path c(String name, String source) {
        return shop.c(name, C_PRELUDE + source, "-fPIC", INCLUDE);
    }

    Path cxx(String name, String source) {
        return shop.cxx(name, C_PRELUDE + source, "-fPIC", "-fvisibility=hidden", INCLUDE);
    }

    Path as(Form form, Path object) {
        return switch (form) {
            case OBJECT -> object;
            case ARCHIVE -> shop.archive(object + ".a", object);
            case SHARED_LIBRARY -> {
                shop.shell("g++ -shared -Wl,--as-needed,-z,defs '%s' -o '%<s.so'".formatted(object))
                        .output();
                yield Path.of(object + ".so");
            }
        };
    }

    /** A jar with no module descriptor, whose plugin has this id and runs these statements on {@code context}. */
    Path jar(String name, String id, String install) {
        shop.write(name + "/META-INF/services/" + Plugin.class.getName(), name + ".Main\n");
        return pack(name, "-cp", System.getProperty("java.class.path"), source(name, id, install));
    }

    /** The same as a module, which cannot see the tests' classes. */
    Path module(String name, String id, String install) {
        String descriptor = "module %s { requires dev.tenon.core; provides %s with %1$s.Main; }"
                .formatted(name, Plugin.class.getName());
        Path file = shop.write(name + "/module-info.java", descriptor);
        return pack(name, "-p", JARS, file.toString(), source(name, id, install));
    }

    private String source(String name, String id, String install) {
        return shop.write(name + "/Main.java", """
                package %s;
                import dev.tenon.core.spi.*;
                public class Main implements Plugin {
                    public String id() { return "%s"; }
                    public int apiVersion() { return API_VERSION; }
                    public void install(PluginContext context) throws Exception { %s }
                }
                """.formatted(name, id, install)).toString();
    }

    /** Compiles into the folder NAME, and makes NAME.jar of that. */
    Path pack(String name, String... javacArguments) {
        String classes = shop.path(name).toString();
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", classes));
        arguments.addAll(List.of(javacArguments));
        tool("javac", arguments.toArray(new String[0]));
        tool("jar", "cf", classes + ".jar", "-C", classes, ".");
        return shop.path(name + ".jar");
    }

    private static void tool(String name, String... arguments) {
        StringWriter messages = new StringWriter();
        PrintWriter writer = new PrintWriter(messages);
        int status = ToolProvider.findFirst(name).orElseThrow().run(writer, writer, arguments);
        assertThat(status).as("%s: %s", name, messages).isZero();
    }
}
