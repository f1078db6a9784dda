package dev.tenon.core.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class NamesTest {
    private static final String LETTERS = "_Zab?$é名";

    private final Random random = new Random(1);

    @Test
    void aNameKeepsOneNumberUntilItsLastUserGoes() {
        for (int round = 0; round < 100; round++) {
            Names names = new Names();
            Map<String, Integer> ids = new HashMap<>();
            List<String> uses = new ArrayList<>();
            for (int step = 0; step < 10 * round; step++) {
                boolean known = !uses.isEmpty() && random.nextBoolean();
                String name = known ? uses.get(random.nextInt(uses.size())) : someName();
                assertThat(names.find(name)).as(name).isEqualTo(ids.getOrDefault(name, Names.ABSENT));
                if (known && random.nextInt(4) > 0) {
                    uses.remove(name);
                    boolean last = !uses.contains(name);
                    assertThat(names.release(last ? ids.remove(name) : ids.get(name)))
                            .isEqualTo(last);
                } else {
                    int id = internAmongOtherBytes(names, name);
                    assertThat(ids.containsValue(id)).isEqualTo(ids.containsKey(name));
                    assertThat(ids.put(name, id)).isIn(null, id);
                    uses.add(name);
                }
            }
            ids.forEach((name, id) -> assertThat(names.get(id)).isEqualTo(name));
        }
    }

    @Test
    void aKeptTableHidesTheNamesOfEarlierLinksAndKeepsTheirNumbers() {
        KeptNames kept = new KeptNames();
        Map<String, Integer> ids = new HashMap<>();
        for (int link = 0; link < 20; link++) {
            ids.keySet().forEach(name -> assertThat(kept.names.find(name)).isEqualTo(Names.ABSENT));
            for (int step = 0; step < 50; step++) {
                String name = someName();
                int id = internAmongOtherBytes(kept.names, name);
                assertThat(ids.put(name, id)).isIn(null, id);
                assertThat(kept.names.find(name)).isEqualTo(id);
                if (random.nextBoolean() && kept.names.release(id)) {
                    assertThat(kept.names.find(name)).isEqualTo(Names.ABSENT);
                }
            }
            var _ = kept.rest();
        }
        assertThat(ids.values()).doesNotHaveDuplicates();
        assertThat(kept.rest()).as("worth keeping, with no name in use").isFalse();
    }

    private String someName() {
        StringBuilder name = new StringBuilder();
        for (int left = random.nextInt(random.nextBoolean() ? 4 : 26); left > 0; left--) {
            name.append(LETTERS.charAt(random.nextInt(LETTERS.length())));
        }
        return name.toString();
    }

    /** The buffer may end anywhere in the name's last word. */
    private int internAmongOtherBytes(Names names, String name) {
        byte[] text = name.getBytes(StandardCharsets.UTF_8);
        int before = random.nextInt(9);
        byte[] file = new byte[before + text.length + random.nextInt(9)];
        random.nextBytes(file);
        System.arraycopy(text, 0, file, before, text.length);
        return names.intern(ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN), before, text.length);
    }
}
