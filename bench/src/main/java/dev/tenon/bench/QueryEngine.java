package dev.tenon.bench;

import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The ways to run the query of scan.ll once, from its text to its result and to having let go of its code. */
final class QueryEngine implements AutoCloseable {
    static final int ROWS = 1000;

    private final String ir = Files.readString(Path.of("scan.ll.in"));
    private final String c = Files.readString(Path.of("scan.c.in"));
    private final long[] prices = new long[ROWS];
    private final long[] quantities = new long[ROWS];

    private @Nullable Session session;
    private long limit = 24;

    QueryEngine() throws IOException {
        for (int row = 0; row < ROWS; row++) {
            prices[row] = row;
            quantities[row] = row * 7L % 500;
        }
    }

    /** Returns the time of one new query. The first one for Tenon opens the session. */
    long time(String way) throws Throwable {
        limit++;
        long start = System.nanoTime();
        long sum = switch (way) {
            case "tiered", "in-process" -> withTenon(way.equals("in-process"));
            case "cc" -> withCompiler();
            case "bytecode" -> withBytecode();
            default -> throw new IllegalArgumentException(way);
        };
        long nanos = System.nanoTime() - start;
        check(sum);
        return nanos;
    }

    void check(long sum) {
        long expected = 0;
        for (int row = 0; row < ROWS; row++) {
            expected += quantities[row] < limit ? prices[row] * quantities[row] : 0;
        }
        if (sum != expected) {
            throw new AssertionError("the query gave " + sum + ", not " + expected);
        }
    }

    private long withTenon(boolean inProcess) throws Throwable {
        session =
                session == null ? Session.builder().compileInProcess(inProcess).open() : session;
        try (Library library = session.newLibrary("query");
                Arena arena = Arena.ofConfined()) {
            return run(link(library, InputOption.TIERED), arena);
        }
    }

    MethodHandle link(Library library, InputOption... options) {
        library.add("scan.ll", ir.replace("$LIMIT", Long.toString(limit)).getBytes(UTF_8), options);
        return library.downcall(library.findOrThrow("scan"), descriptor());
    }

    private static FunctionDescriptor descriptor() {
        return FunctionDescriptor.of(JAVA_LONG, ADDRESS, ADDRESS, JAVA_LONG);
    }

    MemorySegment prices(Arena arena) {
        return arena.allocateFrom(JAVA_LONG, prices);
    }

    MemorySegment quantities(Arena arena) {
        return arena.allocateFrom(JAVA_LONG, quantities);
    }

    private long run(MethodHandle scan, Arena arena) throws Throwable {
        return (long) scan.invokeExact(prices(arena), quantities(arena), (long) ROWS);
    }

    private long withCompiler() throws Throwable {
        Path source = Files.writeString(Path.of("new-query.c"), c.replace("$LIMIT", Long.toString(limit)));
        Path library = Path.of("new-query.so").toAbsolutePath();
        Figures.outputOf("cc", "-O2", "-fPIC", "-shared", source.toString(), "-o", library.toString());
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment scan = SymbolLookup.libraryLookup(library, arena).findOrThrow("scan");
            return run(Linker.nativeLinker().downcallHandle(scan, descriptor()), arena);
        }
    }

    private long withBytecode() throws Throwable {
        MethodTypeDesc type = MethodTypeDesc.of(CD_long, CD_long.arrayType(), CD_long.arrayType());
        byte[] bytes = ClassFile.of()
                .build(
                        ClassDesc.of(QueryEngine.class.getPackageName(), "Scan"),
                        scan -> scan.withMethodBody("scan", type, ClassFile.ACC_STATIC, this::writeLoop));
        MethodHandles.Lookup made = MethodHandles.lookup().defineHiddenClass(bytes, true);
        MethodHandle scan = made.findStatic(
                made.lookupClass(), "scan", MethodType.methodType(long.class, long[].class, long[].class));
        return (long) scan.invokeExact(prices, quantities);
    }

    private void writeLoop(CodeBuilder code) {
        int sum = 2;
        int row = 4;
        code.lconst_0().lstore(sum).iconst_0().istore(row);
        Label loop = code.newBoundLabel();
        Label next = code.newLabel();
        code.aload(1).iload(row).laload().loadConstant(limit).lcmp().ifge(next);
        code.aload(0).iload(row).laload().aload(1).iload(row).laload().lmul();
        code.lload(sum).ladd().lstore(sum);
        code.labelBinding(next).iinc(row, 1).iload(row).aload(0).arraylength().if_icmplt(loop);
        code.lload(sum).lreturn();
    }

    @Override
    public void close() {
        if (session != null) {
            session.close();
        }
    }
}
