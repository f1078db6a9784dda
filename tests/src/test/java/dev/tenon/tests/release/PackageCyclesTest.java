package dev.tenon.tests.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * No package depends on one that depends on it, with two exceptions that a sealed API makes necessary. {@code core} and
 * {@code core.spi} count as one, since callbacks are handed libraries, and libraries are handed callbacks. And a sealed
 * type names what implements it, as {@code Inspection}'s factories name what does their work.
 */
class PackageCyclesTest {
    private static final Pattern CLASS_NAME = Pattern.compile("dev/tenon/([a-z0-9_/]+)/[A-Z]");
    private static final String API = "core";

    /** For each package, those that it uses, each with a class that does so. */
    private final Map<String, Map<String, String>> uses = new TreeMap<>();

    @Test
    void thereIsNoCycleAmongTenonsPackages() throws IOException {
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(Workshop.IMAGE.resolveSibling("jars"), "tenon-*")) {
            for (Path path : jars) {
                try (JarFile jar = new JarFile(path.toFile())) {
                    for (JarEntry entry : jar.stream()
                            .filter(entry -> entry.getName().matches("dev/.*\\.class"))
                            .toList()) {
                        note(ClassFile.of().parse(jar.getInputStream(entry).readAllBytes()));
                    }
                }
            }
        }
        assertThat(uses.get("platform/elf/link")).containsKeys("platform/elf/read", "jitlink/link", API);
        assertThat(usesOnCycles()).isEmpty();
    }

    @Test
    void aCycleThroughThreePackagesIsFound() {
        uses.putAll(Map.of("a", Map.of("b", "A"), "b", Map.of("c", "B"), "c", Map.of("a", "C", "d", "C")));
        assertThat(usesOnCycles()).containsExactly("A uses b", "B uses c", "C uses a");
    }

    private void note(ClassModel type) {
        String name = type.thisClass().asInternalName();
        String own = packageOf(name.substring("dev/tenon/".length(), name.lastIndexOf('/')));
        boolean namesItsImplementation =
                type.findAttribute(Attributes.permittedSubclasses()).isPresent() || name.endsWith("/Inspection");
        if (own.equals(API) && namesItsImplementation) {
            return;
        }
        for (PoolEntry constant : type.constantPool()) {
            Matcher used = CLASS_NAME.matcher(constant instanceof Utf8Entry text ? text.stringValue() : "");
            while (used.find()) {
                if (!packageOf(used.group(1)).equals(own)) {
                    uses.computeIfAbsent(own, _ -> new TreeMap<>()).put(packageOf(used.group(1)), name);
                }
            }
        }
    }

    private static String packageOf(String folder) {
        return folder.equals("core/spi") ? API : folder;
    }

    private List<String> usesOnCycles() {
        List<String> found = new ArrayList<>();
        uses.forEach((user, used) -> used.forEach((target, example) -> {
            if (reaches(target, user, new HashSet<>())) {
                found.add(example + " uses " + target);
            }
        }));
        return found;
    }

    private boolean reaches(String from, String goal, Set<String> seen) {
        return from.equals(goal)
                || (seen.add(from)
                        && uses.getOrDefault(from, Map.of()).keySet().stream()
                                .anyMatch(next -> reaches(next, goal, seen)));
    }
}
