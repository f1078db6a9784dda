package dev.tenon.tests.agent;

import static dev.tenon.tests.agent.AgentFixture.AGENT;
import static dev.tenon.tests.agent.AgentFixture.JDK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.ZipFile;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The folders {@code exec} and {@code no exec} have the same libraries. The JDK, in the first, is the reference. */
class AgentTest {
    private static final String NO_EXEC = "no exec";
    private static final String PLAIN = "-Dno.agent";

    private static Workshop shop;

    @BeforeAll
    static void buildLibraries(@TempDir Path folder) {
        shop = new Workshop(folder);
        shop.write("counter.c", """
                #include <jni.h>
                #include <stdio.h>
                static int value;
                static void say(const char *text) { puts(text); fflush(stdout); }
                static void sign(const char *file) { fclose(fopen(file, "w")); }
                __attribute__((destructor)) static void finish(void) { say("destructor"); sign("counter.unloaded"); }
                int count(void) { return ++value; }
                jint Java_dev_tenon_tests_agent_Guest_next(JNIEnv *env, jobject self) { return ++value; }
                jint JNI_OnLoad(JavaVM *vm, void *reserved) {
                    JNIEnv *env;
                    (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8);
                    jclass guest = (*env)->FindClass(env, "dev/tenon/tests/agent/Guest");
                    (*env)->CallStaticVoidMethod(env, guest, (*env)->GetStaticMethodID(env, guest, "started", "()V"));
                    return JNI_VERSION_1_8;
                }
                void JNI_OnUnload(JavaVM *vm, void *reserved) { say("JNI_OnUnload"); sign("counter.stopped"); }
                """);
        shop.write("dependent.c", """
                #include <jni.h>
                int count(void);
                int count_through(void) { return count(); }
                jint JNI_OnLoad(JavaVM *vm, void *reserved) { return JNI_VERSION_1_8; }
                void JNI_OnUnload(JavaVM *vm, void *reserved) {}
                """);
        shop.write("throwing.c", """
                #include <jni.h>
                jint JNI_OnLoad(JavaVM *vm, void *reserved) {
                    JNIEnv *env;
                    (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8);
                    (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/IllegalStateException"), "no licence");
                    return JNI_ERR;
                }
                """);
        shop.shell("""
                mkdir -p exec/path; cd exec
                so() { name=$1; shift; gcc -shared -fPIC -I'%1$s/include' -I'%1$s/include/linux' -o lib$name.so "$@"; }
                so counter ../counter.c -Wl,-soname,libcounter.so.1; ln -s libcounter.so libcounter.so.1
                so beside ../dependent.c libcounter.so '-Wl,-rpath,$ORIGIN'
                so pathless ../dependent.c libcounter.so; cp libpathless.so libelsewhere.so
                so shim -Wl,--no-as-needed libcounter.so '-Wl,-rpath,$ORIGIN'
                so throwing ../throwing.c
                echo 'int plain(void) { return 6; }' | so plain -xc -; cp libplain.so path/libonpath.so
                echo 'extern int missing; int *get(void) { return &missing; }' | so broken -xc -
                echo 'int JNI_OnLoad(void) { return -1; }' | so refusing -xc -
                echo 'int main(void) {}' | gcc -xc -o program -
                echo 'int object;' | gcc -xc -c -o libobject.so -
                printf '%%80s\\n' 'INPUT(libplain.so)' >libscript.so; chmod +x libscript.so
                cp libplain.so libforeign.so; printf '\\363' | dd of=libforeign.so bs=1 seek=18 conv=notrunc
                chmod -x libplain.so; touch empty libempty.so; chmod +x empty libempty.so
                cp -a . '../no exec'
                """.formatted(JDK)).output();
    }

    private static Outcome run(String option, String folder, String... scenarios) {
        shop.shell("rm -f counter.unloaded counter.stopped").output();
        List<String> line = new ArrayList<>(List.of(option, "--enable-native-access=ALL-UNNAMED"));
        line.add("-XX:SoftRefLRUPolicyMSPerMB=0");
        line.addAll(List.of("-Xlog:class+load:file=classes.log", "-Djava.library.path=" + shop.path(folder)));
        line.addAll(List.of("-cp", System.getProperty("java.class.path"), Scenarios.class.getName(), folder));
        line.addAll(List.of(scenarios));
        Map<String, String> environment =
                Map.of("LD_LIBRARY_PATH", shop.path(folder + "/path").toString());
        return AgentFixture.java(shop, JDK, environment, line.toArray(String[]::new));
    }

    private static void assertAsNatively(String... scenarios) {
        String expected = run(PLAIN, "exec", scenarios).output();
        assertThat(run(AGENT, NO_EXEC, scenarios)).isEqualTo(new Outcome(0, expected, ""));
    }

    @Test
    void librariesLoadAndUnloadAsTheyDoNatively() {
        assertAsNatively(
                "everyWayOfLoading",
                "racingThreads",
                "lookupsShareALibraryUntilTheLastArenaCloses",
                "aLookupSharesWithSystemLoadAndOutlastsTheLoader",
                "aLookupSearchesTheLibraryPath",
                "loadingAgainAndAgainLeavesNoMapping",
                "whatJniOnLoadThrowsIsPassedOn",
                "destructorsRunAfterShutdownHooks");
    }

    @Test
    void dependenciesAreSharedAsTheyAreNatively() {
        assertAsNatively(
                "nativeMethodsOfADependency",
                "dependentsShareWhatWasLoadedBefore",
                "aDependencyIsSharedWhenItIsLoadedLater");
    }

