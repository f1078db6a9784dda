package dev.tenon.tests.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Workshop;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChangeType;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;

/** Compares the public API in a repository's working tree with that of one of its commits. */
final class ApiBaseline {
    private static final List<String> PACKAGES = List.of("dev.tenon.core", "dev.tenon.core.spi", "dev.tenon.lto");
    private static final Map<String, String> SOURCES = Map.of(
            "dev.tenon.core", "modules/core/src/main/java", "dev.tenon.lto", "modules/lto-metadata/src/main/java");
    /** Other modules implement these, and a type can be sealed only within its own. */
    private static final Pattern UNSEALED_VIEWS =
            Pattern.compile("dev.tenon.core.spi.(Graph\\w+|LinkGraph|PluginContext|Platform\\$\\w+)");

    private ApiBaseline() {}

    /** What japicmp reports if code that used the commit's API could break, compiled or as source. */
    static Optional<String> breaksSince(String commit, Path repository, Path scratch) {
        new Workshop(scratch)
                .run(
                        Map.of("REPOSITORY", repository.toString(), "COMMIT", commit),
                        List.of(
                                "sh",
                                "-ec",
                                "mkdir old; git -C \"$REPOSITORY\" archive \"$COMMIT\" modules >old.tar; tar -xf old.tar -C old"))
                .output();
        JApiCmpArchive old = compile(scratch.resolve("old"), scratch.resolve("old-classes"), commit);
        JApiCmpArchive now = compile(repository, scratch.resolve("new-classes"), "the working tree");

        Options options = Options.newDefault();
        options.setOutputOnlyModifications(true);
        options.setNoAnnotations(true);
        options.setOldArchives(List.of(old));
        options.setNewArchives(List.of(now));
        options.addIncludeFromArgument(Optional.of(String.join(";", PACKAGES)), true);
        List<JApiClass> broken =
                new ArrayList<>(new JarArchiveComparator(JarArchiveComparatorOptions.of(options)).compare(old, now));
        broken.removeIf(type -> !isBroken(type));
        return broken.isEmpty() ? Optional.empty() : Optional.of(new StdoutOutputGenerator(options, broken).generate());
    }

    /** Users cannot implement these, or are told not to, so a new method harms nobody. */
    private static boolean isTenonsOwn(JApiClass type) {
        return UNSEALED_VIEWS.matcher(type.getFullyQualifiedName()).matches()
                || type.getOldClass()
                        .map(old -> old.getAttribute("PermittedSubclasses"))
                        .isPresent();
    }

    private static boolean isBroken(JApiClass type) {
        return !type.isBinaryCompatible()
                || Stream.of(
                                List.of(type),
                                type.getMethods(),
                                type.getConstructors(),
                                type.getFields(),
                                type.getInterfaces())
                        .<JApiCompatibility>flatMap(List::stream)
                        .flatMap(part -> part.getCompatibilityChanges().stream())
                        .filter(change -> !change.isSourceCompatible())
                        .anyMatch(change -> change.getType() != JApiCompatibilityChangeType.METHOD_ADDED_TO_INTERFACE
                                || !isTenonsOwn(type));
    }

    private static JApiCmpArchive compile(Path tree, Path classes, String version) {
        String annotations = NullMarked.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath();
        List<String> arguments =
                new ArrayList<>(List.of("-proc:none", "-nowarn", "-d", classes.toString(), "-p", annotations));
        List<String> contents = new ArrayList<>(List.of("--create", "--no-compress", "--file", classes + ".jar"));
        SOURCES.forEach((module, folder) -> {
            arguments.addAll(List.of("--module-source-path", module + "=" + tree.resolve(folder)));
            contents.addAll(List.of("-C", classes.resolve(module).toString(), "dev"));
        });
        arguments.addAll(List.of("--module", String.join(",", SOURCES.keySet())));
        run("javac", arguments);
        run("jar", contents);
        return new JApiCmpArchive(Path.of(classes + ".jar").toFile(), version);
    }

    private static void run(String tool, List<String> arguments) {
        StringWriter messages = new StringWriter();
        PrintWriter out = new PrintWriter(messages, true);
        int status = ToolProvider.findFirst(tool).orElseThrow().run(out, out, arguments.toArray(String[]::new));
        assertThat(status).as("%s", messages).isZero();
    }
}
