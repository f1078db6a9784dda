package dev.tenon.core.batch;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.input.Promised;
import dev.tenon.core.input.Synthetic;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.spi.Responsibility;
import dev.tenon.core.symbols.LinkUnit;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Has a user's own unit produced. */
public final class Production extends Producer implements Responsibility {
    private final Promised promised;
    private @Nullable Supplier<Definitions> outcome;
    private boolean over;

    Production(LinkUnit unit, Promised promised) {
        super(unit);
        this.promised = promised;
    }

    @Override
    protected Definitions produce() {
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

    /** A front end may as well supply LLVM IR, which is then compiled in its turn. */
    private Definitions objectIn(Input input) {
        if (unit.library.format.reader.read(input) instanceof Definitions read && !read.isSharedLibrary()) {
            return unit.library.format.adapt(read, input.origin());
        }
        throw input.origin().malformed("supplied neither an object nor LLVM IR");
    }

    private synchronized void settleWith(Supplier<Definitions> result) {
        if (over || outcome != null) {
            throw new IllegalStateException(Problem.printable(unit.name()) + " has been settled already");
        }
        outcome = result;
    }

    @Override
    public Set<String> symbols() {
        return promised.names;
    }

    @Override
    public void supplyObject(byte[] object) {
        Input input = Input.of(unit.origin(), object.clone());
        settleWith(() -> objectIn(input));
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
