package dev.tenon.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;

/** The results, as Markdown that is also readable in a terminal. */
final class Table {
    private static final List<String> HEADER = List.of("Work", "Tenon", "Against", "Ratio", "Target", "Verdict");

    /** Of the rows in which Tenon is to be faster than a peer. */
    final Chart chart = new Chart();

    private final List<List<String>> rows = new ArrayList<>(List.of(HEADER));

    /** Compares Tenon's time with a peer's. The target is given how many times faster Tenon is. */
    void race(String work, double nanos, String peer, double peerNanos, DoubleFunction<Target> target) {
        double ratio = peerNanos / nanos;
        String words = ratio >= 1 ? digits(ratio) + "x faster" : digits(1 / ratio) + "x slower";
        add(work, time(nanos), peer + " " + time(peerNanos), words, target.apply(ratio));
        if (target.apply(ratio).text().endsWith("faster")) {
            chart.add(work, peer, ratio);
        }
    }

    /** Compares Tenon's time at a large scale with its own at a small one. */
    void scaling(String work, double nanos, String base, double baseNanos, double most) {
        double ratio = nanos / baseNanos;
        add(work, time(nanos), base + " " + time(baseNanos), digits(ratio) + "x", Target.atMost(ratio, most));
    }

    void sizes(String work, double bytes, String base, double baseBytes, double most) {
        double ratio = bytes / baseBytes;
        add(
                work,
                digits(bytes / 1e6) + " MB",
                base + " " + digits(baseBytes / 1e6) + " MB",
                digits(ratio) + "x",
                Target.atMost(ratio, most));
    }

    void figure(String work, String figure, Target target) {
        add(work, figure, "", "", target);
    }

    void add(String work, String tenon, String against, String ratio, Target target) {
        rows.add(List.of(work, tenon, against, ratio, target.text(), target.verdict()));
    }

    String render() {
        int[] widths = new int[HEADER.size()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        StringBuilder text = new StringBuilder(line(HEADER, widths));
        for (int width : widths) {
            text.append('|').repeat('-', width + 2);
        }
        text.append("|\n");
        rows.stream().skip(1).forEach(row -> text.append(line(row, widths)));
        return text.toString();
    }

    static String time(double nanos) {
        if (nanos < 1e3) {
            return digits(nanos) + " ns";
        }
        return nanos < 1e6 ? digits(nanos / 1e3) + " us" : digits(nanos / 1e6) + " ms";
    }

    static String count(double number) {
        return String.format(Locale.ROOT, "%,.0f", number);
    }

    static String digits(double number) {
        return BigDecimal.valueOf(number)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }

    private static String line(List<String> cells, int[] widths) {
        StringBuilder line = new StringBuilder("|");
        for (int column = 0; column < widths.length; column++) {
            String cell = cells.get(column);
            line.append(' ')
                    .append(cell)
                    .repeat(' ', widths[column] - cell.length())
                    .append(" |");
        }
        return line.append('\n').toString();
    }
}
