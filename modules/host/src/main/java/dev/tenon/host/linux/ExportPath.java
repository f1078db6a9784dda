package dev.tenon.host.linux;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.common.ProcessHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A path by which {@code System.load} can be given a file in memory. The JDK takes all slack out of a path, and will not
 * load one twice, while descriptors' numbers come again and again. So the file gets a second descriptor whose number
 * varies, in one of the four folders of {@code /proc} that list this thread's.
 */
record ExportPath(int descriptor, String path) implements AutoCloseable {
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int SPARE = 16;

    /** Where the last search ended. */
    private static int next;

    /** The count of exports tells when it is worth trying the first numbers again. */
    static synchronized ExportPath of(AnonymousFile file, int exports) {
        List<String> folders = folders();
        long fcntl = DlHandle.globalScope(JvmProcess.INSTANCE).find("fcntl");
        boolean fromStart = next > 2 * exports + SPARE;
        for (next = fromStart ? 0 : next; ; next++) {
            int lowest = file.descriptor() + 1 + next / folders.size();
            int descriptor = (int) ProcessHost.invoke(fcntl, file.descriptor(), F_DUPFD_CLOEXEC, lowest);
            if (descriptor < 0 && fromStart) {
                throw Origin.NONE.error(
                        Problem.Kind.HOST_FAILURE, "cannot export: Too many open files", "hint: see ulimit -n");
            } else if (descriptor < 0) {
                fromStart = true;
                next = -1;
                continue;
            }
            ExportPath candidate = new ExportPath(descriptor, folders.get(next % folders.size()) + descriptor);
            if (!candidate.isAnothersName(file)) {
                next++;
                return candidate;
            }
            candidate.close();
        }
    }

    /** The file itself is loaded already, so the loader has an answer either way. */
    private boolean isAnothersName(AnonymousFile file) {
        try (DlHandle answer = DlHandle.tryOpen(JvmProcess.INSTANCE, path, DlHandle.RTLD_NOLOAD);
                DlHandle own = DlHandle.tryOpen(JvmProcess.INSTANCE, file.name(), DlHandle.RTLD_NOLOAD)) {
            return answer != null && own != null && answer.handle() != own.handle();
        }
    }

    private static List<String> folders() {
        try {
            Path self = Files.readSymbolicLink(Path.of("/proc/thread-self"));
            String process = self.getName(0).toString();
            String thread = self.getFileName().toString();
            return List.of(
                    folder(process, thread), folder(process, process), folder(thread, thread), folder(thread, process));
        } catch (IOException e) {
            throw Origin.NONE.error(Problem.Kind.HOST_FAILURE, "Tenon needs /proc: " + e.getMessage(), e);
        }
    }

    private static String folder(String group, String task) {
        return "/proc/" + group + "/task/" + task + "/fd/";
    }

    @Override
    public void close() {
        JvmProcess.INSTANCE.call(CFunction.CLOSE, descriptor);
    }
}
