package dev.tenon.lto;

/** Bytes that cannot be read as bitcode. The message gives the place in the file, then the cause. */
public final class BitcodeException extends RuntimeException {
    private static final long serialVersionUID = 1;

    BitcodeException(long offset, String cause) {
        super("at byte 0x" + Long.toHexString(offset) + ": " + cause);
    }
}
