package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class InvocationTest {
    @Test
    void launchersVariablesAreUndone() {
        assertThat(environment("A=\377\0LC_ALL=C.UTF-8\0TENON_SAVED_LC_ALL==\0B=1\0TENON_SAVED_B=\0", ""))
                .containsExactly("A=\377", "LC_ALL=");
    }

    @Test
    void tunablesThatGlibcCutApartLeaveNoPieces() {
        String block = "GLIBC_TUNABLES=glibc.a=1\0glibc.b=2\0Z=z\0TENON_SAVED_GLIBC_TUNABLES==glibc.a=1\0";
        assertThat(environment(block, "glibc.a=1:glibc.b=2")).containsExactly("GLIBC_TUNABLES=glibc.a=1", "Z=z");
    }

    private static List<String> environment(String block, String tunables) {
        return Invocation.environment(block, tunables).stream()
                .map(entry -> new String(entry, ISO_8859_1))
                .toList();
    }
}
