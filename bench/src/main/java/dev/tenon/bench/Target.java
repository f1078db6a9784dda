package dev.tenon.bench;

/** What a row must reach, in words, and whether it did. */
record Target(String text, String verdict) {
    static final Target NONE = new Target("", "");

    static Target of(String text, boolean met) {
        return new Target(text, met ? "met" : "MISSED");
    }

    static Target atLeast(double ratio, double least) {
        return of(Table.digits(least) + "x faster", ratio >= least);
    }

    static Target atMost(double ratio, double most) {
        return of("at most " + Table.digits(most) + "x", ratio <= most);
    }
}
