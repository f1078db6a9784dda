package dev.tenon.tests.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublicApiTest {
    private static final String CORE = "modules/core/src/main/java/dev/tenon/core/";
    private static final String LTO = "modules/lto-metadata/src/main/java/dev/tenon/lto/";

    @TempDir
    Path repository;

    @TempDir
    Path scratch;

    @Test
    @EnabledIfSystemProperty(named = "api.baseline", matches = ".+")
    void keepsWhatTheBaselinePromised() {
        assertThat(ApiBaseline.breaksSince(System.getProperty("api.baseline"), Workshop.ROOT, scratch))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            s/void close();//                      | REMOVED METHOD.*close
            s/void close()/& throws Exception/     | MODIFIED INTERFACE.*Thing
            s/int count/long count/                | MODIFIED METHOD.*count
            s/void install();/& void prepare();/   | NEW METHOD.*prepare
            s/public final class Reader/class Reader/ | MODIFIED CLASS.*Reader
            """)
    void aBreakIsCaught(String edit, String reported) {
        assertThat(breaksAfter(edit)).get().asString().containsPattern(reported);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            s/void install();/& default void prepare() {}/
            s/void close();/& void reopen();/; s/public void internal() {}/public void reopen() {}/
            """)
    void anAdditionOrAnInternalChangeIsNoBreak(String edit) {
        assertThat(breaksAfter(edit)).isEmpty();
    }

    private Optional<String> breaksAfter(String edit) {
        Workshop shop = new Workshop(repository);
        shop.write("modules/core/src/main/java/module-info.java", "module dev.tenon.core { }");
        shop.write("modules/lto-metadata/src/main/java/module-info.java", "module dev.tenon.lto { }");
        shop.write(
                CORE + "Thing.java",
                "package dev.tenon.core; public sealed interface Thing permits Made { void close(); }");
        shop.write(
                CORE + "Made.java",
                "package dev.tenon.core; final class Made implements Thing { public void close() {} public void internal() {} }");
        shop.write(
                CORE + "kernel/Part.java",
                "package dev.tenon.core.kernel; public class Part { public void internal() {} }");
        shop.write(CORE + "spi/Hook.java", "package dev.tenon.core.spi; public interface Hook { void install(); }");
        shop.write(
                LTO + "Reader.java",
                "package dev.tenon.lto; public final class Reader { public int count() { return 0; } }");
        shop.shell("""
                git init --quiet; git add modules; git -c user.name=test -c user.email=test commit --quiet -m first; git tag v1
                sed -i '%s' $(git ls-files)
                """.formatted(edit)).output();
        return ApiBaseline.breaksSince("v1", repository, scratch);
    }
}
