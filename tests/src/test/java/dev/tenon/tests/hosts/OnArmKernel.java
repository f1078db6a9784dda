package dev.tenon.tests.hosts;

import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.NativeCrashException;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.ReplaceableUnit.StaticData;
import dev.tenon.core.Session;
import dev.tenon.tests.support.RandomSignatures;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.IntUnaryOperator;

/** Needs a real kernel, which shows threads and starts programs as qemu-user does not. See tests/hosts/aarch64/kernel. */
final class OnArmKernel {
    static final int SIGNATURES = 24;

    private OnArmKernel() {}

    public static void main(String[] arguments) throws Throwable {
        try (Session session = Session.open()) {
            Library library = session.newLibrary("library");
            library.add(Path.of("gate.o"));
            ReplaceableUnit unit = library.addReplaceable(Path.of("1.o"));
            System.out.println("page size " + callInt(library, "page_size"));
            park(library, unit, true);
            park(library, unit, false);
        }
        isolate();
    }

    private static void isolate() throws Throwable {
        try (Session session = Session.builder().isolated(true).open()) {
            System.out.println("faults " + new RandomSignatures(SIGNATURES).faultsOf(session, Path.of("signatures.o")));
            Library library = session.newLibrary("library");
            library.add(Path.of("isolated.o"), InputOption.LAZY);
            IntUnaryOperator count = library.bind(IntUnaryOperator.class, "count");
            System.out.println("counted " + count.andThen(count).applyAsInt(2));
            System.out.println(library.bind(IntUnaryOperator.class, "read_at").applyAsInt(8));
        } catch (NativeCrashException crash) {
            System.out.println(crash.getMessage().replaceAll("\\+0x\\w+", ""));
        }
    }

    private static void park(Library library, ReplaceableUnit unit, boolean sleeps)
            throws InterruptedException, ExecutionException {
        MemorySegment gate = library.findOrThrow("gate");
        FutureTask<Integer> parked = new FutureTask<>(() -> callInt(library.findOrThrow("park"), sleeps ? 1 : 0));
        new Thread(parked).start();
        while (gate.get(JAVA_INT, 0) == 0) {
            Thread.sleep(10);
        }
        unit.replace(Path.of("2.o"), StaticData.FRESH);
        long oneVersion = unit.reclaim().code();
        unit.replace(Path.of("2.o"), StaticData.FRESH);
        System.out.println("held " + (oneVersion > 0) + ", others freed " + fallsTo(unit, oneVersion));
        gate.set(JAVA_INT, 0, 0);
        System.out.println("returned " + parked.get() + ", then freed " + fallsTo(unit, 0));
    }

    /** A thread that is ending, or that a busy machine holds up, may stand in the way of one proof. */
    private static boolean fallsTo(ReplaceableUnit unit, long code) throws InterruptedException {
        for (int attempt = 0; attempt < 100 && unit.reclaim().code() > code; attempt++) {
            Thread.sleep(50);
        }
        return unit.reclaim().code() == code;
    }
}
