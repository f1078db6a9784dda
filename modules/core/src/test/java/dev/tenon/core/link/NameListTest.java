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
}
