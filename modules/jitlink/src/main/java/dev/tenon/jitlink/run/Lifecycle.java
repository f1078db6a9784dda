package dev.tenon.jitlink.run;

import dev.tenon.core.Library;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.NativeHost;
import dev.tenon.host.NativeMemory;
import dev.tenon.jitlink.link.LibraryImage;
import dev.tenon.jitlink.link.LinkContext;
import dev.tenon.jitlink.link.ObjectImage;
import dev.tenon.jitlink.link.StartStep;
import dev.tenon.jitlink.link.UnitRecord;
import dev.tenon.jitlink.runtime.MainArguments;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs constructors and destructors in the order of a native program. */
public final class Lifecycle {
    /** The argument that tells a unit's own exit functions, which take none, from the handlers that it registers. */
    private static final long EXIT_FUNCTION = 1;

    private final LinkContext context;
    private final NativeHost host;
    private final MainArguments arguments;
    private final GuardedCalls guards;

    public Lifecycle(LinkContext context, GuardedCalls guards) {
        this.context = context;
        this.host = context.host();
        this.arguments = context.arguments();
        this.guards = guards;
    }

    /** The units were linked together. Some that were linked with them may have closed since. */
    public void start(List<? extends PlatformUnit> units) {
        List<StartStep> steps = List.of();
        for (PlatformUnit unit : units) {
            if (((BatchUnit) unit).image() instanceof ObjectImage image) {
                steps = image.part().takeSteps();
                break;
            }
        }
        if (steps.isEmpty()) {
            return;
        }
        Map<ObjectImage, BatchUnit> open = new HashMap<>();
        for (PlatformUnit unit : units) {
            if (((BatchUnit) unit).image() instanceof ObjectImage image) {
                open.put(image, (BatchUnit) unit);
            }
        }
        int next = 0;
        try {
            for (; next < steps.size(); next++) {
                BatchUnit unit = open.get(steps.get(next).image());
                if (unit != null) {
                    take(steps.get(next), unit, units.getFirst().library());
                }
            }
        } finally {
            for (StartStep untaken : steps.subList(next, steps.size())) {
                if (open.containsKey(untaken.image())) {
                    cancelExitFunctions(untaken.image());
                }
            }
        }
    }

    /** A unit whose constructors did not finish has nothing for its exit functions to undo. */
    private void cancelExitFunctions(ObjectImage image) {
        UnitRecord record = image.record();
        for (UnitRecord.Handler handler : record == null ? List.<UnitRecord.Handler>of() : record.handlers()) {
            if (handler.argument() == EXIT_FUNCTION) {
                handler.replaceFunction(context.runtime().harmlessFunction());
            }
        }
    }

    private void take(StartStep step, BatchUnit unit, Library library) {
        long address = step.address();
        switch (step.action()) {
            case COPY, RESOLVE, PREINIT -> step.takeEarly(context);
            case RUN -> Objects.requireNonNull(step.task()).run();
            case CALL -> construct(address, step, unit, library);
            case AT_EXIT -> atExit(address, step.image());
            case CALL_EACH, AT_EXIT_EACH -> {
                for (long at = address; at < address + step.size(); at += Long.BYTES) {
                    if (step.action() == StartStep.Action.CALL_EACH) {
                        construct(NativeMemory.getLong(at), step, unit, library);
                    } else {
                        atExit(NativeMemory.getLong(at), step.image());
                    }
                }
            }
        }
    }

    private void construct(long function, StartStep step, BatchUnit unit, Library library) {
        if (step.image().mayThrow()) {
            guards.callInitializer(library, unit.origin(), function);
        } else if (context.ownsProcess() && !context.runtime().owns(library)) {
            long construct = context.runtime().helper("__tenon_program_construct");
            host.call(construct, function, arguments.count(), arguments.vector(), 0);
        } else {
            host.call(function, arguments.count(), arguments.vector(), arguments.environment(), 0);
        }
    }

    private void atExit(long function, ObjectImage image) {
        if (context.ownsProcess()) {
            context.runtime().atProgramExit(function);
        } else {
            long register = context.runtime().helper("__tenon_cxa_atexit");
            host.call(register, function, EXIT_FUNCTION, 0, image.needRecord().address());
        }
    }

