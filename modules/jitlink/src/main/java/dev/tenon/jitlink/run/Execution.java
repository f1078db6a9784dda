package dev.tenon.jitlink.run;

import dev.tenon.core.link.SessionContext;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.NativeHost;
import dev.tenon.jitlink.aarch64.AArch64;
import dev.tenon.jitlink.link.LinkContext;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.runtime.MainArguments;
import dev.tenon.jitlink.x86_64.X86;
import java.util.concurrent.ConcurrentHashMap;

/** All that starts, calls and stops one session's code, whatever its format. */
public record Execution(
        LinkContext context,
        Lifecycle lifecycle,
        GuardedCalls guards,
        EmbeddedLookups lookups,
        ProgramRunner program,
        Afterlife afterlife) {
    public static Execution of(SessionContext session) {
        NativeHost host = (NativeHost) session.host();
        HostRuntime runtime = host.newRuntime(session);

        LinkContext context = new LinkContext(
                session,
                host,
                machineOf(host.triple()),
                runtime,
                new MainArguments(session.program(), runtime),
                new ConcurrentHashMap<>(),
                new ConcurrentHashMap<>());
        GuardedCalls guards = new GuardedCalls(context);
        return new Execution(
                context,
                new Lifecycle(context, guards),
                guards,
                new EmbeddedLookups(context),
                new ProgramRunner(context),
                new Afterlife(host));
    }

    private static Machine machineOf(String triple) {
        return switch (triple.substring(0, triple.indexOf('-'))) {
            case "x86_64" -> X86.MACHINE;
            case "aarch64" -> AArch64.MACHINE;
            default -> throw new IllegalStateException("jitlink has no package for " + triple);
        };
    }
}
