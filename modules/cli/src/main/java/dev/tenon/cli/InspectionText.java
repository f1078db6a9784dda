package dev.tenon.cli;

import static dev.tenon.core.Problem.printable;

import dev.tenon.core.Inspection;
import dev.tenon.core.Symbol;
import java.util.List;
import java.util.Locale;

/** Inspections for a person to read. Each entry has a line of its own, and empty lists are left out. */
final class InspectionText {
    private final StringBuilder text = new StringBuilder();

    private InspectionText() {}

    static String of(List<Inspection> inspections) {
        InspectionText writer = new InspectionText();
        inspections.forEach(writer::describe);
        return writer.text.toString();
    }

    static String wordFor(Symbol.Kind kind) {
        return kind.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private void describe(Inspection input) {
        line(input.name() + ": " + input.format() + (input.machine().isEmpty() ? "" : ", " + input.machine()));
        list("dependent libraries", input.dependentLibraries());
        list("linker options", input.linkerOptions());
        list("initializers", input.initializers());
        list("symbols", input.symbols().stream().map(InspectionText::row).toList());
        input.members().forEach(this::describe);
    }

    private static String row(Inspection.Name symbol) {
        String binding = symbol.defined() ? "defined" : "undefined";
        String attributes = (symbol.weak() ? "weak " : "") + (symbol.hidden() ? "hidden" : "");
        String kind = symbol.kind() == Symbol.Kind.UNKNOWN ? "" : wordFor(symbol.kind());
        String size = symbol.size() == 0 ? "" : Long.toUnsignedString(symbol.size());
        return "%-9s %-11s %-12s %8s %s".formatted(binding, attributes, kind, size, symbol.name());
    }

    private void list(String heading, List<String> entries) {
        if (!entries.isEmpty()) {
            line("  " + heading + ":");
            entries.forEach(entry -> line("    " + entry));
        }
    }

    private void line(String words) {
        text.append(printable(words)).append('\n');
    }
}
