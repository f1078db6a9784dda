import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;

/**
 * Links SQLite's static library (Debian's libsqlite3-dev) and an object into this JVM, runs a query that calls back
 * into Java, and unloads the object. From the project's root, once ./tenon has built the jars, with a JDK 25's java:
 *
 * <pre>
 * cc -O2 -c examples/query.c -o /tmp/query.o
 * java --enable-native-access=ALL-UNNAMED -cp 'jlink-image/target/jars/*' examples/Sqlite.java /tmp/query.o
 * </pre>
 *
 * The image has Tenon's modules and no compiler:
 *
 * <pre>
 * javac -cp 'jlink-image/target/jars/*' -d /tmp examples/Sqlite.java
 * jlink-image/target/tenon/bin/java --enable-native-access=ALL-UNNAMED -cp /tmp Sqlite /tmp/query.o
 * </pre>
 */
public final class Sqlite {
    private static final String SQL = """
            WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5)
            SELECT n, n * n AS square FROM numbers""";
    private static final FunctionDescriptor ON_ROW = FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT, ADDRESS, ADDRESS);
    private static final FunctionDescriptor RUN = FunctionDescriptor.of(JAVA_INT, ADDRESS);

    public static void main(String[] arguments) throws Throwable {
        if (arguments.length != 1) {
            System.err.println("usage: Sqlite QUERY.o");
            System.exit(2);
        }
        byte[] object = Files.readAllBytes(Path.of(arguments[0]));
        MethodHandle onRow = MethodHandles.lookup().findStatic(Sqlite.class, "onRow", ON_ROW.toMethodType());

        try (Session session = Session.open();
                Arena arena = Arena.ofConfined()) {
            Library db = session.newLibrary("db");
            db.addLibrary(":libsqlite3.a"); // reads the index; nothing is linked yet
            db.define("on_row", session.upcall(onRow, ON_ROW, Throwable::printStackTrace));

            Library query = session.newLibrary("query");
            query.linkAgainst(db); // its references search itself, then db, then the C runtime
            Unit kernel = query.add("query.o", object);

            MethodHandle run = Linker.nativeLinker().downcallHandle(query.findOrThrow("run"), RUN); // links
            MemorySegment sql = arena.allocateFrom(SQL);
            System.out.println("status " + (int) run.invokeExact(sql));

            kernel.close();
            try {
                System.out.println("status " + (int) run.invokeExact(sql));
            } catch (IllegalStateException e) {
                System.out.println("run is unloaded");
            }
        }
    }

    private static int onRow(MemorySegment unused, int columns, MemorySegment values, MemorySegment names) {
        StringJoiner row = new StringJoiner(", ");
        for (int column = 0; column < columns; column++) {
            row.add(text(names, column) + " = " + text(values, column));
        }
        System.out.println(row);
        return 0;
    }

    private static String text(MemorySegment strings, int index) {
        MemorySegment string = strings.reinterpret(Long.MAX_VALUE).getAtIndex(ADDRESS, index);
        return string.address() == 0 ? "NULL" : string.reinterpret(Long.MAX_VALUE).getString(0);
    }
}
