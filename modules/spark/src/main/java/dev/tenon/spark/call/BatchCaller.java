package dev.tenon.spark.call;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tenon.core.NativeException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Calls a batch function. Its user fills the arguments, calls, and reads the result before the next call. */
public final class BatchCaller extends Caller {
    private final ArrowColumn[] own;
    private final ArrowColumn[] arguments;
    private final ArrowColumn result;
    private int rows;

    public BatchCaller(Shipment shipment) {
        super(shipment);
        own = function.signature().parameters().stream().map(ArrowColumn::new).toArray(ArrowColumn[]::new);
        arguments = own.clone();
        result = new ArrowColumn(function.signature().result());
    }

    /** The column to fill for an argument. */
    public ArrowColumn argument(int index) {
        arguments[index] = own[index];
        return own[index];
    }

    /** Takes a whole column for an argument, unless its text or its nulls need the care that filling gives. Says whether it has. */
    public boolean take(int index, ArrowColumn column) {
        boolean fits = column.valueType == own[index].valueType && !column.valueType.isBytes() && !column.hasNull();
        arguments[index] = fits ? column : own[index];
        return fits;
    }

    public ArrowColumn result() {
        return result;
    }

    /** The function does not see an empty batch. */
    public void call(int rows) {
        this.rows = rows;
        if (rows == 0) {
            result.reset(0);
            return;
        }
        for (int i = 0; i < arguments.length; i++) {
            String fault = arguments[i].fault();
            if (fault != null) {
                throw function.error("argument " + (i + 1) + " " + fault);
            }
        }
        call();
    }

    @Override
    public @Nullable Object callBoxed(@Nullable Object[] values) {
        for (int i = 0; i < values.length; i++) {
            argument(i).reset(1);
            argument(i).setBoxed(0, values[i]);
        }
        call(1);
        return result.getBoxed(0);
    }

    @Override
    long attempt(Hold hold) throws Throwable {
        BatchEntry entry = hold.link.batch();
        MemorySegment frame = BatchFrame.write(hold.arguments, entry.function, rows, arguments, result.valueType);
        int outcome;
        try {
            BatchFrame.setOut(frame, hold.results.atLeast((rows + 1L) * (Long.BYTES + 1)));
            outcome = entry.call(frame);
            if (outcome == BatchFrame.NEEDS_ROOM) {
                outcome = collectWithMoreRoom(entry, frame, hold.results);
            }
        } catch (NativeException thrown) {
            entry.finish(frame);
            lendIfKept(hold, frame);
            throw thrown;
        }
        MemorySegment out = hold.results.memory().asSlice(0, BatchFrame.size(frame));
        lendIfKept(hold, frame);
        if (outcome == BatchFrame.FAILED) {
            throw function.error(new String(out.toArray(JAVA_BYTE), StandardCharsets.UTF_8));
        } else if (!result.read(out, rows, outcome == BatchFrame.SOME_NULLS)) {
            throw function.error("its result has offsets that are negative or go backwards");
        }
        return rows;
    }

    private int collectWithMoreRoom(BatchEntry entry, MemorySegment frame, Buffer results) throws Throwable {
        long size = BatchFrame.size(frame);
        if (size > ScalarCaller.LONGEST) {
            entry.finish(frame);
            throw function.error("its result has " + size + " bytes, which is more than Spark can hold in a batch");
        }
        BatchFrame.setOut(frame, results.atLeast(size));
        return entry.collect(frame);
    }

    private static void lendIfKept(Hold hold, MemorySegment frame) {
        if (BatchFrame.isLent(frame)) {
            hold.lendArguments();
        }
    }
}
