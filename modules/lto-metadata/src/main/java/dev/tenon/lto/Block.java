package dev.tenon.lto;

/** A block that has been stepped over, and can be read when it turns out to be needed. Its ends count bits. */
record Block(Bytes stream, int id, int idWidth, long start, long end) {
    static final int BLOCKINFO = 0;
    static final int MODULE = 8;
    static final int PARAMATTR = 9;
    static final int PARAMATTR_GROUP = 10;
    static final int CONSTANTS = 11;
    static final int IDENTIFICATION = 13;
    static final int METADATA = 15;
    static final int TYPE = 17;
    static final int STRTAB = 23;
    static final int SYMTAB = 25;

    BitcodeException error(String cause) {
        return stream.error(start >>> 3, cause);
    }
}
