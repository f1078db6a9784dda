package dev.tenon.core.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class KeptNamesTest {
    /** The lists are mostly in one order, with names that differ in one letter, so that guesses are often nearly right. */
    @Test
    void aNameHasOneNumberWhateverListsHaveCome() {
        Random random = new Random(3);
        KeptNames kept = new KeptNames();
        Map<String, Integer> numbers = new HashMap<>();
        for (int link = 0; link < 300; link++) {
            NameList list = new NameList(ByteBuffer.allocate(0), 0);
            for (int name = random.nextInt(50); name < 200; name += random.nextInt(8) == 0 ? random.nextInt(5) : 1) {
                list.add("name".repeat(name / 50) + name);
            }
            Map<Integer, Integer> uses = new HashMap<>();
            for (int i = 0; i < list.count(); i++) {
                int id = kept.intern(list, i);
                assertThat(id).isEqualTo(numbers.computeIfAbsent(list.get(i), _ -> numbers.size()));
                assertThat(kept.names.users(id)).isEqualTo(uses.merge(id, 1, Integer::sum));
            }
            var _ = kept.rest();
        }
    }
}
