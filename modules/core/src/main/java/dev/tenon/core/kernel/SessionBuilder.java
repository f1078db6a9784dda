package dev.tenon.core.kernel;

import dev.tenon.core.Session;
import dev.tenon.core.link.SessionContext.Program;
import dev.tenon.core.spi.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Gathers a session's settings. */
public final class SessionBuilder implements Session.Builder {
    private final List<Platform> platforms = new ArrayList<>();
    private @Nullable Executor executor;
    private @Nullable Program program;

    @Override
    public Session.Builder platform(Platform platform) {
        platforms.add(Objects.requireNonNull(platform));
        return this;
    }

    @Override
    public Session.Builder executor(Executor chosen) {
        executor = Objects.requireNonNull(chosen);
        return this;
    }

    @Override
    public Session.Builder ownProcess(List<byte[]> arguments, List<byte[]> environment) {
        if (arguments.isEmpty()) {
            throw new IllegalArgumentException("a program's arguments begin with its name");
        }
        program = new Program(List.copyOf(arguments), List.copyOf(environment));
        return this;
    }

    @Override
    public Session open() {
        return new LinkSession(new Services(platforms), executor, program);
    }
}
