package dev.tenon.cli;

import dev.tenon.core.InputOption;
import dev.tenon.core.Inspection;
import dev.tenon.core.Library;
import dev.tenon.core.ReplaceableUnit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A source or an object of a running program, and the files whose change makes a new version of it. */
final class WatchedFile {
    private final Input input;
    private final LinkLine line;
    private final String name;
    private final Path file;

    /** As they were when they were last read. One that was written while it was being read has no stamp. */
    private final Map<Path, String> stamps = new HashMap<>();

    private Map<Path, String> lastSeen = Map.of();
    private long readAt;
    private @Nullable ReplaceableUnit unit;
    private byte[] running = {};
    private byte[] newest = {};

    WatchedFile(Input input, LinkLine line, long readAt) {
        this.input = input;
        this.line = line;
        this.readAt = readAt;
        name = input instanceof Input.Source source ? source.path() : ((Input.File) input).path();
        file = Path.of(name).toAbsolutePath();
    }

    static boolean canBe(Input input) {
        if (input instanceof Input.File(String path, List<InputOption> options)
                && !options.contains(InputOption.AS_MEMBER)) {
            String format = Inspection.of(Path.of(path)).format();
            return format.endsWith(" object") || format.endsWith(" bitcode");
        }
        return input instanceof Input.Source source && !source.options().contains(InputOption.AS_MEMBER);
    }

    String name() {
        return name;
    }

    /** A source has been compiled already. */
    void addTo(Library library, SourceCompiler.@Nullable Compiled compiled, InputOption... options) {
        take(compiled == null ? read() : compiled);
        unit = library.addReplaceable(name, newest, options);
        running = newest;
    }

    private SourceCompiler.Compiled read() {
        try {
            return input instanceof Input.Source source
                    ? SourceCompiler.compile(source, line)
                    : new SourceCompiler.Compiled(WholeFiles.read(file), List.of());
        } catch (IOException e) {
            throw new CommandException("cannot read " + name, e);
        }
    }

    private void take(SourceCompiler.Compiled version) {
        newest = version.bytes();
        List<Path> files = new ArrayList<>(version.headers());
        files.add(file);
        stamps.keySet().retainAll(files);
        watch(files);
    }

    private void watch(List<Path> files) {
        for (Path one : files) {
            stamps.putIfAbsent(one, one.toFile().lastModified() < readAt ? stampOf(one) : "");
        }
    }

    /** Tells a file that has been written, or replaced by another, from what it was. */
    private static String stampOf(Path file) {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return attributes.lastModifiedTime().toInstant() + " " + attributes.size() + " " + attributes.fileKey();
        } catch (IOException _) {
            return "missing";
        }
    }

    /** Reads the new version if the files have changed and then come to rest, and says whether it has. */
    boolean refresh() {
        Map<Path, String> now = new HashMap<>();
        for (Path one : stamps.keySet()) {
            now.put(one, stampOf(one));
        }
        boolean due = now.equals(lastSeen) && !now.equals(stamps);
        lastSeen = now;
        if (due) {
            stamps.putAll(now);
            readAt = System.currentTimeMillis();
            newest = running;
            try {
                take(read());
            } catch (CommandException broken) {
                // The cure may be in a header that it did not include before.
                watch(input instanceof Input.Source source ? SourceCompiler.headersOf(source, line) : List.of());
                throw broken;
            }
        }
        return due;
    }

    boolean isOutOfDate() {
        return !Arrays.equals(running, newest);
    }

    void replace() {
        Objects.requireNonNull(unit).replace(name, newest, ReplaceableUnit.StaticData.KEPT);
        running = newest;
    }
}
