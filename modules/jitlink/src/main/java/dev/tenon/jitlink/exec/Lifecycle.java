package dev.tenon.jitlink.exec;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.Executor;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.ThreadWatch;
import dev.tenon.host.UnitRecord;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.jitlink.layout.LinkedPart;
import dev.tenon.jitlink.layout.ObjectImage;
import dev.tenon.jitlink.layout.StartStep;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Runs constructors and destructors in the order of a native program. */
public final class Lifecycle {
    /** The argument that tells a unit's own exit functions, which take none, from the handlers that it registers. */
    private static final long EXIT_FUNCTION = 1;

    /** How a Windows program ends if one of its C initializers fails. */
    private static final int STATUS_OF_FAILED_START = 255;

    // The functions of a struct registry in handler_list.h.
    private static final int FINALIZE = 0;
    private static final int HAND_OVER = 8;

    private final Execution execution;
    private final Executor executor;
    private final HostRuntime runtime;
    private volatile @Nullable ThreadDuties duties;

    Lifecycle(Execution execution) {
        this.execution = execution;
        executor = execution.executor();
        runtime = execution.runtime();
    }

    /**
     * Takes the start steps of units that were linked together. Some that were linked with them may have closed since.
     * After a {@link VirtualMachineError}, a second call goes on at the function that was not called.
     */
    public void start(List<? extends PlatformUnit> units) {
        ThreadDuties threads = duties();
        if (threads != null) {
            threads.watch(units);
        }
        LinkedPart part = partOf(units);
        if (part == null || part.steps.isEmpty()) {
            return;
        }
        Map<ObjectImage, BatchUnit> open = new HashMap<>();
        for (PlatformUnit unit : units) {
            if (((BatchUnit) unit).image() instanceof ObjectImage image) {
                open.put(image, (BatchUnit) unit);
            }
        }
        for (ObjectImage image : open.keySet()) {
            image.startIncomplete = false;
        }
        try {
            for (; part.nextStep < part.steps.size(); part.nextStep++, part.nextElement = 0) {
                StartStep step = part.steps.get(part.nextStep);
                BatchUnit unit = open.get(step.image());
                if (unit != null) {
                    take(step, unit, part);
                }
            }
            part.steps.clear();
        } catch (VirtualMachineError mayBeRetried) {
            markIncomplete(part);
            throw mayBeRetried;
        } catch (RuntimeException | Error e) {
            markIncomplete(part);
            part.steps.clear();
            for (ObjectImage image : open.keySet()) {
                cancelExitFunctionsIfIncomplete(image);
            }
            throw e;
        }
    }

    private static @Nullable LinkedPart partOf(List<? extends PlatformUnit> units) {
        for (PlatformUnit unit : units) {
            if (((BatchUnit) unit).image() instanceof ObjectImage image) {
                return image.part();
            }
        }
        return null;
    }

    /** Allocates nothing, since the heap may be full. */
    private static void markIncomplete(LinkedPart part) {
        for (int i = part.nextStep; i < part.steps.size(); i++) {
            part.steps.get(i).image().startIncomplete = true;
        }
    }

    /** A unit whose constructors did not finish has nothing for its exit functions to undo. */
    private void cancelExitFunctionsIfIncomplete(ObjectImage image) {
        UnitRecord record = image.record();
        if (image.startIncomplete && record != null) {
            for (ExitHandler handler : ExitHandler.allOf(record, executor)) {
                if (handler.argument() == EXIT_FUNCTION) {
                    handler.replaceFunction(runtime.harmlessFunction(), executor);
                }
            }
        }
        image.startIncomplete = false;
    }

    /** Takes, once and for all, a part's steps that come before the constructors of shared libraries. */
    public void takeEarlySteps(LinkedPart part) {
        List<StartStep> all = List.copyOf(part.steps);
        part.steps.clear();
        for (StartStep step : all) {
            if (step.isEarly()) {
                takeEarly(step, part);
                part.nextElement = 0;
            } else {
                part.steps.add(step);
            }
        }
    }

