package dev.tenon.spark.code;

import dev.tenon.core.Problem;
import dev.tenon.spark.NativeFunctionException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;

/** The types of a function's arguments and result. */
public record Signature(List<ValueType> parameters, ValueType result) implements Serializable {
    /** A method handle has 255 slots, and a string takes four. */
    private static final int MOST_PARAMETERS = 50;

    private static final Pattern FORM = Pattern.compile("\\s*\\((.*)\\)\\s*->(.*)", Pattern.DOTALL);

    public Signature {
        parameters = List.copyOf(parameters);
    }

    /** Reads text such as {@code (bigint, string) -> double}. */
    public static Signature parse(String function, String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            String problem =
                    "the signature '" + Problem.printable(text) + "' is not of the form '(type, type) -> type'";
            throw new NativeFunctionException(function, problem, null);
        }
        List<String> names = split(parts.group(1));
        if (names.size() > MOST_PARAMETERS) {
            String problem = "it has " + names.size() + " parameters, and the limit is " + MOST_PARAMETERS;
            throw new NativeFunctionException(function, problem, null);
        }
        List<ValueType> parameters = new ArrayList<>();
        for (String name : names) {
            parameters.add(typeOf(function, "parameter " + (parameters.size() + 1), name));
        }
        return new Signature(parameters, typeOf(function, "the result", parts.group(2)));
    }

    /** Leaves a type such as {@code decimal(10, 2)} whole, so that it is refused by its name. */
    private static List<String> split(String list) {
        List<String> names = new ArrayList<>();
        int depth = 0;
        int start = 0;
        for (int i = 0; i < list.length(); i++) {
            char c = list.charAt(i);
            if (c == '(' || c == '<') {
                depth++;
            } else if (c == ')' || c == '>') {
                depth--;
            } else if (c == ',' && depth == 0) {
                names.add(list.substring(start, i));
                start = i + 1;
            }
        }
        if (!list.isBlank()) {
            names.add(list.substring(start));
        }
        return names;
    }

    private static ValueType typeOf(String function, String place, String name) {
        String subject = place + " has the type '" + Problem.printable(name.strip()) + "', which ";
        DataType parsed;
        try {
            parsed = DataType.fromDDL(name);
        } catch (Exception e) { // Scala does not declare its ParseException.
            throw new NativeFunctionException(function, subject + "Spark does not know", e);
        }

        String all = Stream.of(ValueType.values()).map(ValueType::sql).collect(Collectors.joining(", "));
        return ValueType.of(parsed)
                .orElseThrow(() ->
                        new NativeFunctionException(function, subject + "cannot be passed. These can: " + all, null));
    }

    @Override
    public String toString() {
        return parameters.stream().map(ValueType::sql).collect(Collectors.joining(", ", "(", ") -> " + result.sql()));
    }
}
