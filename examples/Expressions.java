import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * A small expression engine. It turns a query into LLVM IR, and scans off-heap columns at once with code that was
 * quick to compile. Tenon optimizes that while the scans go on. From the project's root, once
 * ./tenon has built the jars, with a JDK 25's java and with LLVM installed:
 *
 * <pre>
 * java --enable-native-access=ALL-UNNAMED -cp 'jlink-image/target/jars/*' examples/Expressions.java
 * </pre>
 */
public final class Expressions {
    /** An expression over a row of 64-bit integers. A comparison gives 0 or 1. */
    sealed interface Expression {}

    record Column(int index) implements Expression {}

    record Constant(long value) implements Expression {}

    /** The operator is one of LLVM's, such as add, mul or and. */
    record Arithmetic(String operator, Expression left, Expression right) implements Expression {}

    record Less(Expression left, Expression right) implements Expression {}

    /** SELECT sum(value) WHERE condition. */
    record Query(Expression value, Expression condition) {}

    /** Writes {@code i64 scan(ptr columns, i64 rows)}, for at least one row. */
    static final class CodeGenerator {
        private final StringBuilder body = new StringBuilder();
        private int values;

        static byte[] generate(Query query) {
            CodeGenerator row = new CodeGenerator();
            String keep = row.emit("icmp ne i64 %s, 0", row.evaluate(query.condition()));
            String term = row.emit("select i1 %s, i64 %s, i64 0", keep, row.evaluate(query.value()));
            return """
                    define i64 @scan(ptr %%columns, i64 %%rows) {
                    entry:
                      br label %%loop
                    loop:
                      %%row = phi i64 [0, %%entry], [%%next, %%loop]
                      %%sum = phi i64 [0, %%entry], [%%total, %%loop]
                    %s  %%total = add i64 %%sum, %s
                      %%next = add i64 %%row, 1
                      %%more = icmp ult i64 %%next, %%rows
                      br i1 %%more, label %%loop, label %%done
                    done:
                      ret i64 %%total
                    }
                    """.formatted(row.body, term).getBytes(UTF_8);
        }

        private String evaluate(Expression expression) {
            return switch (expression) {
                case Constant(long value) -> Long.toString(value);
                case Column(int index) -> {
                    String column = emit("load ptr, ptr %s", emit("getelementptr ptr, ptr %%columns, i64 %s", index));
                    yield emit("load i64, ptr %s", emit("getelementptr i64, ptr %s, i64 %%row", column));
                }
                case Arithmetic(String operator, Expression left, Expression right) ->
                    emit("%s i64 %s, %s", operator, evaluate(left), evaluate(right));
                case Less(Expression left, Expression right) ->
                    emit("zext i1 %s to i64", emit("icmp slt i64 %s, %s", evaluate(left), evaluate(right)));
            };
        }

        private String emit(String instruction, Object... operands) {
            String name = "%v" + values++;
            body.append("  ").append(name).append(" = ").append(instruction.formatted(operands)).append('\n');
            return name;
        }
    }

    interface Kernel {
        long scan(MemorySegment columns, long rows);
    }

    public static void main(String[] arguments) {
        long rows = 1_000_000;
        Expression price = new Column(0);
        Expression quantity = new Column(1);
        Query revenue = new Query(new Arithmetic("mul", price, quantity), new Less(quantity, new Constant(24)));

        try (Arena arena = Arena.ofConfined();
                Session session = Session.builder().optimization(3).cpu("native").open();
                Library library = session.newLibrary("query")) {
            library.add("scan.ll", CodeGenerator.generate(revenue), InputOption.TIERED);
            Kernel kernel = library.bind(Kernel.class);
            MemorySegment columns = table(arena, rows, List.of(1000, 50));
            for (int scan = 1; scan <= 200; scan++) {
                long start = System.nanoTime();
                long sum = kernel.scan(columns, rows);
                if (scan == 1 || scan == 200) {
                    System.out.printf("scan %d: revenue %d in %d us%n", scan, sum, (System.nanoTime() - start) / 1000);
                }
            }
        }
    }

    /** An array of pointers to columns, each of which counts up to its own limit again and again. */
    private static MemorySegment table(Arena arena, long rows, List<Integer> limits) {
        MemorySegment columns = arena.allocate(ADDRESS, limits.size());
        for (int index = 0; index < limits.size(); index++) {
            MemorySegment column = arena.allocate(JAVA_LONG, rows);
            for (long row = 0; row < rows; row++) {
                column.setAtIndex(JAVA_LONG, row, row % limits.get(index));
            }
            columns.setAtIndex(ADDRESS, index, column);
        }
        return columns;
    }
}
