package dev.tenon.tests.api;

import dev.tenon.core.link.Host;
import java.lang.reflect.Method;
import java.util.concurrent.CountDownLatch;

/** A program whose shutdown hook leaves actions to the host. Its arguments are what they do, and how the JVM ends. */
public final class LateActions {
    private static final int COPIES = 12;

    static volatile byte[] garbage = {};

    private LateActions() {}

    public static void main(String[] arguments) throws Exception {
        Host host = Hosts.open();
        CountDownLatch registered = new CountDownLatch(1);
        onShutdown(() -> {
            register(host, arguments[0]);
            registered.countDown();
        });
        onShutdown(() -> {
            registered.await();
            Thread.sleep(200);
            System.out.println("application's hook");
        });
        Hosts.end(arguments[1]);
    }

    private static void register(Host host, String actions) throws Exception {
        switch (actions) {
            case "order" -> {
                host.afterShutdownHooks(() -> {
                    System.out.println("first");
                    host.afterShutdownHooks(() -> System.out.println("nested"));
                });
                Hosts.open().afterShutdownHooks(() -> {
                    throw new StackOverflowError("second");
                });
                Thread.currentThread().interrupt();
                host.afterShutdownHooks(() -> System.out.println("third"));
                host.close();
            }
            case "allocate" -> host.afterShutdownHooks(LateActions::fillTheHeapManyTimes);
            case "copies" -> {
                for (int i = 0; i < COPIES; i++) {
                    Method print = Hosts.newCopy()
                            .loadClass(LateActions.class.getName())
                            .getMethod("printLate", String.class);
                    print.invoke(null, "copy " + i);
                }
            }
            default -> throw new IllegalArgumentException(actions);
        }
    }

    /** Called in each copy. */
    public static void printLate(String line) {
        Hosts.open().afterShutdownHooks(() -> System.out.println(line));
    }

    private static void fillTheHeapManyTimes() {
        for (int i = 0; i < 1000; i++) {
            garbage = new byte[i % 50 == 0 ? 2_000_000 : 200_000];
        }
        System.gc();
        System.out.println("allocated");
    }

    private interface Hook {
        void run() throws Exception;
    }

    private static void onShutdown(Hook hook) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                hook.run();
            } catch (Exception e) {
                e.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        }));
    }
}