    private void takeEarly(StartStep step, LinkedPart part) {
        if (step.action() == StartStep.Action.COPY) {
            executor.write(step.detail(), executor.read(step.address(), (int) step.size()));
        } else if (step.action() == StartStep.Action.RESOLVE) {
            executor.putLong(step.detail(), executor.callResolver(step.address()));
        } else {
            for (; part.nextElement < step.size(); part.nextElement += Long.BYTES) {
                callWithArguments(executor.getLong(step.address() + part.nextElement));
            }
        }
    }

    private void take(StartStep step, BatchUnit unit, LinkedPart part) {
        switch (step.action()) {
            case COPY, RESOLVE, PREINIT -> takeEarly(step, part);
            case RUN -> Objects.requireNonNull(step.task()).run();
            case CHECK -> check((int) executor.getLong(step.address()), Objects.requireNonNull(step.place()));
            case AT_EXIT -> atExit(step.address(), step.image());
            case AT_EXIT_EACH -> {
                for (; part.nextElement < step.size(); part.nextElement += Long.BYTES) {
                    atExit(executor.getLong(step.address() + part.nextElement), step.image());
                }
            }
            case CALL, CALL_EACH -> {
                if (part.constructorThrew) {
                    throw unit.origin().error(Problem.Kind.UNIT_FAILED, "a constructor threw an exception");
                }
                boolean array = step.action() == StartStep.Action.CALL_EACH;
                while (part.nextElement < (array ? step.size() : Long.BYTES)) {
                    construct(
                            array ? executor.getLong(step.address() + part.nextElement) : step.address(),
                            step.image(),
                            unit);
                }
            }
        }
    }

    /** Calls a constructor, and moves past it before anything else can fail. */
    private void construct(long function, ObjectImage image, BatchUnit unit) {
        Library library = ((PlatformUnit) unit).library();
        if (image.mayThrow()) {
            execution.guards().callInitializer(unit.origin(), function, image.part());
            return;
        } else if (execution.policy().actsAsExecutable() && !runtime.owns(library)) {
            runtime.programStart().construct(function);
        } else {
            callWithArguments(function);
        }
        image.part().nextElement += Long.BYTES;
    }

    private void callWithArguments(long function) {
        if (execution.policy().actsAsExecutable()) {
            executor.call(function, runtime.argumentCount(), runtime.argumentVector(), runtime.environment(), 0);
        } else {
            executor.callAsGuest(function, runtime.argumentCount(), runtime.argumentVector(), runtime.environment(), 0);
        }
    }

    private void check(int status, Problem.Place place) {
        if (status != 0 && execution.policy().survivesFailedStart()) {
            String message = "an initializer failed with " + status;
            throw new LinkException(
                    List.of(new Problem(Problem.Kind.UNIT_FAILED, place, "", message, List.of())), null);
        } else if (status != 0) {
            executor.call(runtime.function("exit"), STATUS_OF_FAILED_START, 0, 0, 0);
        }
    }

    private void atExit(long function, ObjectImage image) {
        if (execution.policy().unloadsUnits()) {
            long register = runtime.helper("__tenon_cxa_atexit");
            executor.call(
                    register, function, EXIT_FUNCTION, 0, image.needRecord().address());
        } else {
            runtime.atProgramExit(function);
        }
    }

    /** Runs the units' exit handlers, but for those of variables that other units, or other threads, go on using. */
    public void stop(List<? extends PlatformUnit> units) {
        List<UnitRecord> records = new ArrayList<>(0);
        NavigableMap<Long, ObjectImage> closingCode = null;
        ThreadDuties threads = duties();
        if (threads != null) {
            threads.close(units);
        }
        for (PlatformUnit closing : units) {
            BatchUnit unit = (BatchUnit) closing;
            UnitRecord record = prepareHandlers(unit);
            if (record != null && unit.image() instanceof ObjectImage image) {
                if (record.awaitsThreadDestructors()
                        && unit.isDying()
                        && !ThreadDuties.borrowsThreadLocals(unit, image)) {
                    record.retire();
                }
                closingCode = closingCode == null ? byCodeAddress(units) : closingCode;
                boolean waits = threads != null && record.hasHandlers() && threads.mustOutliveThreadLocals(unit);
                for (ExitHandler handler : ExitHandler.allOf(record, executor)) {
                    ObjectImage survivor = survivingOwner(handler, unit, image, closingCode);
                    long turn = survivor != null
                            ? ExitHandler.WITH_MEMORY
                            : waits && handler.argument() != EXIT_FUNCTION
                                    ? ExitHandler.AFTER_THREADS
                                    : ExitHandler.AT_CLOSE;
                    long owner = (survivor == null ? record : survivor.needRecord()).address();
                    executor.call(executor.getLong(record.registry() + HAND_OVER), handler.address(), owner, turn, 0);
                }
                records.add(record);
            }
        }
        runHandlers(records, false);
    }

