package dev.tenon.lto;

import dev.tenon.lto.Abbreviation.Encoding;
import dev.tenon.lto.Abbreviation.Field;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Walks the records and the inner blocks of one block. A record's operands are decoded only if they are asked for. */
final class BlockReader {
    private static final int END_BLOCK = 0;
    static final int ENTER_SUBBLOCK = 1;
    private static final int DEFINE_ABBREV = 2;
    private static final int UNABBREV_RECORD = 3;
    private static final int FIRST_APPLICATION_ABBREV = 4;
    private static final int BLOCKINFO_CODE_SETBID = 1;
    private static final int MAX_OPERANDS = 1 << 24;

    private final Bits bits;
    private final int idWidth;
    private final List<Abbreviation> inherited;
    private List<Abbreviation> defined = new ArrayList<>();

    private long entryPosition;
    private @Nullable Block innerBlock;
    private int code;
    private @Nullable Abbreviation undecoded;
    private long[] operands = new long[32];
    private int size;
    private @Nullable Bytes blob;

    BlockReader(Block block, List<Abbreviation> inherited) {
        this.bits = new Bits(block.stream(), block.start(), block.end());
        this.idWidth = block.idWidth();
        this.inherited = inherited;
    }

    BlockReader(Block block) {
        this(block, List.of());
    }

    /** The abbreviations that a BLOCKINFO block defines for other blocks, by their ID. */
    static Map<Long, List<Abbreviation>> readBlockInfo(Block block) {
        Map<Long, List<Abbreviation>> byBlock = new HashMap<>();
        BlockReader reader = new BlockReader(block);
        while (reader.nextRecord()) {
            if (reader.code == BLOCKINFO_CODE_SETBID) {
                long id = reader.operand(0);
                reader.defined = byBlock.getOrDefault(id, new ArrayList<>());
                byBlock.put(id, reader.defined);
            }
        }
        return byBlock;
    }

    /** Moves to the next record or inner block, and returns false at the end. */
    boolean next() {
        decode(false);
        innerBlock = null;
        while (true) {
            entryPosition = bits.position();
            long id = bits.fixed(idWidth);
            if (id == END_BLOCK) {
                return false;
            } else if (id == DEFINE_ABBREV) {
                defined.add(Abbreviation.define(bits));
            } else if (id == ENTER_SUBBLOCK) {
                innerBlock = bits.block();
                return true;
            } else {
                startRecord(id);
                return true;
            }
        }
    }

    boolean nextRecord() {
        while (next()) {
            if (innerBlock == null) {
                return true;
            }
        }
        return false;
    }

    /** Moves to the record that starts at this bit. */
    void recordAt(long position) {
        seek(position);
        startRecord(bits.fixed(idWidth));
    }

    /** Makes {@link #next} go on from this bit. */
    void seek(long position) {
        undecoded = null;
        bits.seek(position);
    }

    private void startRecord(long id) {
        Abbreviation abbreviation = id == UNABBREV_RECORD ? Abbreviation.NONE : abbreviation(id);
        code = Math.clamp(abbreviation.field(0).read(bits), -1, Integer.MAX_VALUE);
        undecoded = abbreviation;
    }

    private Abbreviation abbreviation(long id) {
        long index = id - FIRST_APPLICATION_ABBREV;
        if (index < 0 || index >= inherited.size() + defined.size()) {
            throw error("a record has the abbreviation " + id + ", which is not defined");
        }
        return index < inherited.size() ? inherited.get((int) index) : defined.get((int) index - inherited.size());
    }

    private void decode(boolean keep) {
        Abbreviation abbreviation = undecoded;
        if (abbreviation == null) {
            return;
        }
        undecoded = null;
        size = 0;
        blob = null;
        for (int i = 1; i < abbreviation.size(); i++) {
            Field field = abbreviation.field(i);
            if (field.encoding() == Encoding.ARRAY) {
                decodeArray(abbreviation.field(i + 1), keep);
                return;
            } else if (field.encoding() == Encoding.BLOB) {
                blob = bits.blob("a blob");
            } else {
                reserve(1);
                operands[size++] = field.read(bits);
            }
        }
    }

    private void decodeArray(Field element, boolean keep) {
        int width = (int) element.value();
        long count = bits.checkCount(bits.vbr(6), width, "operands");
        if (keep) {
            reserve(count);
            for (int i = 0; i < count; i++) {
                operands[size++] = element.read(bits);
            }
        } else if (element.encoding() == Encoding.VBR) {
            for (long i = 0; i < count; i++) {
                bits.vbr(width);
            }
        } else {
            bits.seek(bits.position() + count * width);
        }
    }

    private void reserve(long count) {
        long needed = size + count;
        if (needed > MAX_OPERANDS) {
            throw error("a record has " + needed + " operands, and at most " + MAX_OPERANDS + " can be read");
        }
        if (needed > operands.length) {
            operands = Arrays.copyOf(operands, (int) Math.max(needed, 2L * operands.length));
        }
    }

    /** The block that {@link #next} stepped over, or null if it stopped at a record. */
    @Nullable
    Block innerBlock() {
        return innerBlock;
    }

    long recordStart() {
        return entryPosition;
    }

    long recordEnd() {
        decode(true);
        return bits.position();
    }

    int code() {
        return code;
    }

    int size() {
        decode(true);
        return size;
    }

    long operand(int index) {
        if (index >= size()) {
            throw error("a record with code " + code + " has " + size + " operands, and needs " + (index + 1));
        }
        return operands[index];
    }

    /** An operand that writers leave out when it and those after it are zero. */
    long optionalOperand(int index) {
        return index < size() ? operands[index] : 0;
    }

    long[] operands() {
        int count = size();
        return Arrays.copyOf(operands, count);
    }

    /** The operands, each taken as a byte of a string. */
    String text() {
        byte[] text = new byte[size()];
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) operands[i];
        }
        return new String(text, StandardCharsets.UTF_8);
    }

    Bytes blob(String name) {
        decode(true);
        if (blob == null) {
            throw error("the record of " + name + " has no blob");
        }
        return blob.slice(0, blob.size(), name);
    }

    BitcodeException error(String cause) {
        return bits.error(cause);
    }
}
