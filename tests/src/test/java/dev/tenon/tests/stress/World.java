package dev.tenon.tests.stress;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;

/** The sessions and libraries that the workers share. One that has closed is replaced. */
final class World {
    private static final int SESSIONS = 3;
    private static final int TENANTS = 8;
    private static final Duration BRIEFLY = Duration.ofMillis(5);

    final Inputs inputs;
    final Ledger ledger;

    private final AtomicReferenceArray<Session> sessions = new AtomicReferenceArray<>(SESSIONS);
    private final AtomicReferenceArray<Tenant> tenants = new AtomicReferenceArray<>(TENANTS);
    private final Queue<Session> retired = new ConcurrentLinkedQueue<>();
    private final AtomicInteger serials = new AtomicInteger();
    private final Map<String, MemorySegment> standardNames;
    private final MemorySegment missing;

    World(Inputs inputs, Ledger ledger) {
        this.inputs = inputs;
        this.ledger = ledger;
        Linker linker = Linker.nativeLinker();
        standardNames = Map.of(
                "report", ledger.report, Piece.IDENTITY, linker.defaultLookup().findOrThrow("abs"));
        missing = linker.upcallStub(
                MethodHandles.constant(int.class, Piece.MISSING), FunctionDescriptor.of(JAVA_INT), Arena.global());
        for (int i = 0; i < SESSIONS; i++) {
            sessions.set(i, openSession());
        }
        for (int i = 0; i < TENANTS; i++) {
            tenants.set(i, newTenant(sessions.get(i % SESSIONS)));
        }
    }

    private Session openSession() {
        Faults faults = new Faults();
        return Session.builder()
                .platform(faults)
                .plugin(faults)
                .onLazyFailure((_, _, cause) -> {
                    Faults.checkDocumented(cause);
                    ledger.count("failed first calls");
                    return Optional.of(missing);
                })
                .open();
    }

    Library newLibrary(Session session, String name) {
        Library library = session.newLibrary(name);
        library.linkAgainst(wanted -> {
            Faults.maybeThrow(library);
            return Optional.ofNullable(standardNames.get(wanted));
        });
        return library;
    }

    private Tenant newTenant(Session session) {
        int serial = serials.incrementAndGet();
        return new Tenant(serial, newLibrary(session, (serial % 3 == 0 ? Faults.UNLUCKY : "tenant") + serial));
    }

    Session anySession(Random random) {
        return sessions.get(random.nextInt(SESSIONS));
    }

    Tenant anyTenant(Random random) {
        return tenants.get(random.nextInt(TENANTS));
    }

    /** Closes a library and opens another in its place. */
    void renew(Tenant tenant, Random random) throws InterruptedException {
        if (random.nextBoolean()) {
            tenant.library().close();
        } else if (!tenant.library().closeWhenIdle(BRIEFLY)) {
            return;
        }
        tenant.pieces().forEach(ledger::closed);
        ledger.count("libraries closed");
        Tenant next = newTenant(anySession(random));
        for (int i = 0; i < TENANTS; i++) {
            if (tenants.compareAndSet(i, tenant, next)) {
                return;
            }
        }
        next.library().close();
    }

    /**
     * Tries to close a session that gets no new libraries any more, though its old ones are still in use. One that went
     * on getting them would hardly ever be idle.
     */
    void renewSession(Random random) throws InterruptedException {
        Session oldest = retired.peek();
        if (oldest == null) {
            retired.add(sessions.getAndSet(random.nextInt(SESSIONS), openSession()));
        } else if (oldest.closeWhenIdle(BRIEFLY.multipliedBy(random.nextInt(4)))) {
            retired.remove(oldest);
            ledger.count("sessions closed");
        }
    }

    /** With the workers gone, nothing may be refused. */
    void closeAll() {
        IntStream.range(0, TENANTS)
                .mapToObj(tenants::get)
                .sorted(Comparator.comparingInt(Tenant::serial).reversed())
                .forEach(tenant -> {
                    tenant.library().close();
                    tenant.pieces().forEach(ledger::closed);
                });
        IntStream.range(0, SESSIONS).mapToObj(sessions::get).forEach(Session::close);
        retired.forEach(Session::close);
    }
}
