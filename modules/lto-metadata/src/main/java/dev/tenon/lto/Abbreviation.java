package dev.tenon.lto;

/** The shape of a record, defined by the stream itself: a list of fields, of which the first is the record's code. */
final class Abbreviation {
    // Literals take no bits, so a longer list would let a tiny record cost any time. LLVM's have about 20 at most.
    private static final int MAX_FIELDS = 64;
    private static final String CHAR6 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

    enum Encoding {
        LITERAL,
        FIXED,
        VBR,
        ARRAY,
        CHAR6,
        BLOB
    }

    /** The value is that of a literal, or else the least number of bits that the field takes. */
    record Field(Encoding encoding, long value) {
        boolean isScalar() {
            return encoding != Encoding.ARRAY && encoding != Encoding.BLOB;
        }

        long read(Bits bits) {
            return switch (encoding) {
                case FIXED -> bits.fixed((int) value);
                case VBR -> bits.vbr((int) value);
                case CHAR6 -> CHAR6.charAt((int) bits.fixed(6));
                default -> value;
            };
        }
    }

    /** The shape of a record that is written in full. */
    static final Abbreviation NONE = new Abbreviation(
            new Field[] {new Field(Encoding.VBR, 6), new Field(Encoding.ARRAY, 6), new Field(Encoding.VBR, 6)});

    private final Field[] fields;

    private Abbreviation(Field[] fields) {
        this.fields = fields;
    }

    static Abbreviation define(Bits bits) {
        long count = bits.vbr(5);
        if (count < 1 || count > MAX_FIELDS) {
            throw bits.error("an abbreviation has " + Long.toUnsignedString(count) + " fields");
        }
        Field[] fields = new Field[(int) count];
        for (int i = 0; i < fields.length; i++) {
            fields[i] = defineField(bits);
        }
        if (!fields[0].isScalar()) {
            throw bits.error("an abbreviation starts with an array or a blob");
        }
        for (int i = 1; i < fields.length; i++) {
            if (fields[i].encoding == Encoding.ARRAY && !(i == fields.length - 2 && isElement(fields[i + 1]))) {
                throw bits.error("an abbreviation does not end with the encoding of its array's elements");
            }
        }
        return new Abbreviation(fields);
    }

    private static boolean isElement(Field field) {
        return field.isScalar() && field.encoding != Encoding.LITERAL;
    }

    private static Field defineField(Bits bits) {
        if (bits.fixed(1) == 1) {
            return new Field(Encoding.LITERAL, bits.vbr(8));
        }
        int encoding = (int) bits.fixed(3);
        return switch (encoding) {
            case 1 -> defineNumber(bits, Encoding.FIXED);
            case 2 -> defineNumber(bits, Encoding.VBR);
            case 3 -> new Field(Encoding.ARRAY, 6);
            case 4 -> new Field(Encoding.CHAR6, 6);
            case 5 -> new Field(Encoding.BLOB, 6);
            default -> throw bits.error("an abbreviation has the unknown encoding " + encoding);
        };
    }

    private static Field defineNumber(Bits bits, Encoding encoding) {
        long width = bits.vbr(5);
        if (width < 0 || width > Bits.MAX_WIDTH || (width == 1 && encoding == Encoding.VBR)) {
            throw bits.error("an abbreviation has a field of " + Long.toUnsignedString(width) + " bits");
        }
        return new Field(width == 0 ? Encoding.LITERAL : encoding, width);
    }

    int size() {
        return fields.length;
    }

    Field field(int index) {
        return fields[index];
    }
}
