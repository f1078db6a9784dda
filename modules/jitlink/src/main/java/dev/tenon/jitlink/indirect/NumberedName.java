package dev.tenon.jitlink.indirect;

import org.jspecify.annotations.Nullable;

/**
 * A symbol's name, apart from the numbers that a compiler hands out in the order of the source. Those move when the source
 * is edited, so they say nothing of which lambda, type or static another version means.
 *
 * @param stem the name without them
 * @param numbers those of the lambdas, types and scopes in it
 * @param isUnnamed whether it mentions something that has only a number, such as a lambda
 * @param isLocal whether it mentions something within a function, whose name may occur there again
 */
record NumberedName(String stem, String numbers, boolean isUnnamed, boolean isLocal) {
    /** Follows the name of a Mach-O thread-local, for its first value. */
    private static final String FIRST_VALUE = "$tlv$init";

    private static final String RUST_HASH = "17h";
    private static final int RUST_HASH_DIGITS = 16;

    static NumberedName of(String symbol) {
        String name = withoutSuffixNumber(symbol);
        int hash = rustHashIn(name);
        if (hash > 0) {
            int end = hash + RUST_HASH.length() + RUST_HASH_DIGITS;
            boolean closure = name.contains("closure$u7d$") || name.contains("vtable.shim");
            return new NumberedName(
                    name.substring(0, hash) + name.substring(end), name.substring(hash, end), closure, true);
        } else if (name.startsWith("_RN") || name.startsWith("_RI")) {
            return ofRust(name);
        } else if (name.startsWith("_Z")) {
            return new ItaniumName(name).read();
        } else if (name.startsWith("?")) {
            return ofMicrosoft(name);
        }
        // In C, gcc calls a function's static count.0, and clang calls it f.count.
        return new NumberedName(name, "", false, symbol.indexOf('.', 1) > 0 && !name.startsWith("DW.ref."));
    }

    /** Without the last number of {@code count.0} or {@code f.isra.0}. */
    static String withoutSuffixNumber(String name) {
        int end = name.length();
        while (end > 0 && isDigit(name, end - 1)) {
            end--;
        }
        return end > 1 && end < name.length() && name.charAt(end - 1) == '.' ? name.substring(0, end - 1) : name;
    }

    /** The static that this is the guard or the first value of, and whose number it bears; or null. */
    static @Nullable String ownerOf(String name) {
        if (name.endsWith(FIRST_VALUE)) {
            return name.substring(0, name.length() - FIRST_VALUE.length());
        }
        return name.startsWith("_ZGV") ? "_Z" + name.substring("_ZGV".length()) : null;
    }

    /** What such a guard or first value is called for another static. */
    static String withOwner(String name, String owner) {
        return name.endsWith(FIRST_VALUE) ? owner + FIRST_VALUE : "_ZGV" + owner.substring(Math.min(2, owner.length()));
    }

    /** Microsoft's guards bear a number of their own, and not the name of their static. */
    static boolean isNamelessGuard(String name) {
        return name.startsWith("?$TSS") || name.startsWith("??_B") || (name.startsWith("?$S") && isDigit(name, 3));
    }

    private static int rustHashIn(String name) {
        int hash = name.startsWith("_ZN") ? name.lastIndexOf(RUST_HASH) : -1;
        int end = hash + RUST_HASH.length() + RUST_HASH_DIGITS;
        for (int at = end - RUST_HASH_DIGITS; hash > 0 && at < end; at++) {
            if (at >= name.length() || Character.digit(name.charAt(at), 16) < 0) {
                return -1;
            }
        }
        return hash > 0 && name.startsWith("E", end) ? hash : -1;
    }

    /** Rust's v0 scheme. A disambiguator moves every back reference after it, so those go too. */
    private static NumberedName ofRust(String name) {
        StringBuilder stem = new StringBuilder();
        boolean closure = false;
        for (int at = 0; at < name.length(); ) {
            char c = name.charAt(at);
            int end = at + 1;
            if ((c == 's' || c == 'B') && name.indexOf('_', at) > 0) {
                at = name.indexOf('_', at) + 1;
                continue;
            } else if (c != '0' && isDigit(name, at)) {
                int start = endOfDigits(name, at);
                end = Math.min(name.length(), start + (name.startsWith("_", start) ? 1 : 0) + number(name, at));
            }
            closure |= name.startsWith("NC", at);
            stem.append(name, at, end);
            at = end;
        }
        return new NumberedName(stem.toString(), name, closure, true);
    }

    private static NumberedName ofMicrosoft(String name) {
        if (name.startsWith("??@")) {
            return new NumberedName("??@", name, false, true); // A digest of a long name, which may mention anything.
        }
        StringBuilder stem = new StringBuilder();
        StringBuilder numbers = new StringBuilder();
        boolean unnamed = false;
        boolean local = false;
        for (int at = 0; at < name.length(); ) {
            stem.append(name.charAt(at++));
            int end = at;
            if (endsAt(name, at, "<lambda_") && name.indexOf('>', at) > 0) {
                end = name.indexOf('>', at);
                unnamed = true;
            } else if (endsAt(name, at, "?$TSS") || endsAt(name, at, "?$S") || endsAt(name, at, "<unnamed-type-$S")) {
                end = endOfDigits(name, at);
                unnamed |= name.startsWith(">", end);
            } else if (name.charAt(at - 1) == '?' && endOfScope(name, at) > at) {
                // Every block before it in the function counts, so this alone does not tell one lambda from another.
                at = endOfScope(name, at);
                local = true;
                continue;
            }
            numbers.append(name, at, end).append(end > at ? " " : "");
            at = end;
        }
        return new NumberedName(stem.toString(), numbers.toString(), unnamed, local);
    }

    /** The number of a block is one digit, or letters and a {@code @}. The name of its function follows. */
    private static int endOfScope(String name, int start) {
        int end = start;
        while (end < name.length() && name.charAt(end) >= 'A' && name.charAt(end) <= 'P') {
            end++;
        }
        boolean number = end == start ? isDigit(name, end) : name.startsWith("@", end);
        return number && name.startsWith("??", end + 1) ? end + 1 : start;
    }

    private static boolean endsAt(String name, int end, String text) {
        return name.startsWith(text, end - text.length());
    }

    static boolean isDigit(String name, int at) {
        return at < name.length() && name.charAt(at) >= '0' && name.charAt(at) <= '9';
    }

    static int endOfDigits(String name, int start) {
        int end = start;
        while (isDigit(name, end)) {
            end++;
        }
        return end;
    }

    /** A length, which is taken to be no more than the name's. */
    static int number(String name, int start) {
        int number = 0;
        for (int at = start; isDigit(name, at) && number < name.length(); at++) {
            number = 10 * number + name.charAt(at) - '0';
        }
        return Math.min(number, name.length());
    }
}
