package dev.tenon.tests.api;

import dev.tenon.core.link.Host;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/** Opens hosts without a session, for the programs that test what a host does at exit. */
final class Hosts {
    private Hosts() {}

    static Host open() {
        for (Host.Provider provider : ServiceLoader.load(Host.Provider.class, Hosts.class.getClassLoader())) {
            Host host = provider.open();
            if (host != null) {
                return host;
            }
        }
        throw new IllegalStateException("no host for this system");
    }

    /** A loader with its own copy of the class path, and so of Tenon. */
    static URLClassLoader newCopy() throws MalformedURLException {
        List<URL> urls = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    /** Ends this JVM in the way that is named, or leaves that to the caller's return from {@code main}. */
    static void end(String how) throws Exception {
        switch (how) {
            case "return" -> {}
            case "exit" -> System.exit(3);
            case "halt" -> Runtime.getRuntime().halt(4);
            case "virtual" -> Thread.startVirtualThread(() -> System.exit(5)).join();
            case "SIGTERM" -> {
                new ProcessBuilder("sh", "-c", "kill " + ProcessHandle.current().pid()).start();
                Thread.sleep(Long.MAX_VALUE);
            }
            default -> throw new IllegalArgumentException(how);
        }
    }
}
