package dev.tenon.jitlink.exec;

import dev.tenon.core.link.SessionContext;
import dev.tenon.host.Executor;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.StartPolicy;
import dev.tenon.jitlink.layout.LinkContext;
import dev.tenon.jitlink.machine.Machine;
import org.jspecify.annotations.Nullable;

/**
 * All that starts, calls and stops one session's code, whatever its format. The parts that a small link does not need
 * are made on first use, which spares a fresh JVM their classes.
 */
public final class Execution {
    private final SessionContext session;
    private final Executor executor;
    private final HostRuntime runtime;
    private final LinkContext linking;
    private final Lifecycle lifecycle;
    private final HelperSetup helpers;
    private @Nullable GuardedCalls guards;
    private @Nullable ProgramRunner program;

    public Execution(SessionContext session, Executor executor, HostRuntime runtime, LinkContext linking) {
        this.session = session;
        this.executor = executor;
        this.runtime = runtime;
        this.linking = linking;
        lifecycle = new Lifecycle(this);
        helpers = new HelperSetup(this);
    }

    public SessionContext session() {
        return session;
    }

    public Executor executor() {
        return executor;
    }

    public HostRuntime runtime() {
        return runtime;
    }

    /** What the session's links have in common. */
    public LinkContext linking() {
        return linking;
    }

    public Machine machine() {
        return linking.machine();
    }

    public StartPolicy policy() {
        return linking.policy();
    }

    public Lifecycle lifecycle() {
        return lifecycle;
    }

    public HelperSetup helpers() {
        return helpers;
    }

    public synchronized GuardedCalls guards() {
        guards = guards == null ? new GuardedCalls(this) : guards;
        return guards;
    }

    public synchronized ProgramRunner program() {
        program = program == null ? new ProgramRunner(this) : program;
        return program;
    }
}