    @Test
    void twoClassLoadersGetACopyEach() {
        for (String folder : List.of("exec", NO_EXEC)) {
            assertThat(run(AGENT, folder, "twoLoaders").output().lines().filter(line -> line.startsWith("[")))
                    .containsExactly("[1, 2, 1]", "[2, 3]", "[1, 3]");
        }
    }

    @Test
    void otherFailuresAreUntouchedAndLoadNothingOfTenon() throws IOException {
        Outcome expected = run(PLAIN, NO_EXEC, "otherFailures");
        assertThat(expected.output()).contains("invalid ELF header", "undefined symbol: missing");
        assertThat(run(AGENT, NO_EXEC, "otherFailures")).isEqualTo(expected);
        assertThat(Files.readAllLines(shop.path("classes.log")))
                .anyMatch(line -> line.contains(" dev.tenon.agent."))
                .noneMatch(line -> line.matches(".* dev\\.tenon\\.(?!agent|tests).*"));
    }

    @Test
    void aFailureHasBothCauses() {
        String noExec = Pattern.quote("tenon-agent: " + shop.path(NO_EXEC) + " is mounted noexec");
        assertThat(run(AGENT, NO_EXEC, "failuresOfTheCopy").output())
                .containsPattern("(?s)UnsatisfiedLinkError, [^\n]*failed to map segment[^\n]*\n" + noExec
                        + ".*missing.*LinkException]\n\\[true]\n"
                        + ".*UnsatisfiedLinkError, [^\n]*failed to map segment[^\n]*\n" + noExec
                        + ".*unsupported JNI version.*\n\\[true]\n"
                        + ".*IllegalArgumentException, Cannot open library[^\n]*\n" + noExec
                        + ".*missing.*LinkException]\n\\[true]\n");
    }

    @Test
    void onlyASharedLibraryWithThePermissionCountsAsExecutable() {
        assertThat(run(AGENT, NO_EXEC, "executable").output()).isEqualTo("""
                # executable
                [libcounter.so, true, true]
                [libempty.so, true, true]
                [libplain.so, false, false]
                [program, false, false]
                [empty, false, false]
                [libscript.so, false, false]
                """);
    }

    /** The image has modules of the same names as the agent's, which this application uses too. */
    @Test
    void aNamedModuleKeepsTheRulesOfNativeAccessAndItsOwnTenon() {
        shop.write("app/module-info.java", "module app { requires dev.tenon.core; }");
        shop.write("app/app/Main.java", """
                package app;
                public class Main {
                    public static void main(String[] arguments) {
                        try (var session = dev.tenon.core.Session.open()) {
                            System.load(arguments[0]);
                            System.out.println(java.lang.foreign.SymbolLookup.loaderLookup().find("plain").isPresent());
                            var library = session.newLibrary("own");
                            library.add(java.nio.file.Path.of("exec/libobject.so"));
                            System.out.println(library.find("object").isPresent());
                        } catch (IllegalCallerException e) {
                            System.out.println("denied");
                        }
                        Module classPath = ClassLoader.getSystemClassLoader().getUnnamedModule();
                        System.out.println(classPath.isNativeAccessEnabled() || Object.class.getModule().isOpen("java.lang", classPath));
                    }
                }
                """);
        String[] javac = {
            "-nowarn",
            "-p",
            Workshop.IMAGE.resolveSibling("jars").toString(),
            shop.path("app/module-info.java").toString(),
            shop.path("app/app/Main.java").toString()
        };
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, javac))
                .isZero();

        assertThat(inImage("--enable-native-access=app")).isEqualTo(new Outcome(0, "true\ntrue\nfalse\n", ""));
        assertThat(inImage("--illegal-native-access=deny")).isEqualTo(new Outcome(0, "denied\nfalse\n", ""));
        assertThat(inImage(AGENT).err().lines().filter(line -> line.contains("has been called by")))
                .singleElement()
                .asString()
                .contains("java.lang.System::load has been called by app.Main in module app");
    }

    private static Outcome inImage(String option) {
        String library = shop.path(NO_EXEC + "/libplain.so").toString();
        return AgentFixture.java(
                shop, Workshop.IMAGE, Map.of(), AGENT, option, "-p", "app", "-m", "app/app.Main", library);
    }

    @Test
    void anOldJvmIsToldOnceAndRunsTheApplication() throws IOException {
        try (ZipFile jar = new ZipFile(AGENT.substring(AGENT.indexOf(':') + 1))) {
            byte[] entry = jar.getInputStream(jar.getEntry("dev/tenon/agent/Agent.class"))
                    .readAllBytes();
            assertThat(ClassFile.of().parse(entry).majorVersion()).isEqualTo(ClassFile.JAVA_8_VERSION);
        }
        String source = shop.write(
                        "Old.java", "class Old { public static void main(String[] a) { System.out.print(42); } }")
                .toString();
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "--release", "17", source))
                .isZero();
        Path old = Path.of(
                shop.shell("ls -d /usr/lib/jvm/java-17-openjdk-*").output().strip());

        Outcome outcome = AgentFixture.java(shop, old, Map.of(), AGENT, AGENT, "-cp", ".", "Old");
        assertThat(outcome.output()).isEqualTo("42");
        assertThat(outcome.err().lines())
                .singleElement()
                .asString()
                .contains("needs Java 24 or later, and this is Java 17");
    }
}
