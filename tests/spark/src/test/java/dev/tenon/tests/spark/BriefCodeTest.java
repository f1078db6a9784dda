package dev.tenon.tests.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.spark.call.BriefCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BriefCodeTest {
    private static final Pattern MAY_TAKE_LONG = Pattern.compile(
            "\\b(l?call.?|ljmp.?|lret.?|iret.?|sys.*|int.?|hlt|loop.*|jrcxz|i?div[bwlq]?|xbegin|u?mwait.?|tpause|"
                    + "(movs|stos|lods|scas|ins|outs)[bwlq]? .*%[de]s:.*)( |$)|jmp.? +\\*");

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            true  # return n * 3 + 1;
            true  # return n < 0 ? -n * 7 : n >> 3;
            true  # double x = n; return x > 2.5 ? x * x + 1 : x / 3;
            true  # if (__builtin_expect(n == 5, 0)) *p = 1; return p[1] ^ 0x123456789abc;
            false # while (*p) n++; return n;
            false # for (long i = 0; i < n; i++) *p = i; return 0;
            false # again: if (*p) goto again; return 0;
            false # long other(long); return other(n) + 1;
            false # return ((long (*)(void)) p)();
            false # return 1000 / n;
            false # __asm__ volatile("syscall" : "+a"(n) : : "rcx", "r11"); return n;
            false # __asm__ volatile("rep stosb" : "+c"(n), "+D"(p)); return n;
            """)
    void compiledFunctions(boolean brief, String body) throws IOException {
        for (String options : List.of("-O0", "-O2", "-Os -fcf-protection", "-O3 -march=x86-64-v4")) {
            String stem = "brief" + Integer.toHexString((body + options).hashCode());
            Path code = Inputs.build(stem, """
                    cc -xc -c -fno-stack-protector %2$s - -o %1$s.o <<'END'
                    long f(long n, volatile long *p) { %3$s }
                    END
                    objcopy -O binary -j .text %1$s.o %1$s
                    """.formatted(stem, options, body));
            byte[] bytes = Files.readAllBytes(code);
            assertThat(new BriefCode(at -> bytes[at]).isBrief()).as(options).isEqualTo(brief);
        }
    }

    @Test
    void theCLibraryIsReadAsObjdumpReadsIt() throws IOException {
        Path listing = Inputs.build(
                "libc.listing",
                "objdump -d --insn-width=15 $(cc -print-file-name=libc.so.6) $(cc -print-file-name=libm.so.6) >libc.listing");
        assertThat(countAccepted(listing)).isGreaterThan(300_000);
    }

    @Test
    void soAreRandomBytes() throws IOException {
        byte[] bytes = new byte[500_000];
        new Random(1).nextBytes(bytes);
        Files.write(Files.createDirectories(Inputs.FOLDER).resolve("random"), bytes);
        Path listing = Inputs.build(
                "random.listing", "objdump -D -b binary -m i386:x86-64 --insn-width=15 random >random.listing");
        assertThat(countAccepted(listing)).isGreaterThan(50_000);
    }

    private static int countAccepted(Path listing) throws IOException {
        int accepted = 0;
        for (String line : Files.readAllLines(listing)) {
            String[] fields = line.split("\t", -1);
            // objdump lists a prefix that does not apply by itself.
            if (fields.length < 3
                    || line.contains("bad")
                    || fields[2].matches("(\\.byte.*|((rex\\S*|data16|cs|repn?z) *)+)")) {
                continue;
            }
            byte[] instruction = HexFormat.ofDelimiter(" ").parseHex(fields[1].strip());
            byte[] padded = Arrays.copyOf(instruction, 32);
            int length = new BriefCode(at -> padded[at]).firstLength();
            if (length != 0) {
                assertThat(length).as(line).isEqualTo(instruction.length);
                assertThat(fields[2].replaceAll("<.*", "")).as(line).doesNotContainPattern(MAY_TAKE_LONG);
                accepted++;
            }
        }
        return accepted;
    }
}
