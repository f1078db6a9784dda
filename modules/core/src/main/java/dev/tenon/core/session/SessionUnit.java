package dev.tenon.core.session;

import dev.tenon.core.Lease;
import dev.tenon.core.Unit;
import dev.tenon.core.lifetime.CloseRequest;
import dev.tenon.core.lifetime.Idleness;
import dev.tenon.core.lifetime.InputLife;
import dev.tenon.core.lifetime.Unloader;
import dev.tenon.core.link.LoadedUnit;
import dev.tenon.core.support.Pinning;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import java.time.Duration;
import java.util.Optional;

/** One input, as its user holds it. */
public sealed class SessionUnit implements Unit, LoadedUnit permits SessionReplaceableUnit {
    final AddedInput input;

    private final Unloader unloader;

    SessionUnit(AddedInput input, Unloader unloader) {
        this.input = input;
        this.unloader = unloader;
    }

    @Override
    public final String name() {
        return input.name();
    }

    @Override
    public final Optional<String> initializerSymbol() {
        return Pinning.isNeeded() ? Pinning.callRepeatable(this::findInitializerSymbol) : findInitializerSymbol();
    }

    Optional<String> findInitializerSymbol() {
        input.library.lock.lockOrStartOver();
        try {
            input.checkOpen();
            for (LinkUnit unit : input.units) {
                if (unit.hasInitializer()) {
                    return unit.initializerSymbol();
                }
            }
            return Optional.empty();
        } finally {
            input.library.lock.unlock();
        }
    }

    @Override
    public final Optional<String> loadedAs() {
        return Pinning.isNeeded() ? Pinning.callRepeatable(this::findLoadedName) : findLoadedName();
    }

    private Optional<String> findLoadedName() {
        input.library.lock.lockOrStartOver();
        try {
            input.checkOpen();
            return input.units.size() == 1 && input.units.getFirst().isLinked()
                    ? Optional.ofNullable(input.units.getFirst().linkedImage().loadedAs())
                    : Optional.empty();
        } finally {
            input.library.lock.unlock();
        }
    }

    @Override
    public final Lease lease() {
        return Pinning.isNeeded()
                ? Pinning.call(() -> InputLife.of(input).lease())
                : InputLife.of(input).lease();
    }

    @Override
    public final void close() {
        close(true);
    }

    @Override
    public final boolean closeWhenIdle(Duration timeout) throws InterruptedException {
        return Idleness.whenIdle(() -> close(false), timeout);
    }

    private void close(boolean patient) {
        CloseRequest request = CloseRequest.of(input);
        if (Pinning.isNeeded()) {
            Pinning.runRepeatable(() -> unloader.close(request, patient));
        } else {
            unloader.close(request, patient);
        }
    }

    @Override
    public final String toString() {
        return name();
    }
}
