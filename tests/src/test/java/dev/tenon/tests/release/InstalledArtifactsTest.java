package dev.tenon.tests.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Page;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Installs a clone of the working tree into a Maven repository of its own, and builds projects outside the checkout with
 * the dependencies that docs/installing.md gives.
 */
@Tag("artifacts")
class InstalledArtifactsTest {
    private static final String VERSION = System.getProperty("tenon.version");
    private static final String JDK = System.getProperty("java.home");
    private static final String TENONS_ACCESS = "--enable-native-access=dev.tenon.host,dev.tenon.stubs";

    private static final String LINKS_ZLIB = """
            import dev.tenon.core.*;
            import java.lang.foreign.*;
            public class Main {
                public static void main(String[] arguments) throws Throwable {
                    try (Session session = Session.open()) {
                        Library z = session.newLibrary("z");
                        z.addLibrary(":libz.a");
                        var type = FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG);
                        System.out.println((long) z.downcall(z.findOrThrow("compressBound"), type).invokeExact(1000L));
                        for (String file : arguments) {
                            Library other = session.newLibrary(file);
                            other.add(java.nio.file.Path.of(file));
                            System.out.println(other.findOrThrow("answer").get(ValueLayout.JAVA_INT, 0));
                        }
                    }
                }
            }
            """;

    private static final String READS_BITCODE = """
            import dev.tenon.lto.Bitcode;
            public class Main {
                public static void main(String[] arguments) throws Exception {
                    System.out.println(Bitcode.read(java.nio.file.Path.of(arguments[0])).dependentLibraries());
                }
            }
            """;

    private static Workshop shop;

    @BeforeAll
    static void installAndBuildProjects(@TempDir Path folder) {
        shop = new Workshop(folder, 900);
        // Links spare a second download of everything that is not Tenon's.
        sh("""
                mkdir -p repository/dev
                for group in "$DOWNLOADS"/*; do [ "${group##*/}" = dev ] || ln -s "$group" repository; done
                for group in "$DOWNLOADS"/dev/*; do [ "${group##*/}" = tenon ] || ln -s "$group" repository/dev; done

                git init --quiet --bare origin.git
                git --git-dir origin.git --work-tree "$ROOT" add --all
                git --git-dir origin.git --work-tree "$ROOT" -c user.name=test -c user.email=test commit --quiet -m tree
                git clone --quiet "file://$PWD/origin.git" clone
                clone/scripts/maven --quiet --threads 2 -Dmaven.test.skip=true install \\
                    --projects '!tests,!bench,!jlink-image,!examples/jni,!examples/jextract'
                """);

        List<String> dependencies = Page.named("docs/installing.md").blocksIn("xml");
        assertThat(dependencies).hasSize(3);
        shop.write("pom.xml", pom("all", """
                <packaging>pom</packaging>
                <modules><module>usual</module><module>small</module><module>reader</module></modules>
                """));
        project("usual", dependencies.get(0), LINKS_ZLIB);
        shop.write("usual/src/main/java/module-info.java", "module app { requires dev.tenon; }");
        project("small", dependencies.get(1), LINKS_ZLIB);
        project("reader", dependencies.get(2), READS_BITCODE);
        shop.write("reader/src/main/java/module-info.java", "module app { requires dev.tenon.lto; }");
        sh("mvn --batch-mode --quiet compile exec:exec --projects usual,small,reader");

        shop.write("answer.c", "#pragma comment(lib, \"m\")\nint answer = 42;");
        sh("""
                clang-22 -flto -c answer.c -o ir.o
                sed -i 1d answer.c
                clang-22 --target=x86_64-apple-macos11 -c answer.c -o macho.o
                clang-22 --target=x86_64-pc-windows-msvc -c answer.c -o coff.o
                """);
    }

    @AfterAll
    static void removeLinks() {
        sh("find repository -maxdepth 2 -type l -delete");
    }

    private static String sh(String script) {
        Map<String, String> environment = Map.of(
                "ROOT",
                Workshop.ROOT.toString(),
                "DOWNLOADS",
                System.getProperty("maven.downloads"),
                "JAVA_HOME",
                JDK,
                "MAVEN_OPTS",
                "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dmaven.repo.local=" + shop.path("repository"));
        return shop.run(environment, List.of("sh", "-ec", "exec >&2\n" + script))
                .output();
    }

    private static String pom(String name, String contents) {
        return """
                <project>
                  <modelVersion>4.0.0</modelVersion>
                  <groupId>app</groupId><artifactId>%s</artifactId><version>1</version>
                  %s
                </project>
                """.formatted(name, contents);
    }

    private static void project(String name, String dependencies, String main) {
        shop.write(name + "/src/main/java/app/Main.java", "package app;\n" + main);
        shop.write(name + "/pom.xml", pom(name, dependencies + """
                <properties><maven.compiler.release>24</maven.compiler.release></properties>
                <build><plugins>
                  <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
                  <plugin>
                    <artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version>
                    <configuration><compilerArgs><arg>-Xlint:all</arg><arg>-Werror</arg></compilerArgs></configuration>
                  </plugin>
                  <plugin>
                    <groupId>org.codehaus.mojo</groupId><artifactId>exec-maven-plugin</artifactId><version>3.6.4</version>
                    <configuration>
                      <executable>printf</executable><commandlineArgs>%s %classpath</commandlineArgs>
                      <outputFile>${basedir}/path</outputFile>
                    </configuration>
                  </plugin>
                </plugins></build>
                """));
    }

