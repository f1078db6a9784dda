package dev.tenon.jitlink.archive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Origin;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class MicrosoftIndexTest {
    private static final int MEMBERS = 9;
    private static final List<String> PREFIXES =
            List.of("$", "?", "??0", "??_B", "??_C", "??_C@", "??_C@_0", "??_CA", "??_D", "?f", "A", "_", "é");

    @Test
    void everyNameButTheLiteralsKeepsItsMember() {
        Random random = new Random(1);
        for (int round = 0; round < 3000; round++) {
            // Tools sort the names, and lld does not count on it.
            Map<String, Long> members = random.nextBoolean() ? new TreeMap<>() : new LinkedHashMap<>();
            int firstPrefix = random.nextInt(PREFIXES.size());
            for (int left = random.nextInt(30); left > 0; left--) {
                String prefix = PREFIXES.get(random.nextInt(firstPrefix, PREFIXES.size()));
                members.put(prefix + "x".repeat(random.nextInt(12)), 100L * random.nextInt(1, MEMBERS + 1));
            }
            Archive.Index index = read(members, members.size(), random.nextInt(3));

            members.keySet().removeIf(name -> name.startsWith("??_C@"));
            Map<String, Long> found = new TreeMap<>();
            for (int i = 0; i < index.names().count(); i++) {
                found.put(index.names().get(i), index.members()[i]);
            }
            assertThat(found).isEqualTo(members);
        }
    }

    @Test
    void countOfMoreNamesThanThereAreIsRefused() {
        assertThatThrownBy(() -> read(Map.of("??_C@a", 100L, "b", 200L), 3, 0))
                .isInstanceOf(LinkException.class)
                .hasMessageContaining("symbol index is corrupt");
    }

    /** Member n lies at offset 100 n. */
    private static Archive.Index read(Map<String, Long> members, int count, int padding) {
        ByteBuffer table = ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);
        table.putInt(MEMBERS);
        for (int member = 1; member <= MEMBERS; member++) {
            table.putInt(100 * member);
        }
        table.putInt(count);
        List<Long> offsets = List.copyOf(members.values());
        for (int i = 0; i < count; i++) {
            table.putShort((short) (offsets.get(i % offsets.size()) / 100));
        }
        members.keySet().forEach(name -> table.put((name + '\0').getBytes(StandardCharsets.UTF_8)));
        return SymbolIndexes.readMicrosoft(table.put(new byte[padding]).flip(), Origin.of("some.lib"));
    }
}
