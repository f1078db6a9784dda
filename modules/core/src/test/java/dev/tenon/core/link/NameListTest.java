package dev.tenon.core.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NameListTest {
    @Test
    void searchesFindTheFirstSuchByteOfAnyRange() {
        Random random = new Random(1);
        for (int round = 0; round < 20_000; round++) {
            byte[] bytes = new byte[random.nextInt(300)];
            random.nextBytes(bytes);
            ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
            int end = random.nextInt(bytes.length + 1);
            int from = random.nextInt(end + 1);
            int value = random.nextInt(256);
            int expected = IntStream.range(from, end)
                    .filter(at -> bytes[at] == (byte) value)
                    .findFirst()
                    .orElse(-1);

            assertThat(NameList.indexOf(buffer, from, end, value)).isEqualTo(expected);
            assertThat(NameList.indexOfRare(buffer, from, end, value)).isEqualTo(expected);
        }
    }

    @Test
    void namesInARowAreThoseThatZerosEnd() {
        Random random = new Random(2);
        for (int round = 0; round < 20_000; round++) {
            byte[] bytes = new byte[random.nextInt(600)];
            byte[] letters = {0, 1, 'a', 'b', (byte) 0x80, (byte) 0xff, '?', 'A'};
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = random.nextInt(400) == 0 ? (byte) '@' : letters[random.nextInt(letters.length)];
            }
            int[] ends = IntStream.range(0, bytes.length)
                    .filter(at -> bytes[at] == 0)
                    .toArray();
            int wanted = random.nextInt(ends.length + 3);
            NameList names = new NameList(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN), wanted);

            assertThat(names.addInARow(wanted, '@')).isEqualTo(wanted <= ends.length);
            assertThat(names.count()).isEqualTo(Math.min(wanted, ends.length));
            for (int i = 0; i < names.count(); i++) {
                int start = i == 0 ? 0 : ends[i - 1] + 1;
                if (names.offset(i) != start || names.length(i) != ends[i] - start) {
                    throw new AssertionError("name " + i + " of round " + round);
                }
            }
            int end = names.count() == 0 ? 0 : ends[names.count() - 1];
            if (IntStream.range(0, end).anyMatch(at -> bytes[at] == '@')) {
                assertThat(names.mayContain('@')).isTrue();
            }
        }
    }
}
