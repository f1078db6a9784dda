package dev.tenon.platform.ir;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Collects the assembly in bitcode, outside functions and within them, without LLVM. Instructions are stepped over. */
final class BitcodeAssembly {
    private static final int WRAPPER_MAGIC = 0x0B17C0DE;

    // Blocks.
    private static final int TOP = -1;
    private static final int BLOCKINFO = 0;
    private static final int MODULE = 8;
    private static final int CONSTANTS = 11;
    private static final int FUNCTION = 12;

    // Entries of any block.
    private static final int END_BLOCK = 0;
    private static final int ENTER_SUBBLOCK = 1;
    private static final int DEFINE_ABBREV = 2;
    private static final int UNABBREV_RECORD = 3;

    // Records. Inline assembly has had four codes.
    private static final int SETBID = 1;
    private static final int DECLAREBLOCKS = 1;
    private static final int MODULE_ASM = 4;
    private static final List<Long> INLINE_ASM = List.of(18L, 23L, 28L, 30L);

    // How a field is encoded.
    private static final int LITERAL = 0;
    private static final int FIXED = 1;
    private static final int VBR = 2;
    private static final int ARRAY = 3;
    private static final int CHAR6 = 4;

    private static final String CHAR6_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    private static final Field[] UNABBREVIATED = {new Field(VBR, 6), new Field(ARRAY, 0), new Field(VBR, 6)};

    private final byte[] file;
    private final Map<Long, List<Field[]>> inherited = new HashMap<>();
    private final StringBuilder text = new StringBuilder();
    private long bit;
    private long lastOperand;

    private record Field(int encoding, long value) {}

    private BitcodeAssembly(byte[] file) {
        this.file = file;
    }

    /** The pieces, with their flags and constraints between them. Null if the file is damaged. */
    static @Nullable String in(byte[] file) {
        BitcodeAssembly reader = new BitcodeAssembly(file);
        try {
            ByteBuffer words = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
            boolean wrapped = words.getInt(0) == WRAPPER_MAGIC;
            long start = wrapped ? Integer.toUnsignedLong(words.getInt(8)) : 0;
            long size = wrapped ? Integer.toUnsignedLong(words.getInt(12)) : file.length;
            reader.bit = Byte.SIZE * start + Integer.SIZE;
            // Archivers pad their members, and no block is as small as that.
            reader.readBlock(TOP, 2, Byte.SIZE * (start + size) - Long.SIZE);
            return reader.text.toString();
        } catch (IndexOutOfBoundsException | IllegalArgumentException _) {
            return null;
        }
    }

    private void readBlock(long block, int width, long end) {
        List<Field[]> abbreviations = new ArrayList<>(inherited.getOrDefault(block, List.of()));
        while (bit < end) {
            long entry = fixed(width);
            if (entry == END_BLOCK) {
                return;
            } else if (entry == ENTER_SUBBLOCK) {
                readInnerBlock(block);
            } else if (entry == DEFINE_ABBREV) {
                abbreviations.add(readAbbreviation());
            } else {
                Field[] fields =
                        entry == UNABBREV_RECORD ? UNABBREVIATED : abbreviations.get((int) entry - UNABBREV_RECORD - 1);
                long code = read(fields[0]);
                if (block == FUNCTION && code != DECLAREBLOCKS) {
                    return; // Its constants come before its first instruction.
                }
                readOperands(
                        fields, block == MODULE ? code == MODULE_ASM : block == CONSTANTS && INLINE_ASM.contains(code));
                if (block == BLOCKINFO && code == SETBID) {
                    inherited.putIfAbsent(lastOperand, new ArrayList<>());
                    abbreviations = Objects.requireNonNull(inherited.get(lastOperand));
                }
            }
        }
    }

    private void readInnerBlock(long outer) {
        long block = vbr(8);
        int width = (int) vbr(4);
        align();
        long size = fixed(Integer.SIZE) * Integer.SIZE;
        long end = bit + size;
        if (outer == TOP && block == MODULE) {
            inherited.clear();
            readBlock(block, width, end);
        } else if (outer == MODULE
                ? block == BLOCKINFO || block == CONSTANTS || block == FUNCTION
                : outer == FUNCTION && block == CONSTANTS) {
            readBlock(block, width, end);
        }
        require(bit <= end);
        bit = end;
    }

    private Field[] readAbbreviation() {
        List<Field> fields = new ArrayList<>();
        for (long left = vbr(5); left > 0; left--) {
            int encoding = fixed(1) == 1 ? LITERAL : (int) fixed(3);
            long value = encoding == LITERAL ? vbr(8) : encoding == FIXED || encoding == VBR ? vbr(5) : 0;
            fields.add(new Field(value == 0 && encoding <= VBR ? LITERAL : encoding, value));
        }
        return fields.toArray(new Field[0]);
    }

    private void readOperands(Field[] fields, boolean keep) {
        for (int i = 1; i < fields.length; i++) {
            boolean array = fields[i].encoding() == ARRAY;
            Field field = array ? fields[++i] : fields[i];
            long count = array ? vbr(6) : 1;
            require(count >= 0 && count <= (long) Byte.SIZE * file.length && (!array || field.encoding() != LITERAL));
            if (array && !keep && field.encoding() == FIXED) {
                bit += count * field.value();
                continue;
            }
            for (; count > 0; count--) {
                lastOperand = read(field);
                if (keep) {
                    text.append((char) (lastOperand & 0xff));
                }
            }
        }
        text.append(keep ? "\n" : "");
    }

    /** The blocks that are read have no blobs. */
    private long read(Field field) {
        return switch (field.encoding()) {
            case LITERAL -> field.value();
            case FIXED -> fixed((int) field.value());
            case VBR -> vbr((int) field.value());
            case CHAR6 -> CHAR6_LETTERS.charAt((int) fixed(6));
            default -> throw new IllegalArgumentException();
        };
    }

    private long fixed(int width) {
        require(width > 0 && width <= Integer.SIZE && bit >= 0 && bit + width <= (long) Byte.SIZE * file.length);
        long window = 0;
        for (int at = (int) ((bit + width - 1) >>> 3); at >= (bit >>> 3); at--) {
            window = window << Byte.SIZE | (file[at] & 0xff);
        }
        long value = window >>> (bit & 7) & ((1L << width) - 1);
        bit += width;
        return value;
    }

    private long vbr(int width) {
        long more = 1L << (width - 1);
        long value = 0;
        for (int shift = 0; ; shift += width - 1) {
            long chunk = fixed(width);
            value |= (chunk & (more - 1)) << shift;
            if ((chunk & more) == 0) {
                return value;
            }
        }
    }

    private void align() {
        bit = (bit + Integer.SIZE - 1) & -Integer.SIZE;
    }

    private static void require(boolean sound) {
        if (!sound) {
            throw new IllegalArgumentException();
        }
    }
}
