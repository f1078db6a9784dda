package dev.tenon.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The results, as Markdown that is also readable in a terminal. */
final class Table {
    private static final List<String> HEADER = List.of("Work", "Tenon", "Against", "Ratio");

    /** Of the headlines. */
    final Chart chart = new Chart();

    private final List<List<String>> rows = new ArrayList<>(List.of(HEADER));

    /** Compares Tenon's time with a peer's. */
    void race(String work, double nanos, String peer, double peerNanos) {
        double ratio = peerNanos / nanos;
        String words = ratio >= 1 ? digits(ratio) + "x faster" : digits(1 / ratio) + "x slower";
        add(work, time(nanos), peer + " " + time(peerNanos), words);
    }

    /** A race that the chart shows too. */
    void headline(String work, double nanos, String peer, double peerNanos) {
        race(work, nanos, peer, peerNanos);
        chart.add(work, peer, peerNanos / nanos);
    }

    /** Says how many times as long something takes as what it cannot be expected to beat. */
    void cost(String work, double nanos, String base, double baseNanos) {
        add(work, time(nanos), base + " " + time(baseNanos), digits(nanos / baseNanos) + "x");
    }

    void sizes(String work, double bytes, String base, double baseBytes) {
        add(work, megabytes(bytes), base + " " + megabytes(baseBytes), digits(bytes / baseBytes) + "x");
    }

    void figure(String work, String figure) {
        add(work, figure, "", "");
    }

    void add(String work, String tenon, String against, String ratio) {
        rows.add(List.of(work, tenon, against, ratio));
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

    static String megabytes(double bytes) {
        return digits(bytes / 1e6) + " MB";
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