    /** Runs the units' exit handlers, but for those of variables that other units go on using. */
    public void stop(List<? extends PlatformUnit> units) {
        List<UnitRecord> records = new ArrayList<>(0);
        for (PlatformUnit closing : units) {
            BatchUnit unit = (BatchUnit) closing;
            UnitRecord record = recordOf(unit);
            if (record != null && unit.image() instanceof ObjectImage image) {
                for (UnitRecord.Handler handler : record.handlers()) {
                    BatchUnit heir = heirOf(handler, unit, image, units);
                    UnitRecord theirs =
                            heir != null && heir.image() instanceof ObjectImage kept ? kept.needRecord() : record;
                    host.call(record.handOverFunction(), handler.address(), theirs.address(), heir == null ? 0 : 1, 0);
                }
                records.add(record);
            }
        }
        runHandlers(records, false);
    }

    private static @Nullable UnitRecord recordOf(BatchUnit unit) {
        return unit.image() instanceof ObjectImage image ? image.record() : null;
    }

    /** The unit that the handler's object stays in, if it stays and so does code that will destroy it. */
    private static @Nullable BatchUnit heirOf(
            UnitRecord.Handler handler, BatchUnit unit, ObjectImage image, List<? extends PlatformUnit> closing) {
        long object = image.sharedVariables().objectOf(handler);
        BatchUnit owner = image.owns(object) ? unit : image.sharedVariables().lenderOf(object);
        if (owner == null || !(owner.image() instanceof ObjectImage kept) || !owner.sharesAddress(object)) {
            return null;
        }
        long theirs = handler.argument() == 0 ? kept.sharedVariables().destructorOf(object) : 0;
        if (theirs != 0) {
            handler.replaceFunction(theirs);
        }
        return theirs != 0 || owner.equals(unit) || !isInClosingCode(handler.function(), owner, closing) ? owner : null;
    }

    private static boolean isInClosingCode(long function, BatchUnit heir, List<? extends PlatformUnit> closing) {
        for (PlatformUnit unit : closing) {
            if (!unit.equals(heir) && ((BatchUnit) unit).image() instanceof ObjectImage image && image.owns(function)) {
                return true;
            }
        }
        return false;
    }

    /** Takes back whatever still points into these units, whose memory is about to go. */
    public void finish(List<? extends BatchUnit> units) {
        for (BatchUnit unit : units) {
            if (unit.image() instanceof ObjectImage image) {
                image.expectRelease();
            }
        }
        List<UnitRecord> records = recordsOf(units);
        runHandlers(records, true);
        for (BatchUnit unit : units.reversed()) {
            if (unit.image() instanceof LibraryImage library) {
                library.unload();
            }
        }
        runHandlers(records, true); // A shared library's destructor may have called the program.
        for (UnitRecord record : records) {
            if (record.isKnownToLibc()) {
                host.call(context.runtime().function("__cxa_finalize"), record.address(), 0, 0, 0);
            }
        }
    }

    /** Runs what {@link #stop} leaves for later, without taking anything away. */
    public void exit(List<? extends BatchUnit> units) {
        runHandlers(recordsOf(units), true);
        for (BatchUnit unit : units) {
            if (unit.image() instanceof LibraryImage library) {
                library.runDestructors(context);
            }
        }
    }

    private static List<UnitRecord> recordsOf(List<? extends BatchUnit> units) {
        List<UnitRecord> records = new ArrayList<>(0);
        for (BatchUnit unit : units) {
            UnitRecord record = recordOf(unit);
            if (record != null) {
                records.add(record);
            }
        }
        return records;
    }

    private void runHandlers(List<UnitRecord> records, boolean postponedToo) {
        for (UnitRecord any : records) {
            if (any.hasHandlers()) {
                try (Arena arena = Arena.ofConfined()) {
                    long array = arena.allocate((long) records.size() * Long.BYTES, Long.BYTES)
                            .address();
                    for (int i = 0; i < records.size(); i++) {
                        NativeMemory.putLong(
                                array + (long) i * Long.BYTES, records.get(i).address());
                    }
                    host.call(any.finalizeFunction(), array, records.size(), postponedToo ? 1 : 0, 0);
                }
                return;
            }
        }
    }
}
