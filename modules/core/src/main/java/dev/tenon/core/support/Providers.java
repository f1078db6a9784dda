package dev.tenon.core.support;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/** Finds the services of Tenon's other modules: fresh instances, from Tenon's own class loader. */
public final class Providers {
    private Providers() {}

    public static <T> List<T> load(Class<T> service) {
        List<T> found = new ArrayList<>();
        ServiceLoader<T> providers = Loaders.hasOnlyModules()
                ? ServiceLoader.load(ModuleLayer.boot(), service)
                : ServiceLoader.load(service, Providers.class.getClassLoader());
        try {
            for (T provider : providers) {
                found.add(provider);
            }
        } catch (ServiceConfigurationError e) {
            throw Origin.NONE.error(
                    Problem.Kind.HOST_FAILURE,
                    "cannot load Tenon's modules: " + (e.getCause() == null ? e : e.getCause()),
                    e);
        }
        return found;
    }

    /** The error for a service that no module provides. */
    public static LinkException absent(String what, String artifact) {
        return Origin.NONE.error(
                Problem.Kind.UNSUPPORTED, "Tenon needs " + what, "hint: add the artifact dev.tenon:" + artifact);
    }
}
