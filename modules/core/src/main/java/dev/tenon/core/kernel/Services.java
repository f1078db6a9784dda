package dev.tenon.core.kernel;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Extensions;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.InputFormat;
import dev.tenon.core.link.Linker;
import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.ObjectPlatform;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SessionContext;
import dev.tenon.core.spi.Platform;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** One session's services: fresh instances, from Tenon's own class loader. */
final class Services {
    private final List<Host.Provider> providers;
    private final List<Linker> linkers = load(Linker.class);
    private final List<Platform> platforms = load(Platform.class);
    private final Map<String, List<Platform>> byFormat = new HashMap<>();
    private @Nullable Host host;
    private String nativeFormat = "";

    Services(List<Host.Provider> providers, List<Platform> byHand) {
        this.providers = providers;
        platforms.addAll(byHand);
    }

    static List<Host.Provider> preparedHosts() {
        List<Host.Provider> found = load(Host.Provider.class);
        for (Host.Provider provider : found) {
            provider.prepare();
        }
        return found;
    }

    static InputReader newReader(Compiler.Settings settings) {
        return new InputReader(load(InputFormat.class), settings);
    }

    static Compiler newCompiler(Compiler.Settings settings) {
        List<Compiler> compilers = load(Compiler.class);
        if (compilers.isEmpty()) {
            throw absent("a compiler for LLVM IR", "tenon-platform-elf-ir");
        }
        compilers.getFirst().open(settings);
        return compilers.getFirst();
    }

    static @Nullable Extensions newExtensions() {
        List<Extensions> found = load(Extensions.class);
        return found.isEmpty() ? null : found.getFirst();
    }

    private static <T> List<T> load(Class<T> service) {
        List<T> found = new ArrayList<>();
        ServiceLoader<T> providers = Loaders.hasOnlyModules()
                ? ServiceLoader.load(ModuleLayer.boot(), service)
                : ServiceLoader.load(service, Services.class.getClassLoader());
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

    Host openHost() {

        for (Host.Provider provider : providers) {
            Host opened = provider.open();
            if (opened != null) {
                host = opened;
                nativeFormat = opened.nativeFormat();
                return opened;
            }
        }
        if (providers.isEmpty()) {
            throw absent("a host", "tenon-host");
        }
        String system = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
        throw Origin.NONE.error(Problem.Kind.UNSUPPORTED, "Tenon cannot link into " + system);
    }

    void openPlatforms(SessionContext session) {
        for (Platform platform : platforms) {
            if (platform instanceof ObjectPlatform linking) {
                linking.open(session);
            }
        }
    }

    Linker linker() {
        if (linkers.isEmpty()) {
            throw absent("a linker", "tenon-jitlink");
        }
        return linkers.getFirst();
    }

    /** Needs the link lock. */
    List<Platform> platformsOf(String format) {
        List<Platform> serving = byFormat.get(format);
        if (serving == null) {
            serving = new ArrayList<>();
            for (Platform platform : platforms) {
                if (platform.format().equals(format)) {
                    serving.add(platform);
                }
            }
            byFormat.put(format, serving);
        }
        return serving;
    }

    boolean hasObjectPlatform(String format) {
        return findObjectPlatform(format) != null;
    }

    /** An empty format is the host's own. */
    ObjectPlatform objectPlatform(String format) {
        return platformFor(format, Origin.NONE);
    }

    ObjectPlatform platformFor(String format, Origin input) {
        if (host != null && !format.isEmpty() && !host.runs(format)) {
            throw input.error(Problem.Kind.UNSUPPORTED, format + " inputs do not run on " + host.classifier());
        }
        ObjectPlatform platform = findObjectPlatform(format);
        if (platform == null) {
            String wanted = format.isEmpty() ? nativeFormat : format;
            throw input.error(
                    Problem.Kind.UNSUPPORTED, "Tenon needs a platform for " + wanted, ForeignInputs.hintFor(wanted));
        }
        return platform;
    }

    private @Nullable ObjectPlatform findObjectPlatform(String format) {
        for (Platform platform : platforms) {
            if (platform instanceof ObjectPlatform linking
                    && linking.format().equals(format.isEmpty() ? nativeFormat : format)) {
                return linking;
            }
        }
        return null;
    }

    private static LinkException absent(String what, String artifact) {
        return Origin.NONE.error(
                Problem.Kind.UNSUPPORTED, "Tenon needs " + what, "hint: add the artifact dev.tenon:" + artifact);
    }
}
