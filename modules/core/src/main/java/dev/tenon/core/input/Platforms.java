package dev.tenon.core.input;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Executable;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.Linker;
import dev.tenon.core.link.ObjectPlatform;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SessionContext;
import dev.tenon.core.spi.Platform;
import dev.tenon.core.support.Providers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One session's host, linker and platforms. */
public final class Platforms {
    private final Host host;
    private final String nativeFormat;
    private final List<Linker> linkers = Providers.load(Linker.class);
    private final List<Platform> all = Providers.load(Platform.class);
    private final Map<String, List<Platform>> byFormat = new HashMap<>();

    private boolean writesExecutable;

    public Platforms(Host host, List<Platform> byHand) {
        all.addAll(byHand);
        this.host = host;
        nativeFormat = host.nativeFormat();
    }

    /** Leaves only the platforms that can write an executable, as they are for that. Comes before {@link #open}. */
    public void write(Executable executable) {
        List<Platform> others = List.copyOf(all);
        all.clear();
        for (Platform platform : others) {
            Platform writer = platform instanceof ObjectPlatform linking ? linking.writing(executable) : platform;
            if (writer != null) {
                all.add(writer);
            }
        }
        writesExecutable = true;
    }

    public boolean writesExecutable() {
        return writesExecutable;
    }

    public static Host ownHost(List<Host.Provider> providers) {
        for (Host.Provider provider : providers) {
            Host opened = provider.open();
            if (opened != null) {
                return opened;
            }
        }
        if (providers.isEmpty()) {
            throw Providers.absent("a host", "tenon-host");
        }
        String system = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
        throw Origin.NONE.error(Problem.Kind.UNSUPPORTED, "Tenon cannot link into " + system);
    }

    public void open(SessionContext session) {
        for (Platform platform : all) {
            if (platform instanceof ObjectPlatform linking) {
                linking.open(session);
            }
        }
    }

    public Host host() {
        return host;
    }

    public Linker linker() {
        if (linkers.isEmpty()) {
            throw Providers.absent("a linker", "tenon-jitlink");
        }
        return linkers.getFirst();
    }

    /** Every platform that serves a format, Tenon's own first. Needs the link lock. */
    List<Platform> serving(String format) {
        List<Platform> serving = byFormat.get(format);
        if (serving == null) {
            serving = new ArrayList<>();
            for (Platform platform : all) {
                if (platform.format().equals(format)) {
                    serving.add(platform);
                }
            }
            byFormat.put(format, serving);
        }
        return serving;
    }

    boolean links(String format) {
        return findLinking(format) != null;
    }

    /** The platform that links a format's objects. An empty format is the host's own. */
    ObjectPlatform linking(String format, Origin input) {
        if (!format.isEmpty() && !host.runs(format)) {
            throw input.error(Problem.Kind.UNSUPPORTED, format + " inputs do not run on " + host.classifier());
        }
        ObjectPlatform platform = findLinking(format);
        if (platform == null && writesExecutable) {
            throw new Executable.OtherFormat();
        } else if (platform == null) {
            Providers.checkNoneIsLost();
            String wanted = format.isEmpty() ? nativeFormat : format;
            throw input.error(
                    Problem.Kind.UNSUPPORTED, "Tenon needs a platform for " + wanted, ForeignInputs.hintFor(wanted));
        }
        return platform;
    }

    private @Nullable ObjectPlatform findLinking(String format) {
        for (Platform platform : all) {
            if (platform instanceof ObjectPlatform linking
                    && linking.format().equals(format.isEmpty() ? nativeFormat : format)) {
                return linking;
            }
        }
        return null;
    }
}
