package dev.tenon.agent;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;

/** What {@code -javaagent} starts. It is compiled for Java 8, and never keeps the application from running. */
public final class Agent {
    private static final int OLDEST_JAVA = 24;

    /** The agent may be named twice, as on the command line and in {@code JAVA_TOOL_OPTIONS}. */
    private static boolean started;

    private Agent() {}

    public static void premain(String options, Instrumentation instrumentation) {
        if (started) {
            return;
        }
        started = true;
        String java = System.getProperty("java.specification.version");
        String system = System.getProperty("os.name");
        if (java.startsWith("1.") || Integer.parseInt(java) < OLDEST_JAVA) {
            standAside("it needs Java " + OLDEST_JAVA + " or later, and this is Java " + java);
        } else if (!system.equals("Linux")) {
            standAside("it needs Linux, and this is " + system);
        } else {
            start(instrumentation);
        }
    }

    private static void start(Instrumentation instrumentation) {
        try {
            Class.forName("dev.tenon.agent.AgentLayer")
                    .getDeclaredMethod("start", Instrumentation.class)
                    .invoke(null, instrumentation);
        } catch (ReflectiveOperationException | LinkageError e) {
            Throwable cause = e;
            while (cause instanceof InvocationTargetException || cause instanceof ExceptionInInitializerError) {
                cause = cause.getCause();
            }
            standAside("it cannot hook into this JVM: " + cause);
        }
    }

    private static void standAside(String reason) {
        System.err.println("tenon-agent: the application runs without the agent: " + reason);
    }
}
