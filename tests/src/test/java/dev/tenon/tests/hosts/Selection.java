package dev.tenon.tests.hosts;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** What the options of {@code ./check hosts} ask for. */
public final class Selection {
    public static final boolean ALL_BUILDS = "all".equals(System.getProperty("builds"));

    private Selection() {}

    public static <T> Map<String, T> of(Map<String, T> checks) {
        Map<String, T> selected = new LinkedHashMap<>(checks);
        selected.keySet()
                .removeIf(Pattern.compile(System.getProperty("checks", ""))
                        .asPredicate()
                        .negate());
        return selected;
    }
}
