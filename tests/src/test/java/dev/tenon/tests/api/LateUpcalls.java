package dev.tenon.tests.api;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.core.link.Host;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A program that gives upcalls of every kind of result to a library that the system has loaded. Its arguments are the
 * library, then functions of it to call or a few words, and last how the JVM ends.
 */
public final class LateUpcalls {
    /** More than there are registers for, of either kind. */
    private static final int ARGUMENT_PAIRS = 10;

    /** A copy of Tenon holds the targets of upcalls only through their host. */
    private static final Host HOST = Hosts.open();

    private LateUpcalls() {}

    public static void main(String[] arguments) throws Throwable {
        if (arguments[1].equals("in-copy")
                && LateUpcalls.class.getClassLoader().equals(ClassLoader.getSystemClassLoader())) {
            Hosts.newCopy()
                    .loadClass(LateUpcalls.class.getName())
                    .getMethod("main", String[].class)
                    .invoke(null, (Object) arguments);
            return;
        }
        SymbolLookup library = SymbolLookup.libraryLookup(Path.of(arguments[0]).toAbsolutePath(), Arena.global());
        List<MemorySegment> upcalls = List.of(
                weighing(),
                returning(JAVA_LONG, 1),
                returning(JAVA_LONG, 2),
                returning(JAVA_LONG, 5),
                returning(JAVA_DOUBLE, 2),
                returning(JAVA_DOUBLE, 4));
        MemorySegment table = library.findOrThrow("java").reinterpret(upcalls.size() * ADDRESS.byteSize());
        for (int i = 0; i < upcalls.size(); i++) {
            table.setAtIndex(ADDRESS, i, upcalls.get(i));
        }
        for (String step : List.of(arguments).subList(1, arguments.length - 1)) {
            switch (step) {
                case "in-copy" -> {}
                case "close-in-hook" -> Runtime.getRuntime().addShutdownHook(new Thread(HOST::close));
                case "count-threads" -> System.out.println(countNativeThreads() + " attached");
                default ->
                    Linker.nativeLinker()
                            .downcallHandle(library.findOrThrow(step), FunctionDescriptor.ofVoid())
                            .invokeExact();
            }
        }
        Hosts.end(arguments[arguments.length - 1]);
    }

    private static long countNativeThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.isDaemon() && thread.getName().startsWith("Thread-"))
                .count();
    }

    /** Its result depends on every argument and on its place. */
    private static MemorySegment weighing() throws ReflectiveOperationException {
        List<MemoryLayout> parameters = new ArrayList<>();
        for (int i = 0; i < ARGUMENT_PAIRS; i++) {
            parameters.addAll(List.of(JAVA_INT, JAVA_DOUBLE));
        }
        FunctionDescriptor descriptor = FunctionDescriptor.of(JAVA_DOUBLE, parameters.toArray(MemoryLayout[]::new));
        MethodHandle weigh = MethodHandles.lookup()
                .findStatic(LateUpcalls.class, "weigh", MethodType.methodType(double.class, double[].class))
                .asCollector(double[].class, parameters.size());
        return HOST.upcall(weigh.asType(descriptor.toMethodType()), descriptor);
    }

    static double weigh(double[] values) {
        double sum = 0;
        for (int i = 0; i < values.length; i++) {
            sum += (i + 1) * values[i];
        }
        return sum;
    }

    /** Returns a struct of ones. It ignores its arguments, which are there to dirty the registers of the result. */
    private static MemorySegment returning(ValueLayout element, int count) {
        MemoryLayout struct = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(count, element));
        MemorySegment ones = Arena.global().allocate(struct);
        ones.elements(element)
                .forEach(one -> one.set(JAVA_LONG, 0, element.equals(JAVA_LONG) ? 1 : Double.doubleToLongBits(1)));
        FunctionDescriptor descriptor = FunctionDescriptor.of(struct, element, element, element, element);
        MethodHandle target = MethodHandles.dropArguments(
                MethodHandles.constant(MemorySegment.class, ones),
                0,
                descriptor.toMethodType().parameterList());
        return HOST.upcall(target, descriptor);
    }
}