    private static Outcome java(String line) {
        return shop.shell("'%s/bin/java' -XX:TieredStopAtLevel=1 --illegal-native-access=deny %s".formatted(JDK, line));
    }

    private static List<String> jarsOf(String project) throws IOException {
        return Stream.of(Files.readString(shop.path(project + "/path")).strip().split(":"))
                .filter(entry -> entry.endsWith(".jar"))
                .map(entry -> Path.of(entry).getFileName().toString().replace("-" + VERSION + ".jar", ""))
                .toList();
    }

    private static Path installed(String artifact, String ending) {
        return shop.path("repository/dev/tenon/%1$s/%2$s/%1$s-%2$s%3$s".formatted(artifact, VERSION, ending));
    }

    private static List<String> entriesOf(String artifact, String ending) throws IOException {
        try (ZipFile jar = new ZipFile(installed(artifact, ending).toFile())) {
            return jar.stream().map(ZipEntry::getName).toList();
        }
    }

    private static List<String> artifactsWithJars() throws IOException {
        try (Stream<Path> folders = Files.list(shop.path("repository/dev/tenon"))) {
            return folders.map(folder -> folder.getFileName().toString())
                    .filter(artifact -> Files.exists(installed(artifact, ".jar")))
                    .toList();
        }
    }

    @Test
    void oneDependencyLinksEveryFormatOnEitherPath() throws IOException {
        Outcome expected = new Outcome(0, "1013\n42\n42\n42\n", "");
        assertThat(java(TENONS_ACCESS + " -p $(cat usual/path) -m app/app.Main ir.o macho.o coff.o"))
                .isEqualTo(expected);
        assertThat(java("--enable-native-access=ALL-UNNAMED -cp $(cat usual/path) app.Main ir.o macho.o coff.o"))
                .isEqualTo(expected);
        assertThat(jarsOf("usual")).allMatch(jar -> jar.startsWith("tenon"));
    }

    @Test
    void theBomAllowsASmallerSet() throws IOException {
        assertThat(jarsOf("small")).noneMatch(jar -> jar.matches(".*(macho|coff|plugin).*"));
        Outcome outcome = java("--enable-native-access=ALL-UNNAMED -cp $(cat small/path) app.Main macho.o");
        assertThat(outcome.out()).isEqualTo("1013\n");
        assertThat(outcome.err()).contains("add the artifact dev.tenon:tenon-platform-macho");
    }

    @Test
    void theReaderOfBitcodeWorksAlone() throws IOException {
        assertThat(jarsOf("reader")).containsExactly("tenon-lto-metadata");
        assertThat(java("-p $(cat reader/path) -m app/app.Main ir.o")).isEqualTo(new Outcome(0, "[m]\n", ""));
        assertThat(java("-cp $(cat reader/path) app.Main ir.o")).isEqualTo(new Outcome(0, "[m]\n", ""));
    }

    @Test
    void everyJarIsInTheBomAndHasItsLicenceSourcesAndJavadoc() throws IOException {
        String bom = Files.readString(installed("tenon-bom", ".pom"));
        assertThat(artifactsWithJars()).contains("tenon", "tenon-stubs").allSatisfy(artifact -> {
            assertThat(bom).contains("<artifactId>" + artifact + "</artifactId>");
            List<String> entries = entriesOf(artifact, ".jar");
            assertThat(entries).contains("META-INF/LICENSE");
            assertThat(entriesOf(artifact, "-sources.jar"))
                    .containsAll(entries.stream()
                            .filter(entry -> entry.endsWith(".class") && !entry.contains("$"))
                            .filter(entry ->
                                    !entry.startsWith("META-INF/tenon/")) // The agent's copy of other artifacts.
                            .map(entry -> entry.replace(".class", ".java"))
                            .toList());
            assertThat(entriesOf(artifact, "-javadoc.jar")).contains("index.html");
        });
        assertThat(entriesOf("tenon-core", "-javadoc.jar"))
                .contains("dev.tenon.core/dev/tenon/core/Session.html", "dev.tenon.core/dev/tenon/core/spi/Plugin.html")
                .noneMatch(entry -> entry.contains("/kernel/") || entry.contains("/link/"));
        assertThat(entriesOf("tenon-lto-metadata", "-javadoc.jar"))
                .contains("dev.tenon.lto/dev/tenon/lto/Bitcode.html");
    }

    @Test
    void aBuildInAnotherFolderGivesTheSameJars() throws IOException {
        assertThat(artifactsWithJars())
                .filteredOn(artifact -> !artifact.equals("tenon"))
                .isNotEmpty()
                .allSatisfy(artifact -> {
                    Path ours = Workshop.IMAGE.resolveSibling("jars").resolve(artifact + "-" + VERSION + ".jar");
                    assertThat(Files.mismatch(installed(artifact, ".jar"), ours))
                            .as(
                                    "where %s differs; stale classes in this checkout's target folders are one cause",
                                    artifact)
                            .isEqualTo(-1);
                });
    }
}
