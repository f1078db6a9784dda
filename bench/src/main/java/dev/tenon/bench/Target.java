package dev.tenon.bench;

/** What a row must reach, in words, and whether it did. */
record Target(String text, String verdict) {
    static final Target NONE = new Target("", "");

    static Target of(String text, boolean met) {
        return new Target(text, met ? "met" : "MISSED");
    }

    static Target atLeast(double ratio, int least) {
        return of(least + "x faster", ratio >= least);
    }

    /** A floor that Tenon must never fall below, and the goal that it is tuned for. */
    static Target atLeast(double ratio, int floor, int goal) {
        String verdict = ratio >= goal ? "met" : ratio >= floor ? "floor only" : "MISSED";
        return new Target(goal + "x faster (floor " + floor + "x)", verdict);
    }

    static Target atMost(double ratio, int most) {
        return of("at most " + most + "x", ratio <= most);
    }
}
