package dev.tenon.core.link;

import java.nio.ByteBuffer;

/** Recognizes and reads one kind of input. Reading needs no session and no supported host. */
public interface InputFormat {
    /** How many bytes {@link #recognizes} is shown, if the input has that many. */
    int HEAD_SIZE = 256;

    /** The platform's format that every such input is for; empty if there is none, or the contents must tell. */
    default String objectFormat() {
        return "";
    }

    /** Whether the first bytes of an input, little-endian, are those of this format. */
    boolean recognizes(ByteBuffer head);

    /** Whether a file's name makes it one of this format, for text whose beginning cannot tell. */
    default boolean claims(String fileName) {
        return false;
    }

    /** Whether an archive member of this format matters to a link. A script does not: there it is any text. */
    default boolean holdsCode() {
        return true;
    }

    /** Whether so little of such an input is read that its file is better mapped than copied. */
    default boolean readsInPlace(ByteBuffer head) {
        return false;
    }

    /** What a link calls a symbol that objects of this format spell so. */
    default String nameOf(String symbol) {
        return symbol;
    }

    /** Checks the input's tables and says what it holds. Bad input ends in a {@code LinkException}. */
    Contents read(Input input);
}
