package dev.tenon.platform.elf.read;

import dev.tenon.core.link.Input;
import dev.tenon.core.link.NameList;
import java.nio.ByteBuffer;
import java.util.List;

/** What the formats that people write by hand have in common. */
final class TextInputs {
    private static final int MARK_SIZE = 3;

    private TextInputs() {}

    private static int markSize(ByteBuffer bytes) {
        boolean marked =
                bytes.limit() >= MARK_SIZE && bytes.getShort(0) == (short) 0xbbef && bytes.get(2) == (byte) 0xbf;
        return marked ? MARK_SIZE : 0;
    }

    static Input withoutByteOrderMark(Input input) {
        return new Input(input.origin(), input.bytes().asSlice(markSize(input.buffer())), input.path());
    }

    /** Whether the first thing after any white space is one of these. */
    static boolean beginsWithAny(ByteBuffer head, List<String> openings) {
        int at = markSize(head);
        while (at < head.limit() && Character.isWhitespace(head.get(at))) {
            at++;
        }
        int first = at < head.limit() ? head.get(at) : -1;
        for (String opening : openings) {
            if (first == opening.charAt(0)
                    && NameList.decode(head, at, Math.min(head.limit() - at, opening.length()))
                            .equals(opening)) {
                return true;
            }
        }
        return false;
    }
}
