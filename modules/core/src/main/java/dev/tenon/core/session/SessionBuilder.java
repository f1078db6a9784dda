package dev.tenon.core.session;

import dev.tenon.core.PluginSource;
import dev.tenon.core.Session;
import dev.tenon.core.input.InputReader;
import dev.tenon.core.input.KeptArchives;
import dev.tenon.core.input.Platforms;
import dev.tenon.core.link.CommandSessions;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Executable;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.Launcher;
import dev.tenon.core.link.PrivateSessions;
import dev.tenon.core.link.SessionContext.Program;
import dev.tenon.core.spi.LazyFailureHandler;
import dev.tenon.core.spi.Platform;
import dev.tenon.core.support.Pinning;
import dev.tenon.core.support.Providers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gathers a session's settings. */
public final class SessionBuilder implements Session.Builder, PrivateSessions, CommandSessions {
    /** Of the archives that a session has read. */
    private static final long KEPT_BYTES =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 16);

    private final List<Host.Provider> hosts = Providers.load(Host.Provider.class);
    private final List<Platform> platforms = new ArrayList<>();
    private final List<Path> passPlugins = new ArrayList<>();
    private final List<String> llvmOptions = new ArrayList<>();
    private final List<PluginSource> plugins = new ArrayList<>();
    private @Nullable Executable executable;
    private @Nullable KeptArchives shared;
    private @Nullable Host beside;
    private boolean automaticPlugins = true;
    private @Nullable LazyFailureHandler lazyFailures;

    private @Nullable Program program;
    private boolean isolated;
    private @Nullable Duration callTimeout;
    private int optimization = Compiler.Settings.DEFAULT.optimization();
    private String cpu = Compiler.Settings.DEFAULT.cpu();
    private boolean together;
    private boolean inProcess;
    private @Nullable Path cacheFolder;
    private long cacheLimit;
    private @Nullable Path llvmLibrary;

    @Override
    public Session.Builder platform(Platform platform) {
        platforms.add(Objects.requireNonNull(platform));
        return this;
    }

    @Override
    public Session.Builder plugin(PluginSource source) {
        plugins.add(Objects.requireNonNull(source));
        return this;
    }

    @Override
    public Session.Builder automaticPlugins(boolean chosen) {
        automaticPlugins = chosen;
        return this;
    }

    @Override
    public Session.Builder onLazyFailure(LazyFailureHandler handler) {
        lazyFailures = Objects.requireNonNull(handler);
        return this;
    }

    @Override
    public Session.Builder optimization(int level) {
        if (level < 0 || level > 3) {
            throw new IllegalArgumentException("the optimization level must be from 0 to 3, not " + level);
        }
        optimization = level;
        return this;
    }

    @Override
    public Session.Builder cpu(String name) {
        cpu = Objects.requireNonNull(name);
        return this;
    }

    @Override
    public Session.Builder optimizeTogether(boolean chosen) {
        together = chosen;
        return this;
    }

    @Override
    public Session.Builder compileInProcess(boolean chosen) {
        inProcess = chosen;
        return this;
    }

    @Override
    public Session.Builder cache(Path folder, long maxBytes) {
        if (maxBytes <= 0) {
            throw new IllegalArgumentException("a cache needs a size above 0, not " + maxBytes);
        }
        cacheFolder = Objects.requireNonNull(folder);
        cacheLimit = maxBytes;
        return this;
    }

    @Override
    public Session.Builder llvm(Path library) {
        llvmLibrary = Objects.requireNonNull(library);
        return this;
    }

    @Override
    public Session.Builder passPlugin(Path library) {
        passPlugins.add(Objects.requireNonNull(library));
        return this;
    }

    @Override
    public Session.Builder llvmOption(String option) {
        llvmOptions.add(Objects.requireNonNull(option));
        return this;
    }

    @Override
    public Session.Builder isolated(boolean enabled) {
        isolated = enabled;
        return this;
    }

    @Override
    public Session.Builder callTimeout(Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("a call's timeout must be positive, and is " + timeout);
        }
        callTimeout = timeout;
        return this;
    }

    @Override
    public Session.Builder ownProcess(List<byte[]> arguments, List<byte[]> environment) {
        if (arguments.isEmpty()) {
            throw new IllegalArgumentException("a program's arguments begin with its name");
        }
        program = new Program(List.copyOf(arguments), List.copyOf(environment), null);
        return this;
    }

    @Override
    public Session.Builder write(Executable file) {
        executable = file;
        program = new Program(List.of(), List.of(), null);
        return this;
    }

    @Override
    public Archives newArchives(long limit) {
        return KeptArchives.forServer(limit);
    }

    @Override
    public Session.Builder keepIn(Archives archives) {
        shared = (KeptArchives) archives;
        return this;
    }

    @Override
    public Session.Builder handOver(Launcher launcher) {
        program = new Program(List.of(), List.of(), launcher);
        return this;
    }

    @Override
    public Session open() {
        return Pinning.isNeeded() ? Pinning.call(this::create) : create();
    }

    private Session create() {
        if (callTimeout != null && !isolated) {
            throw new IllegalStateException(
                    "callTimeout needs isolated(true): no call in the JVM's own process can be ended safely");
        } else if (isolated && program != null) {
            throw new IllegalStateException("a session cannot both be isolated and own the process");
        }
        for (Host.Provider provider : executable == null ? hosts : List.<Host.Provider>of()) {
            provider.prepare(); // Writing an executable calls no native code.
        }
        Compiler.Settings compiler = new Compiler.Settings(
                optimization,
                cpu,
                together,
                inProcess,
                cacheFolder,
                cacheLimit,
                llvmLibrary,
                List.copyOf(passPlugins),
                List.copyOf(llvmOptions));
        KeptArchives own = new KeptArchives(executable == null && program == null ? KEPT_BYTES : 0);
        InputReader reader = new InputReader(compiler, Objects.requireNonNullElse(shared, own));
        return withPlugins(sessionOn(openHost(), reader, own));
    }

    private LinkSession sessionOn(Host host, InputReader reader, KeptArchives archives) {
        try {
            Platforms chosen = new Platforms(host, platforms);
            if (executable != null) {
                chosen.write(executable);
            }
            return new LinkSession(chosen, reader, archives, program, lazyFailures);
        } catch (RuntimeException | Error e) {
            host.close();
            throw e;
        }
    }

    private Host openHost() {
        Host own = Platforms.ownHost(hosts);
        try {
            if (beside != null) {
                return beside.share(own);
            } else if (isolated) {
                return own.isolate(callTimeout == null ? Long.MAX_VALUE : TimeUnit.NANOSECONDS.convert(callTimeout));
            }
            return program == null || executable != null ? own : own.forProgram(program);
        } catch (RuntimeException | Error e) {
            own.close();
            throw e;
        }
    }

    @Override
    public Opened openBeside(Host served) {
        beside = served;
        LinkSession session = (LinkSession) openPrivate();
        return new Opened(session, session.core.host);
    }

    @Override
    public Session openPrivate() {
        LinkSession session = (LinkSession) automaticPlugins(false).open();
        session.exitHook.remove();
        session.core.platforms.linker().leaveExitToProcess(true);
        return session;
    }

    private Session withPlugins(LinkSession session) {
        PluginSource[] sources = plugins.toArray(new PluginSource[0]);
        try {
            if (automaticPlugins && session.core.plugins != null) {
                session.core.plugins.loadWithAutomatic(sources);
            } else {
                session.plugins().load(sources);
            }
            return session;
        } catch (RuntimeException | Error e) {
            session.close();
            throw e;
        }
    }
}
