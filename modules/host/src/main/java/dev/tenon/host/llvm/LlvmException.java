package dev.tenon.host.llvm;

/** An error that LLVM reported, in its own words, which may take several lines. */
public final class LlvmException extends Exception {
    private static final long serialVersionUID = 1;

    LlvmException(String words) {
        super(words.stripTrailing(), null, false, false);
    }

    public String words() {
        return String.valueOf(getMessage());
    }
}
