package dev.tenon.tests.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * In jitlink and the platforms, linking sees a process only as a {@code Target}, and running only as an {@code
 * Executor}. So code can come to run in another process with no change to layout or relocation.
 */
class LinkingApartFromRunningTest {
    private static final Pattern CLASS_NAME = Pattern.compile("(?:dev/tenon|java/lang/foreign)/[\\w/$]+");

    /** A platform's own package joins the two, as jitlink's does. Every other package, also a new one, is linking. */
    private static final Pattern RUNNING =
            Pattern.compile("dev/tenon/(jitlink(/exec)?|platform/\\w+(/runtime)?)/[^/]+");

    /** It calls LLVM, and no linked code. */
    private static final String COMPILER = "dev/tenon/platform/ir/";

    /** All that linking may know of the host. The loader's nested types are what a target takes and returns. */
    private static final Pattern TARGET = Pattern.compile(
            "dev/tenon/host/(Target|CodeMemory.*|Block|AddressNames|Alignment|UnitRecord"
                    + "|RuntimeSymbols|ExecutableRuntime.*|StartPolicy|DynamicLoader(\\$(Export|TlsAddress|TlsBlock|TlsQuery))?)");

    private static final Set<String> OTHER_WAYS_IN = Set.of(
            "dev/tenon/core/link/Host",
            "dev/tenon/core/link/SessionContext",
            "java/lang/foreign/Linker",
            "java/lang/foreign/Arena");

    /** For each class of jitlink and the platforms, those that it names. */
    private static final Map<String, Set<String>> USES = new TreeMap<>();

    @BeforeAll
    static void readClasses() throws IOException {
        Path folder = Workshop.IMAGE.resolveSibling("jars");
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(folder, "tenon-{jitlink,platform}-*")) {
            for (Path path : jars) {
                try (JarFile jar = new JarFile(path.toFile())) {
                    for (JarEntry entry : Collections.list(jar.entries())) {
                        if (entry.getName().matches("dev/.*\\.class")
                                && !entry.getName().startsWith(COMPILER)) {
                            USES.put(
                                    entry.getName().replace(".class", ""),
                                    namesIn(jar.getInputStream(entry).readAllBytes()));
                        }
                    }
                }
            }
        }
    }

    private static Set<String> namesIn(byte[] classFile) {
        Set<String> names = new TreeSet<>();
        for (PoolEntry constant : ClassFile.of().parse(classFile).constantPool()) {
            Matcher used = CLASS_NAME.matcher(constant instanceof Utf8Entry text ? text.stringValue() : "");
            while (used.find()) {
                names.add(used.group());
            }
        }
        return names;
    }

    private static boolean isRunning(String name) {
        return RUNNING.matcher(name).matches();
    }

    private static boolean isForbiddenToLinking(String name) {
        return isRunning(name)
                || OTHER_WAYS_IN.contains(name)
                || (name.startsWith("dev/tenon/host/") && !TARGET.matcher(name).matches());
    }

    @Test
    void linkingUsesNothingOfRunning() {
        assertThat(USES).containsKeys("dev/tenon/jitlink/layout/PartLink", "dev/tenon/platform/coff/link/X86Relocator");
        List<String> found = USES.entrySet().stream()
                .filter(user -> !isRunning(user.getKey()))
                .flatMap(user -> user.getValue().stream()
                        .filter(LinkingApartFromRunningTest::isForbiddenToLinking)
                        .map(used -> user.getKey() + " uses " + used))
                .toList();
        assertThat(found).isEmpty();
    }

    @Test
    void onlyTheWiringKnowsThatTheProcessIsTheJvms() {
        assertThat(usersOf("dev/tenon/host/NativeMemory")).isEmpty();
        assertThat(usersOf("dev/tenon/host/NativeHost")).containsExactly("dev/tenon/jitlink/BatchLinker");
    }

    @Test
    void runningCodeWouldBeCaught() {
        assertThat(USES.get("dev/tenon/platform/elf/runtime/SharedLibraries"))
                .filteredOn(LinkingApartFromRunningTest::isForbiddenToLinking)
                .contains("dev/tenon/host/Executor", "dev/tenon/jitlink/exec/Execution");
    }

    private static List<String> usersOf(String name) {
        return USES.keySet().stream()
                .filter(user -> USES.get(user).contains(name))
                .toList();
    }
}
