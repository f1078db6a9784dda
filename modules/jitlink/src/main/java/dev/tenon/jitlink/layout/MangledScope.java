package dev.tenon.jitlink.layout;

/**
 * Puts a scope in front of a mangled C++ name, so that {@code _Z1fi} demangles to {@code label::f(int)}. The scope is
 * that of a local name, {@code Z <label> E}. It is the one kind that is no candidate for substitution, and so leaves the
 * rest of the name its meaning.
 */
final class MangledScope {
    private MangledScope() {}

    /**
     * Moves a name that ends with a zero to an earlier place in the text, and gives it the scope.
     *
     * @param to at least the label's length before the name
     * @return the end of the result, which is at most ten bytes past that of the name
     */
    static int insert(byte[] text, int to, int nameAt, int nameLength, int labelAt, int labelLength) {
        int split = outermostName(text, nameAt + 2);
        int restLength = nameAt + nameLength - split;
        int digits = labelLength < 10 ? 1 : labelLength < 100 ? 2 : labelLength < 1000 ? 3 : 4;
        int scopeAt = to + split - nameAt;
        int restAt = scopeAt + digits + labelLength + 2;
        // After a local scope these letters would mean something else than an operator, unless they are nested.
        boolean nested = (text[split] == 'd' || text[split] == 's') && restLength > 2;
        System.arraycopy(text, nameAt, text, to, split - nameAt);
        System.arraycopy(text, split, text, nested ? restAt + 2 : restAt, restLength);
        text[scopeAt] = 'Z';
        for (int digit = digits, left = labelLength; digit > 0; digit--, left /= 10) {
            text[scopeAt + digit] = (byte) ('0' + left % 10);
        }
        System.arraycopy(text, labelAt, text, scopeAt + 1 + digits, labelLength);
        text[restAt - 1] = 'E';
        if (nested) {
            text[restAt] = 'N';
            text[restAt + 1] = text[restAt + 2];
            text[restAt + 2] = text[restAt + 3];
            text[restAt + 3] = 'E';
        }
        return restAt + restLength + (nested ? 2 : 0);
    }

    /** Passes over what makes a function a thunk, a wrapper or a clone of another, or local to one. */
    private static int outermostName(byte[] text, int start) {
        int at = start;
        if (text[at] == 'G' && text[at + 1] == 'T' && text[at + 2] != 0) {
            at += 3;
        } else if (text[at] == 'T' && text[at + 1] == 'c') {
            at = afterCallOffset(text, afterCallOffset(text, at + 2));
        } else if (text[at] == 'T' && (text[at + 1] == 'W' || text[at + 1] == 'H')) {
            at += 2;
        } else if (text[at] == 'T') {
            at = afterCallOffset(text, at + 1);
        }
        while (text[at] == 'Z') {
            at++;
        }
        return at;
    }

    /** {@code h <number> _}, or {@code v <number> _ <number> _}. */
    private static int afterCallOffset(byte[] text, int start) {
        int at = start;
        for (int numbers = text[at] == 'v' ? 2 : 1; numbers > 0 && text[at] != 0; at++) {
            numbers -= text[at] == '_' ? 1 : 0;
        }
        return at;
    }
}
