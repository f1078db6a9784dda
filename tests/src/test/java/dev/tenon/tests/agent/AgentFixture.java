package dev.tenon.tests.agent;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs JVMs in a mount namespace of their own, where the folder {@code no exec} is home, and mounted noexec. */
final class AgentFixture {
    static final Path JDK = Path.of(System.getProperty("java.home"));
    static final String AGENT = "-javaagent:" + Workshop.IMAGE.resolve("lib/tenon-agent.jar");

    private static final String MOUNT = "mkdir -p 'no exec'; mount --bind 'no exec' 'no exec'; "
            + "mount -o remount,bind,noexec 'no exec'; exec \"$@\"";

    private AgentFixture() {}

    static Outcome java(Workshop shop, String... arguments) {
        return java(shop, JDK, Map.of(), arguments);
    }

    static Outcome java(Workshop shop, Path jdk, Map<String, String> environment, String... arguments) {
        Path folder = shop.path("no exec");
        List<String> command = new ArrayList<>(List.of("unshare", "-rm", "sh", "-ec", MOUNT, "sh"));
        command.addAll(List.of("env", "-u", "XDG_CACHE_HOME", "HOME=" + folder));
        command.addAll(List.of(jdk.resolve("bin/java").toString(), "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
        command.addAll(List.of("-XX:+UseSerialGC", "-Djava.io.tmpdir=" + folder, "-Duser.home=" + folder));
        command.addAll(List.of(arguments));
        return shop.run(environment, command);
    }
}
