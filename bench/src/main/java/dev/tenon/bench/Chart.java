package dev.tenon.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Tenon's lead over its peers, as bars on a logarithmic scale in SVG. */
final class Chart {
    private static final int WIDTH = 860;
    private static final int ROW = 24;
    private static final int AT_ONE = 470;
    private static final int PER_DECADE = 160;

    private final List<Bar> bars = new ArrayList<>();

    private record Bar(String label, double ratio) {}

    void add(String work, String peer, double timesFaster) {
        bars.add(new Bar(work + " / " + peer, timesFaster));
    }

    String render() {
        int bottom = (bars.size() + 1) * ROW + 12;
        StringBuilder svg = new StringBuilder(format("""
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="%d" y="20" font-weight="bold">How many times faster Tenon is</text>
                """, WIDTH, bottom + ROW, AT_ONE));
        for (int ratio : new int[] {1, 10, 100}) {
            svg.append(format("""
                    <path d="M%1$d 30V%2$d" stroke="#bbb"/><text x="%1$d" y="%3$d" text-anchor="middle">%4$dx</text>
                    """, xOf(ratio), bottom, bottom + 16, ratio));
        }
        for (int i = 0; i < bars.size(); i++) {
            Bar bar = bars.get(i);
            int y = (i + 1) * ROW + 12;
            int x = xOf(bar.ratio());
            svg.append(format(
                    """
                    <text x="%d" y="%d" text-anchor="end">%s</text>\
                    <rect x="%d" y="%d" width="%d" height="16" fill="%s"/><text x="%d" y="%2$d">%9$sx</text>
                    """,
                    AT_ONE - 50,
                    y + 13,
                    bar.label(),
                    Math.min(x, AT_ONE),
                    y,
                    Math.abs(x - AT_ONE),
                    bar.ratio() >= 1 ? "#2b6cb0" : "#c05621",
                    Math.max(x, AT_ONE) + 6,
                    Table.digits(bar.ratio())));
        }
        return svg.append("</svg>\n").toString();
    }

    private static int xOf(double ratio) {
        return AT_ONE + (int) Math.round(Math.log10(ratio) * PER_DECADE);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String format(String template, Object... values) {
        return String.format(Locale.ROOT, template, values);
    }
}
