package dev.tenon.tests.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways in which a tool that makes one jar of many loses the lists of services. */
class FlatJarTest {
    private static final String SERVICES = "META-INF/services/";
    private static final String NOT_MERGED = "META-INF/services of Tenon's jars were not merged";
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    @TempDir
    Path folder;

    static final class Main {
        private Main() {}

        public static void main(String[] arguments) {
            try (Session session = Session.open()) {
                Library z = session.newLibrary("z");
                z.addLibrary(":libz.a");
                System.out.println(z.find("compressBound").isPresent());
            } catch (LinkException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    /** Bytes are kept as Latin-1 text. */
    private static Map<String, String> entriesOf(List<Path> jars, BinaryOperator<String> onClash) throws IOException {
        Map<String, String> entries = new LinkedHashMap<>();
        for (Path path : jars) {
            try (ZipFile jar = new ZipFile(path.toFile())) {
                for (ZipEntry entry : jar.stream().toList()) {
                    String bytes = new String(jar.getInputStream(entry).readAllBytes(), StandardCharsets.ISO_8859_1);
                    entries.merge(entry.getName(), bytes, entry.getName().startsWith(SERVICES) ? onClash : (a, _) -> a);
                }
            }
        }
        return entries;
    }

    private Outcome run(Map<String, String> entries, String... arguments) throws IOException {
        try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(folder.resolve("flat.jar")))) {
            jar.setLevel(0);
            for (Map.Entry<String, String> entry : entries.entrySet()) {
                jar.putNextEntry(new ZipEntry(entry.getKey()));
                jar.write(entry.getValue().getBytes(StandardCharsets.ISO_8859_1));
            }
        }
        Stream<String> jvm = Stream.of(JAVA, "--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1");
        return new Workshop(folder)
                .run(Map.of(), Stream.concat(jvm, Stream.of(arguments)).toList());
    }

    private String runUsualSet(BinaryOperator<String> onClash, Consumer<Map<String, String>> edit) throws IOException {
        Map<String, String> entries;
        try (Stream<Path> jars = Files.list(Workshop.IMAGE.resolveSibling("jars"))) {
            String usual = ".*/tenon-(core|stubs|host|jitlink|lto|platform|plugin-registry)[^/]*";
            entries = entriesOf(
                    jars.filter(jar -> jar.toString().matches(usual)).sorted().toList(), onClash);
        }
        String main = Main.class.getName().replace('.', '/') + ".class";
        entries.put(
                main,
                new String(ClassLoader.getSystemResourceAsStream(main).readAllBytes(), StandardCharsets.ISO_8859_1));
        edit.accept(entries);
        return run(entries, "-cp", "flat.jar", Main.class.getName()).output();
    }

    private String runRelocated(Consumer<Map<String, String>> edit) throws IOException {
        Map<String, String> entries =
                entriesOf(List.of(Workshop.ROOT.resolve("examples/jni/target/words.jar")), (a, _) -> a);
        edit.accept(entries);
        return run(entries, "-jar", "flat.jar", "word").err();
    }

    @Test
    void mergedListsWork() throws IOException {
        assertThat(runUsualSet(String::concat, _ -> {})).isEqualTo("true\n");
    }

    @Test
    void oneListWins() throws IOException {
        assertThat(runUsualSet((first, _) -> first, _ -> {}))
                .contains(NOT_MERGED, "ElfFormat", "ServicesResourceTransformer");
        assertThat(runUsualSet((a, b) -> a.contains(".elf.") ? a : b, _ -> {})).contains(NOT_MERGED, "ArchiveFormat");
    }

    @Test
    void allListsAreDropped() throws IOException {
        assertThat(runUsualSet(String::concat, entries -> entries.keySet().removeIf(name -> name.startsWith(SERVICES))))
                .contains(NOT_MERGED, "LinuxHostProvider");
    }

    @Test
    void oneServiceLosesAList() throws IOException {
        assertThat(runUsualSet((a, b) -> a.contains("Platform") ? a : a + b, _ -> {}))
                .contains(NOT_MERGED, "ElfPlatform");
    }

    @Test
    void theListsAreNotRelocatedWithThePackages() throws IOException {
        assertThat(runRelocated(entries -> entries.keySet().removeIf(name -> name.startsWith(SERVICES))))
                .contains(NOT_MERGED, "example.words.tenon.jitlink.BatchLinker");
        assertThat(runRelocated(entries -> entries.replaceAll((name, text) ->
                        name.startsWith(SERVICES) ? text.replace("example.words.tenon", "dev.tenon") : text)))
                .contains("META-INF/services lists a class", "dev.tenon.host", "relocate them with the packages");
    }
}
