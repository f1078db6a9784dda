package dev.tenon.agent.copy;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks the kernel how a file is mounted. The loader's message does not tell, and is in the user's language. */
final class Mounts {
    private static final int ESCAPE_DIGITS = 3;

    private record Mount(String id, String parent, String point, boolean isNoExec) {}

    private Mounts() {}

    /** The mount point of a file that is mounted {@code noexec}; otherwise null. */
    static @Nullable String noExecPointOf(File file) {
        try (InputStream table = new FileInputStream("/proc/self/mountinfo")) {
            String text = new String(table.readAllBytes(), StandardCharsets.UTF_8);
            Mount mount = visibleOf(mountsAbove(file.toPath().toRealPath().toString(), text));
            return mount != null && mount.isNoExec ? mount.point : null;
        } catch (IOException | InvalidPathException _) {
            return null;
        }
    }

    private static List<Mount> mountsAbove(String path, String table) {
        List<Mount> above = new ArrayList<>();
        for (String line : table.split("\n", 0)) {
            String[] fields = line.split(" ", 0); // id, parent, device, root, mount point, options, ...
            String point = unescape(fields[4]);
            if (point.equals("/") || path.equals(point) || path.startsWith(point + "/")) {
                above.add(new Mount(fields[0], fields[1], point, ("," + fields[5] + ",").contains(",noexec,")));
            }
        }
        return above;
    }

    /** Walks down as a lookup of the path does: of two mounts on one parent, the higher hides the other. */
    private static @Nullable Mount visibleOf(List<Mount> above) {
        Mount reached = null;
        while (true) {
            Mount next = null;
            for (Mount mount : above) {
                boolean follows = reached == null ? isTopmost(mount, above) : isChild(mount, reached);
                if (follows && (next == null || mount.point.length() <= next.point.length())) {
                    next = mount;
                }
            }
            if (next == null) {
                return reached;
            }
            reached = next;
        }
    }

    private static boolean isTopmost(Mount mount, List<Mount> all) {
        for (Mount other : all) {
            if (isChild(mount, other)) {
                return false;
            }
        }
        return true;
    }

    /** The root of a namespace may be its own parent. */
    private static boolean isChild(Mount mount, Mount parent) {
        return mount.parent.equals(parent.id) && !mount.id.equals(parent.id);
    }

    /** White space and backslashes are written in octal. */
    private static String unescape(String field) {
        StringBuilder text = new StringBuilder(field);
        for (int at = text.indexOf("\\"); at >= 0; at = text.indexOf("\\", at + 1)) {
            int end = at + 1 + ESCAPE_DIGITS;
            text.replace(at, end, Character.toString(Integer.parseInt(text, at + 1, end, 8)));
        }
        return text.toString();
    }
}
