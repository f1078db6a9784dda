package dev.tenon.agent.hook;

import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Puts the agent's hooks into the JDK's own classes. Every caller passes through those, whatever its class loader and
 * however it calls, and only after the JDK has checked its native access.
 */
public final class Hooks {
    private static final List<String> NATIVE_MODULES = List.of("dev.tenon.agent", "dev.tenon.host", "dev.tenon.stubs");

    private Hooks() {}

    public static void install(Instrumentation instrumentation)
            throws ReflectiveOperationException, UnmodifiableClassException {
        openJdk(instrumentation);
        List<Hook> hooks = new ArrayList<>(JniLoads.hooks());
        hooks.addAll(LibraryLookups.hooks());
        hooks.addAll(ExecuteChecks.hooks());
        Forwarders.define(hooks);

        // It stays, or the next agent that retransforms these classes would get them back as they were.
        Patcher patcher = new Patcher(hooks);
        instrumentation.addTransformer(patcher, true);
        instrumentation.retransformClasses(patcher.classes());
        List<Hook> missed = patcher.missed();
        if (!missed.isEmpty()) {
            instrumentation.removeTransformer(patcher);
            instrumentation.retransformClasses(patcher.classes());
            throw new NoSuchMethodException(missed.getFirst().place());
        }
        enableNativeAccess();
    }

    private static void openJdk(Instrumentation instrumentation) {
        Set<Module> agent = Set.of(Hooks.class.getModule());
        Map<String, Set<Module>> opened =
                Map.of("java.lang", agent, "java.lang.foreign", agent, "jdk.internal.loader", agent);
        instrumentation.redefineModule(Object.class.getModule(), Set.of(), Map.of(), opened, Set.of(), Map.of());
    }

    /** The layer's controller would do this only for a caller that has native access, which the class path may lack. */
    private static void enableNativeAccess() throws ReflectiveOperationException {
        Method enable = Module.class.getDeclaredMethod("implAddEnableNativeAccess");
        enable.setAccessible(true);
        for (String name : NATIVE_MODULES) {
            enable.invoke(Hooks.class.getModule().getLayer().findModule(name).orElseThrow());
        }
    }
}
