package dev.tenon.tests.stress;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.spi.LinkListener;
import dev.tenon.core.spi.Platform;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import dev.tenon.tests.api.Watchdog;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Random;

/** Callbacks that now and then throw, and the rule for what the API may throw in turn. */
final class Faults implements Platform, Plugin, LinkListener {
    /** Only libraries whose names begin so are hit. */
    static final String UNLUCKY = "unlucky";

    private static final int ONE_IN = 40;
    private static final ThreadLocal<Random> DICE = new ThreadLocal<>();

    private static final class InjectedException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private static final class InjectedError extends OutOfMemoryError {
        private static final long serialVersionUID = 1;
    }

    /** Other threads get no faults. */
    static void armThisThread(long seed) {
        DICE.set(new Random(seed));
    }

    static void maybeThrow(Library library) {
        Random dice = DICE.get();
        if (dice != null && library.name().startsWith(UNLUCKY) && dice.nextInt(ONE_IN) == 0) {
            if (dice.nextBoolean()) {
                throw new InjectedError();
            }
            throw new InjectedException();
        }
    }

    /** Ends the run unless this is a failure to link, a refusal, or an injected fault; and hides no bug as its cause. */
    static void checkDocumented(Throwable thrown) {
        boolean documented = thrown instanceof LinkException || isRefusal(thrown) || isInjected(thrown);
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            documented &= !isBug(cause);
        }
        if (!documented) {
            Watchdog.abort(new AssertionError("an exception that is not documented", thrown));
        }
    }

    private static boolean isRefusal(Throwable thrown) {
        return thrown instanceof IllegalStateException
                && String.valueOf(thrown.getMessage()).matches("(?is).*(clos|leas|destructor|under way).*");
    }

    private static boolean isInjected(Throwable thrown) {
        return thrown instanceof InjectedException || thrown instanceof InjectedError;
    }

    private static boolean isBug(Throwable cause) {
        return (cause instanceof Error && !isInjected(cause))
                || cause instanceof NullPointerException
                || cause instanceof IndexOutOfBoundsException
                || cause instanceof ClassCastException
                || cause instanceof IllegalMonitorStateException
                || cause instanceof ConcurrentModificationException
                || cause instanceof NoSuchElementException;
    }

    @Override
    public String id() {
        return "faults";
    }

    @Override
    public void install(PluginContext context) {
        context.addListener(this);
    }

    @Override
    public String format() {
        return "ELF";
    }

    @Override
    public void setUp(Library library, StandardNames names) {
        maybeThrow(library);
    }

    @Override
    public void tearDown(Library library) {
        maybeThrow(library);
    }

    @Override
    public void unitAdded(PlatformUnit unit) {
        maybeThrow(unit.library());
    }

    @Override
    public void unitRemoved(PlatformUnit unit) {
        maybeThrow(unit.library());
    }

    @Override
    public void initialize(List<? extends PlatformUnit> units) {
        maybeThrow(units.getFirst().library());
    }

    @Override
    public void deinitialize(List<? extends PlatformUnit> units) {
        maybeThrow(units.getFirst().library());
    }

    @Override
    public void linked(Event event) {
        maybeThrow(event.library());
    }

    @Override
    public void initialized(Event event) {
        maybeThrow(event.library());
    }

    @Override
    public void failed(Event event, LinkException failure) {
        maybeThrow(event.library());
    }

    @Override
    public void unloaded(Event event) {
        maybeThrow(event.library());
    }
}
