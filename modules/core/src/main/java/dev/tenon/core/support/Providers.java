package dev.tenon.core.support;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the services of Tenon's other modules: fresh instances, from Tenon's own class loader. */
public final class Providers {
    /** Searching the class path would be most of what it takes to open a session. */
    private static final Map<Class<?>, List<? extends ServiceLoader.Provider<?>>> KNOWN = new ConcurrentHashMap<>();

    private Providers() {}

    public static <T> List<T> load(Class<T> service) {
        List<T> found = new ArrayList<>();
        try {
            for (ServiceLoader.Provider<?> provider : providersOf(service)) {
                found.add(service.cast(provider.get()));
            }
        } catch (ServiceConfigurationError e) {
            if (e.getCause() == null) {
                String message = "META-INF/services lists a class that Tenon cannot use: " + e.getMessage();
                String hint = "hint: a jar that is minimized must keep all of Tenon's classes";
                throw Origin.NONE.error(Problem.Kind.HOST_FAILURE, message, FlatJars.HINT, hint);
            }
            throw Origin.NONE.error(Problem.Kind.HOST_FAILURE, "cannot load Tenon's modules: " + e.getCause(), e);
        }
        return found;
    }

    private static List<? extends ServiceLoader.Provider<?>> providersOf(Class<?> service) {
        List<? extends ServiceLoader.Provider<?>> known = KNOWN.get(service);
        if (known == null) {
            ServiceLoader<?> loader = Loaders.hasOnlyModules()
                    ? ServiceLoader.load(ModuleLayer.boot(), service)
                    : ServiceLoader.load(service, Providers.class.getClassLoader());
            known = loader.stream().toList();
            if (!known.isEmpty()) { // A jar that could not be opened may be opened next time.
                KNOWN.put(service, known);
            }
        }
        return known;
    }

    /** For a service that several modules provide, each from one package. One list alone is what a flat jar is left with. */
    public static <T> List<T> loadFromSeveral(Class<T> service) {
        List<T> found = load(service);
        if (found.isEmpty()
                || found.getFirst()
                        .getClass()
                        .getPackageName()
                        .equals(found.getLast().getClass().getPackageName())) {
            checkNoneIsLost();
        }
        return found;
    }

    /** Comes before an error that asks for a module, which may be there without its list of services. */
    public static void checkNoneIsLost() {
        FlatJars.checkMerged();
    }

    /** The error for a service that no module provides. */
    public static LinkException absent(String what, String artifact) {
        checkNoneIsLost();
        return Origin.NONE.error(
                Problem.Kind.UNSUPPORTED, "Tenon needs " + what, "hint: add the artifact dev.tenon:" + artifact);
    }
}
