package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The arguments and environment that the user gave, byte for byte. The JVM's copies have lost whatever is not UTF-8, and
 * the launcher has changed some variables. Strings here hold one byte in each character.
 */
final class Invocation {
    /** Before the name of a variable that the launcher set. The value is "=original", or empty if there was none. */
    private static final String SAVED = "TENON_SAVED_";

    private static final String TUNABLES = "GLIBC_TUNABLES";

    private Invocation() {}

    /** On Windows the JVM's copies are all that there is. They are Unicode, and are handed on as UTF-8. */
    static boolean isOnWindows() {
        return File.separatorChar == '\\';
    }

    /** The original of the arguments with which the JVM's command line ends. */
    static List<byte[]> lastArguments(List<String> decoded) {
        if (isOnWindows()) {
            return decoded.stream().map(argument -> argument.getBytes(UTF_8)).toList();
        }
        List<String> all = split(read("/proc/self/cmdline"));
        List<byte[]> last = new ArrayList<>();
        for (String argument : all.subList(all.size() - decoded.size(), all.size())) {
            last.add(argument.getBytes(ISO_8859_1));
        }
        return last;
    }

    static List<byte[]> environment() {
        if (isOnWindows()) {
            return System.getenv().entrySet().stream()
                    .filter(variable -> !variable.getKey().startsWith("=")) // cmd.exe's folder for each drive
                    .map(variable -> (variable.getKey() + "=" + variable.getValue()).getBytes(UTF_8))
                    .toList();
        }
        return environment(read("/proc/self/environ"), System.getenv(TUNABLES));
    }

    /** The user's {@code NAME=value} entries, from the kernel's copy of the JVM's and the JVM's view of the tunables. */
    static List<byte[]> environment(String block, @Nullable String tunables) {
        Map<String, String> variables = new LinkedHashMap<>();
        for (String entry : split(tunables == null ? block : withTunablesRejoined(block, tunables))) {
            int equals = entry.indexOf('=');
            if (equals >= 0) {
                variables.putIfAbsent(entry.substring(0, equals), entry.substring(equals + 1));
            }
        }
        undoLauncher(variables);
        List<byte[]> entries = new ArrayList<>();
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            entries.add((variable.getKey() + "=" + variable.getValue()).getBytes(ISO_8859_1));
        }
        return entries;
    }

    /** Puts back the variables that the launcher set for the JVM's sake. */
    static void undoLauncher(Map<String, String> variables) {
        for (String key : List.copyOf(variables.keySet())) {
            String saved = key.startsWith(SAVED) ? variables.remove(key) : null;
            if (saved == null) {
                continue;
            }
            String name = key.substring(SAVED.length());
            if (saved.isEmpty()) {
                variables.remove(name);
            } else {
                variables.put(name, saved.substring(1));
            }
        }
    }

    // Before 2.39, glibc parses the kernel's copy in place, and leaves a NUL where each colon was.
    private static String withTunablesRejoined(String block, String tunables) {
        int entry = ("\0" + block).indexOf("\0" + TUNABLES + "=");
        if (entry < 0) {
            return block;
        }
        int end = Math.min(entry + TUNABLES.length() + 1 + tunables.length(), block.length());
        return block.substring(0, entry) + block.substring(entry, end).replace('\0', ':') + block.substring(end);
    }

    private static List<String> split(String block) {
        List<String> strings = new ArrayList<>();
        for (int start = 0, end; (end = block.indexOf('\0', start)) >= 0; start = end + 1) {
            strings.add(block.substring(start, end));
        }
        return strings;
    }

    static String read(String file) {
        try (InputStream bytes = new FileInputStream(file)) {
            return new String(bytes.readAllBytes(), ISO_8859_1);
        } catch (IOException e) {
            throw new CommandException("cannot read " + file, e);
        }
    }
}
