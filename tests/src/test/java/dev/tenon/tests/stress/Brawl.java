package dev.tenon.tests.stress;

import static dev.tenon.tests.support.Calls.callInt;

import dev.tenon.core.Lease;
import dev.tenon.core.LinkException;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.ReplaceableUnit.StaticData;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/**
 * Steps on the libraries that all workers share. Any step may be refused, or fail, through what another thread does. But
 * none may give a wrong result, or throw what is not documented.
 */
final class Brawl {
    private static final int MAX_PIECES = 10;
    private static final int MAX_DEPTH = 4;
    private static final List<Piece.Kind> SOUND_KINDS = List.of(
            Piece.Kind.PLAIN,
            Piece.Kind.OBJECT,
            Piece.Kind.MEMBER,
            Piece.Kind.LAZY,
            Piece.Kind.LAZY_MEMBER,
            Piece.Kind.REPLACEABLE,
            Piece.Kind.INLINE_STATIC,
            Piece.Kind.GENERATED,
            Piece.Kind.DLSYM,
            Piece.Kind.UPCALL);

    private final World world;
    private final Ledger ledger;
    private final Random random;

    Brawl(World world, Random random) {
        this.world = world;
        this.ledger = world.ledger;
        this.random = random;
    }

    void step() {
        try {
            stepOn(world.anyTenant(random));
        } catch (InterruptedException e) {
            ledger.count("interrupted waits");
        } catch (RuntimeException | Error e) {
            Faults.checkDocumented(e);
            ledger.count(e.getClass().getSimpleName());
        }
    }

    private void stepOn(Tenant tenant) throws InterruptedException {
        Piece piece = tenant.anyPiece(random).orElse(null);
        int choice = random.nextInt(100);
        if (choice < 2) {
            world.renewSession(random);
        } else if (choice < 7) {
            world.renew(tenant, random);
        } else if (choice < 9) {
            tenant.library().symbols();
        } else if (piece == null || (choice < 35 && tenant.pieces().size() < MAX_PIECES)) {
            add(tenant);
        } else if (choice < 50) {
            close(tenant, piece);
        } else if (choice < 58) {
            callUnderLease(piece);
        } else if (choice < 80 && piece.unit instanceof ReplaceableUnit unit) {
            replace(piece, unit);
        } else {
            call(piece);
        }
    }

    private void add(Tenant tenant) {
        Piece.Kind kind = anyKind();
        Tenant other = world.anyTenant(random);
        Tenant source = other.serial() < tenant.serial() && !kind.looksUp() ? other : tenant;
        Piece callee = source.anyPiece(random)
                .filter(found -> !found.kind.looksUp() && found.depth() < MAX_DEPTH && random.nextInt(4) > 0)
                .orElse(null);
        if (callee != null && source.serial() != tenant.serial()) {
            connect(tenant, source, callee);
        }
        Piece piece =
                ledger.newPiece(callee == null && kind.looksUp() ? Piece.Kind.OBJECT : kind, tenant.library(), callee);
        try {
            world.inputs.add(piece);
        } catch (RuntimeException | Error e) {
            ledger.closed(piece);
            throw e;
        }
        tenant.pieces().add(piece);
        try {
            call(piece);
        } catch (LinkException e) {
            // An object that cannot link would fail all that comes after it.
            Faults.checkDocumented(e);
            ledger.count("failed links");
            closeNow(tenant, piece);
        }
    }

    private Piece.Kind anyKind() {
        return switch (random.nextInt(40)) {
            case 0 -> Piece.Kind.THROWING;
            case 1 -> Piece.Kind.UNDEFINED;
            default -> SOUND_KINDS.get(random.nextInt(SOUND_KINDS.size()));
        };
    }

    /** The source is often of another session. */
    private void connect(Tenant user, Tenant source, Piece callee) {
        if (random.nextInt(4) == 0) {
            source.library()
                    .find(callee.function())
                    .ifPresent(address -> user.library().define(callee.function(), address));
        } else if (user.linkedAgainst().add(source.serial())) {
            user.library()
                    .linkAgainst(
                            random.nextInt(4) == 0 ? source.library().or(_ -> Optional.empty()) : source.library());
        }
    }

    private void call(Piece piece) {
        int argument = random.nextInt(1000);
        Optional<MemorySegment> function = piece.library.find(piece.function());
        if (function.isEmpty()) {
            return;
        }
        // Tenon cannot see a call through a pointer that dlsym returned.
        try (Lease _ = piece.kind == Piece.Kind.DLSYM ? piece.callee.unit.lease() : null) {
            int result = callInt(function.get(), argument);
            Ledger.check(
                    result == piece.expected(argument) || result == Piece.MISSING, "a call returned " + result, piece);
            ledger.count(result == Piece.MISSING ? "calls cut short" : "calls");
        }
    }

    private void callUnderLease(Piece piece) {
        try (Lease _ = piece.unit.lease()) {
            piece.leases.incrementAndGet();
            try {
                LockSupport.parkNanos(random.nextInt(500_000));
                call(piece);
            } finally {
                piece.leases.decrementAndGet();
            }
        }
    }

    private void replace(Piece piece, ReplaceableUnit unit) {
        if (random.nextInt(4) == 0) {
            unit.reclaim();
            ledger.count("reclaims");
        } else if (piece.isBeingReplaced.compareAndSet(false, true)) {
            try {
                int version = random.nextInt(1_000_000);
                unit.replace(
                        "version",
                        world.inputs.bytesOf(piece, version),
                        random.nextBoolean() ? StaticData.KEPT : StaticData.FRESH);
                ledger.count("replacements");
                piece.library
                        .find(Inputs.versionFunction(piece))
                        .ifPresent(
                                function -> Ledger.check(callInt(function, 0) == version, "an old version ran", piece));
            } finally {
                piece.isBeingReplaced.set(false);
            }
        }
    }

    private void close(Tenant tenant, Piece piece) throws InterruptedException {
        if (random.nextInt(4) > 0 || piece.unit.closeWhenIdle(Duration.ofMillis(2))) {
            closeNow(tenant, piece);
        }
    }

    private void closeNow(Tenant tenant, Piece piece) {
        piece.unit.close();
        ledger.closed(piece);
        tenant.pieces().remove(piece);
        ledger.count("units closed");
    }
}
