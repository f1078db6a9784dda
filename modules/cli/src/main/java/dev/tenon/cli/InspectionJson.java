package dev.tenon.cli;

import dev.tenon.core.Inspection;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Inspections as a JSON array. It is all printable ASCII, whatever the names hold, and every key is always there. */
final class InspectionJson {
    private InspectionJson() {}

    static String of(List<Inspection> inspections) {
        return array(inspections, InspectionJson::object) + "\n";
    }

    private static String object(Inspection input) {
        return block(
                "{",
                List.of(
                        "\"name\": " + string(input.name()),
                        "\"format\": " + string(input.format()),
                        "\"machine\": " + string(input.machine()),
                        "\"dependentLibraries\": " + array(input.dependentLibraries(), InspectionJson::string),
                        "\"linkerOptions\": " + array(input.linkerOptions(), InspectionJson::string),
                        "\"initializers\": " + array(input.initializers(), InspectionJson::string),
                        "\"symbols\": " + array(input.symbols(), InspectionJson::symbol),
                        "\"members\": " + array(input.members(), InspectionJson::object)),
                "}");
    }

    private static String symbol(Inspection.Name symbol) {
        return "{\"name\": " + string(symbol.name())
                + ", \"kind\": " + string(InspectionText.wordFor(symbol.kind()))
                + ", \"defined\": " + symbol.defined()
                + ", \"weak\": " + symbol.weak()
                + ", \"hidden\": " + symbol.hidden()
                + ", \"size\": " + Long.toUnsignedString(symbol.size()) + "}";
    }

    private static <T> String array(List<T> elements, Function<T, String> toJson) {
        return elements.isEmpty()
                ? "[]"
                : block("[", elements.stream().map(toJson).toList(), "]");
    }

    private static String block(String opening, List<String> parts, String closing) {
        return parts.stream()
                .map(part -> part.replace("\n", "\n  "))
                .collect(Collectors.joining(",\n  ", opening + "\n  ", "\n" + closing));
    }

    private static String string(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '"' || c == '\\') {
                json.append('\\').append(c);
            } else if (c < ' ' || c > '~') {
                json.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                json.append(c);
            }
        }
        return json.append('"').toString();
    }
}
