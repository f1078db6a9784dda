package dev.tenon.core.kernel;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.SymbolState;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.spi.Responsibility;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One attempt to have a unit produced, with no lock held. The result, or the failure, stays on the unit. */
public final class Production implements Responsibility {
    private final LinkUnit unit;
    private final Promised promised;
    private final LinkSession session;
    private @Nullable Supplier<Definitions> outcome;
    private boolean over;

    Production(LinkUnit unit, Promised promised) {
        this.unit = unit;
        this.promised = promised;
        this.session = unit.library.session;
    }

    /** Produces the unit, or waits for the thread that is doing so. The caller then resolves again. */
    void run(long generation) {
        synchronized (session.progress) {
            if (promised.production.owner != null) {
                session.progress.await(promised.production);
                return;
            }
            if (unit.closed || !unit.isPromised(promised) || (unit.defect != null && unit.failedIn >= generation)) {
                return;
            }
            promised.production.owner = Thread.currentThread();
            unit.state = SymbolState.MATERIALIZING;
        }
        try {
            settle(produce(), null);
        } catch (LinkException failure) {
            settle(null, failure);
        } finally {
            session.progress.finish(promised.production);
        }
    }

    private Definitions produce() {
        try {
            promised.source.produce(this);
        } catch (Throwable thrown) {
            if (thrown instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw failure(thrown);
        } finally {
            synchronized (this) {
                over = true;
            }
        }
        if (outcome == null) {
            throw unit.origin().error(Problem.Kind.UNIT_FAILED, "returned without supplying anything");
        }
        Definitions result = outcome.get();
        checkKeepsPromise(result);
        return result;
    }

    private LinkException failure(Throwable cause) {
        return unit.origin().error(Problem.Kind.UNIT_FAILED, "could not be produced: " + cause, cause);
    }

    private void checkKeepsPromise(Definitions result) {
        Set<String> missing = new LinkedHashSet<>(promised.names);
        SymbolList symbols = result.symbols();
        for (int entry = 0; entry < symbols.count(); entry++) {
            if (SymbolList.isDefinition(symbols.flags(entry)) && (symbols.flags(entry) & SymbolList.HIDDEN) == 0) {
                missing.remove(symbols.names().get(entry));
            }
        }
        List<Problem> problems = new ArrayList<>();
        for (String name : missing) {
            problems.add(unit.origin().problem(Problem.Kind.UNIT_FAILED, name, "did not export '" + name + "'"));
        }
        if (!problems.isEmpty()) {
            throw new LinkException(problems, null);
        }
    }

    private void settle(@Nullable Definitions result, @Nullable LinkException failure) {
        session.lock(unit.library);
        try {
            unit.state = SymbolState.NEVER_SEARCHED;
            if (result != null) {
                replaceWith(result);
            } else {
                unit.defect = failure;
                unit.failedIn = session.generation();
            }
        } finally {
            session.unlock();
        }
    }

    private void replaceWith(Definitions result) {
        SessionLibrary library = unit.library;
        library.fixFormat(result.format(), unit.origin());
        // Lookups must not see the moment when the names are gone.
        synchronized (library.table) {
            List<Problem> conflicts = redeclare(result);
            if (!conflicts.isEmpty()) {
                redeclare(promised);
                throw new LinkException(conflicts, null);
            }
        }
        unit.defect = null;
        if (unit.eager) {
            library.pendingEager.add(unit);
        }
    }

    private List<Problem> redeclare(Definitions definitions) {
        Resolver resolver = unit.library.resolver;
        resolver.withdraw(unit);
        unit.redefine(definitions);
        List<Problem> conflicts = resolver.declare(unit, false);
        resolver.reelect();
        return conflicts;
    }

    private synchronized void settleWith(Supplier<Definitions> result) {
        if (over || outcome != null) {
            throw new IllegalStateException(unit.name() + " has been settled already");
        }
        outcome = result;
    }

    @Override
    public Set<String> symbols() {
        return promised.names;
    }

    @Override
    public void supplyObject(byte[] object) {
        Input input = new Input(unit.origin(), MemorySegment.ofArray(object.clone()), null);
        settleWith(() -> session.reader.readObject(input));
    }

    @Override
    public void supplyAddresses(Map<String, MemorySegment> addresses) {
        Definitions definitions = Synthetic.addresses(addresses);
        settleWith(() -> definitions);
    }

    @Override
    public void fail(Throwable cause) {
        Objects.requireNonNull(cause);
        settleWith(() -> {
            throw failure(cause);
        });
    }
}
