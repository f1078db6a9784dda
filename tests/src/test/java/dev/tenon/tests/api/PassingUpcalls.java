package dev.tenon.tests.api;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.tenon.core.link.Host;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** A program that makes upcalls in arenas, and prints what stays of them. */
public final class PassingUpcalls {
    private static final FunctionDescriptor GET = FunctionDescriptor.of(JAVA_INT);
    private static final MethodHandle CALL = Linker.nativeLinker().downcallHandle(GET);

    private PassingUpcalls() {}

    public static void main(String[] arguments) throws Throwable {
        switch (arguments[0]) {
            case "none" -> Hosts.open().close();
            case "churn" -> churn();
            case "outlive" -> outliveTheHost();
            case "unload" -> unloadTenon();
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    private static void churn() throws Throwable {
        try (Host host = Hosts.open()) {
            Set<Long> addresses = new HashSet<>();
            List<WeakReference<?>> targets = new ArrayList<>();
            for (int round = 0; round < 10; round++) {
                try (Arena arena = Arena.ofShared()) {
                    List<MemorySegment> pointers = new ArrayList<>();
                    for (int i = 0; i < 100; i++) {
                        pointers.add(returning(host, i, arena, targets));
                    }
                    for (int i = 0; i < pointers.size(); i++) {
                        MemorySegment pointer = pointers.get(i);
                        if (call(pointer) != i || !pointer.scope().equals(arena.scope())) {
                            throw new AssertionError("upcall " + i);
                        }
                        addresses.add(pointer.address());
                    }
                }
            }
            System.out.println("addresses are reused: " + (addresses.size() < 200));
            System.out.println("targets are collected: " + areCollected(targets));
        }
    }

    private static void outliveTheHost() throws Throwable {
        try (Arena arena = Arena.ofShared()) {
            MemorySegment pointer;
            try (Host host = Hosts.open()) {
                pointer = returning(host, 7, arena, new ArrayList<>());
            }
            System.out.println(call(pointer));
        }
        Hosts.open().close();
        System.out.println(Mappings.ofMemoryFiles());
    }

    private static void unloadTenon() throws Throwable {
        try (Arena arena = Arena.ofShared()) {
            System.out.println("Tenon is collected: " + areCollected(List.of(useCopy(arena))));
        }
    }

    private static WeakReference<?> useCopy(Arena arena) throws Exception {
        try (URLClassLoader copy = Hosts.newCopy()) {
            copy.loadClass(PassingUpcalls.class.getName())
                    .getMethod("abandonUpcall", Arena.class)
                    .invoke(null, arena);
            return new WeakReference<>(copy);
        }
    }

    /** Called in the copy. */
    public static void abandonUpcall(Arena arena) throws Throwable {
        try (Host host = Hosts.open()) {
            MemorySegment pointer = returning(host, 7, arena, new ArrayList<>());
            System.gc();
            System.out.println(call(pointer));
        }
    }

    private static MemorySegment returning(Host host, int value, Arena arena, List<WeakReference<?>> targets)
            throws ReflectiveOperationException {
        AtomicInteger target = new AtomicInteger(value) {}; // of this class's loader
        targets.add(new WeakReference<>(target));
        MethodHandle get = MethodHandles.publicLookup().findVirtual(AtomicInteger.class, "get", GET.toMethodType());
        return host.upcall(get.bindTo(target), GET, arena);
    }

    private static int call(MemorySegment pointer) throws Throwable {
        return (int) CALL.invokeExact(pointer);
    }

    private static boolean areCollected(List<WeakReference<?>> references) throws InterruptedException {
        for (int attempt = 0; attempt < 50; attempt++) {
            System.gc();
            if (references.stream().allMatch(reference -> reference.refersTo(null))) {
                return true;
            }
            Thread.sleep(20);
        }
        return false;
    }
}
