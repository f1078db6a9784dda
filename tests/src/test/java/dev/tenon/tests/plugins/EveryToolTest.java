package dev.tenon.tests.plugins;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Inspection;
import dev.tenon.core.Library;
import dev.tenon.core.PluginSource;
import dev.tenon.core.spi.LinkListener;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Plugins in the tools that run nothing: check, compile and inspect. */
class EveryToolTest extends RegistryFixture {
    private static byte[] ir(String function, int result) {
        return "define i32 @%s() { ret i32 %d }".formatted(function, result).getBytes(StandardCharsets.UTF_8);
    }

    private void load(String id, Consumer<PluginContext> installation) {
        plugins.load(PluginSource.of(new Plugin() {
            @Override
            public String id() {
                return id;
            }

            @Override
            public void install(PluginContext context) {
                installation.accept(context);
            }
        }));
    }

    @Test
    void linkCommandLogsItsCheck() {
        c("main", "int answer(void); int main(void) { return answer(); }");
        shop.archive("lib.a", answer());
        assertThat(shop.tenon("link -vv main.o lib.a").err()).matches("""
                INFO tenon main.o: checked 2 units in [\\d.]+ ms
                DEBUG tenon   main.o: [1-9]\\d* bytes of code, .*
                DEBUG tenon   lib.a\\(answer.o\\): .*'answer', referenced by main.o
                """);
    }

    @Test
    void listenerCanFailACheckWhichLeavesNothingBehind() {
        load(
                "strict",
                context -> context.addListener(new LinkListener() {
                    @Override
                    public void checked(Event event) {
                        throw new IllegalStateException(event.units().size() + " too many");
                    }
                }));
        Library library = session.newLibrary("main");
        library.add(answer());
        assertThat(pluginFailure(library::check)).contains("plugin 'strict'", "1 too many");
        assertThat(callInt(library, "answer")).isEqualTo(42);
    }

    @Test
    void compileTransformsTheIrAndThenTheObject() {
        load("swap", context -> {
            context.addIrTransform((_, _) -> ir("before", 2));
            context.addObjectTransform((_, bytes) -> new String(bytes, StandardCharsets.ISO_8859_1)
                    .replace("before", "behind")
                    .getBytes(StandardCharsets.ISO_8859_1));
        });
        byte[] object = session.compile("f.ll", ir("original", 1));
        assertThat(plugins.unload("swap")).isCompleted();
        Library library = session.newLibrary("main");
        library.add(object);
        assertThat(callInt(library, "behind")).isEqualTo(2);
    }

    @Test
    void objectTransformCannotReturnIr() {
        load("loop", context -> context.addObjectTransform((_, _) -> ir("f", 1)));
        assertThat(pluginFailure(() -> session.compile("f.ll", ir("f", 1))))
                .contains("plugin 'loop'", "no relocatable object");
        Library library = session.newLibrary("main");
        library.add(ir("f", 1));
        assertThat(pluginFailure(() -> library.find("f"))).contains("plugin 'loop'", "no relocatable object");
    }

    @Test
    void compileAndInspectCommandsShowWhatALinkWouldGet() {
        build.module("swap", "swap", """
                byte[] object = java.nio.file.Files.readAllBytes(java.nio.file.Path.of("answer.o"));
                context.addIrTransform((name, bytes) -> object);
                context.addObjectTransform((name, bytes) -> name.contains("(") ? object : bytes);
                """);
        shop.archive("lib.a", shop.c("member", "int original;"));
        shop.write("f.ll", "define i32 @original() { ret i32 1 }");
        answer();
        shop.tenon("compile --plugin swap.jar f.ll -o f.o").output();
        assertThat(Inspection.of(shop.path("f.o")).symbols())
                .map(Inspection.Name::name)
                .containsExactly("answer");
        assertThat(shop.tenon("inspect --plugin swap.jar f.ll lib.a").output())
                .containsSubsequence("f.ll", "answer", "lib.a(member.o)", "answer")
                .doesNotContain("original");
    }
}