    /** Null until some code in the process has had to do with threads. */
    private @Nullable ThreadDuties duties() {
        ThreadWatch threads = duties == null ? executor.threads() : null;
        if (threads != null) {
            synchronized (this) {
                duties = duties == null ? new ThreadDuties(execution, threads) : duties;
            }
        }
        return duties;
    }

    /** Readies a unit's handlers to be run, and returns its record if it has one. */
    private @Nullable UnitRecord prepareHandlers(BatchUnit unit) {
        if (!(unit.image() instanceof ObjectImage image)) {
            return null;
        }
        cancelExitFunctionsIfIncomplete(image);
        return image.record();
    }

    private static NavigableMap<Long, ObjectImage> byCodeAddress(List<? extends PlatformUnit> units) {
        NavigableMap<Long, ObjectImage> images = new TreeMap<>();
        for (PlatformUnit unit : units) {
            if (((BatchUnit) unit).image() instanceof ObjectImage image) {
                images.put(image.identity(), image);
            }
        }
        return images;
    }

    /** The image that the handler's object stays in, if it stays and so does code that will destroy it. */
    private @Nullable ObjectImage survivingOwner(
            ExitHandler handler, BatchUnit unit, ObjectImage image, NavigableMap<Long, ObjectImage> closingCode) {
        long object = image.sharedVariables().objectOf(handler.function(), handler.argument());
        BatchUnit owner = image.owns(object) ? unit : image.sharedVariables().lenderOf(object);
        if (owner == null || !(owner.image() instanceof ObjectImage kept) || !owner.sharesAddress(object)) {
            return null;
        }
        long ownersDestructor = handler.argument() == 0 ? kept.sharedVariables().destructorOf(object) : 0;
        if (ownersDestructor != 0) {
            handler.replaceFunction(ownersDestructor, executor);
            return kept;
        }
        Map.Entry<Long, ObjectImage> holder = closingCode.floorEntry(handler.function());
        boolean destructorGoes = holder != null
                && !holder.getValue().equals(kept)
                && holder.getValue().owns(handler.function());
        return owner.equals(unit) || !destructorGoes ? kept : null;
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
        for (int i = 0; !records.isEmpty() && i < units.size(); i++) {
            if (units.get(i).image() instanceof ObjectImage image && image.isAwaited()) {
                image.retire(); // A destructor has been the first to use a thread-local.
            }
        }
        for (UnitRecord record : records) {
            if (record.isKnownToLibc()) {
                executor.call(runtime.function("__cxa_finalize"), record.address(), 0, 0, 0);
            }
        }
    }

    /** Runs what {@link #stop} leaves for later, without taking anything away. */
    public void exit(List<? extends BatchUnit> units) {
        runHandlers(recordsOf(units), true);
        for (BatchUnit unit : units) {
            if (unit.image() instanceof LibraryImage library) {
                library.runDestructors();
            }
        }
    }

    private List<UnitRecord> recordsOf(List<? extends BatchUnit> units) {
        List<UnitRecord> records = new ArrayList<>(0);
        for (BatchUnit unit : units) {
            UnitRecord record = prepareHandlers(unit);
            if (record != null) {
                records.add(record);
            }
        }
        return records;
    }

    private void runHandlers(List<UnitRecord> records, boolean postponedToo) {
        for (UnitRecord any : records) {
            if (any.hasHandlers()) {
                try (Arena arena = executor.confinedArena()) {
                    long array = arena.allocate((long) records.size() * Long.BYTES, Long.BYTES)
                            .address();
                    for (int i = 0; i < records.size(); i++) {
                        executor.putLong(
                                array + (long) i * Long.BYTES, records.get(i).address());
                    }
                    executor.callAsGuest(
                            executor.getLong(any.registry() + FINALIZE),
                            array,
                            records.size(),
                            postponedToo ? 1 : 0,
                            0);
                }
                return;
            }
        }
    }
}
