package dev.tenon.spark.call;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions of batch.c, linked beside a batch function. Each takes a {@link BatchFrame}. */
final class BatchEntry {
    final long function;
    private final MethodHandle call;
    private final MethodHandle collect;
    private final MethodHandle finish;

    BatchEntry(Session session, MemorySegment function) {
        this.function = function.address();
        Library helper = session.newLibrary("tenon-spark");
        helper.addResource(BatchEntry.class, "batch.o");
        call = handle(helper, "tenon_spark_call");
        collect = handle(helper, "tenon_spark_collect");
        finish = handle(helper, "tenon_spark_finish");
    }

    private static MethodHandle handle(Library helper, String name) {
        return helper.guardedDowncall(helper.findOrThrow(name), FunctionDescriptor.of(JAVA_INT, JAVA_LONG));
    }

    int call(MemorySegment frame) throws Throwable {
        return (int) call.invokeExact(frame.address());
    }

    int collect(MemorySegment frame) throws Throwable {
        return (int) collect.invokeExact(frame.address());
    }

    void finish(MemorySegment frame) throws Throwable {
        finish.invoke(frame.address());
    }
}
