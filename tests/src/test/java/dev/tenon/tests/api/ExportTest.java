package dev.tenon.tests.api;

import static dev.tenon.tests.api.Deployment.JNI;
import static dev.tenon.tests.api.Deployment.JNI_FLAGS;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.ExportOption;
import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem.Kind;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.Symbol;
import dev.tenon.core.SymbolState;
import dev.tenon.tests.app.Natives;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a class loader sees of a library that is exported to it. */
@InProcess("exportTo")
class ExportTest extends SessionFixture {
    private static final String COUNTER = """
            static int count;
            static jint registered(JNIEnv *env, jclass owner) { return 77; }
            ON_LOAD {
                JNIEnv *env;
                (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
                JNINativeMethod method = {"registered", "()I", registered};
                (*env)->RegisterNatives(env, (*env)->FindClass(env, NATIVES), &method, 1);
                note("loaded");
                return JNI_VERSION_1_8;
            }
            NATIVE(next) { return ++count; }
            """;

    private final Deployment app = Deployment.sharingTenon();

    private Path jni(String name, String source) {
        return c(name, JNI + source, JNI_FLAGS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"object", "archive", "shared library"})
    void nativeMethodsBindByNameAndByRegistration(String form) throws Exception {
        Path object = jni("counter", COUNTER);
        library.add(inJar(
                switch (form) {
                    case "object" -> object;
                    case "archive" -> shop.archive("libcounter.a", object);
                    default -> shared("libcounter.so", object);
                }));
        library.exportTo(app.lookup());

        assertThat(notes).containsExactly("loaded");
        assertThat(List.of(app.next(), app.next(), app.call(Natives.class, "registered")))
                .containsExactly(1, 2, 77);
        assertThatThrownBy(Deployment.sharingTenon()::next).isInstanceOf(UnsatisfiedLinkError.class);
    }

    @Test
    void aSharedLibrarysDependencyMayHaveTheNativeMethods() throws Exception {
        shared("libcounter.so", jni("counter", COUNTER));
        shop.shell("gcc -shared -o libshim.so -Wl,--no-as-needed $PWD/libcounter.so")
                .output();
        library.add(inJar(shop.path("libshim.so")));
        library.exportTo(app.lookup());
        library.add(c("later", "int later(void) { return 2; }"));
        library.exportTo(app.lookup());

        assertThat(notes).containsExactly("loaded");
        assertThat(app.next()).isEqualTo(1);
    }

    @Test
    void loaderLookupSeesFunctionsAndVariablesButNothingHiddenOrThreadLocal() {
        library.add(shop.archive("libparts.a", c("parts", """
                int größe = 12;
                _Thread_local int own;
                __attribute__((visibility("hidden"))) int secret(void) { return 5; }
                int shown(void) { return secret() + own; }
                """, "-fPIC")));
        library.exportTo(app.lookup());

        assertThat(callInt(app.names(), "shown")).isEqualTo(5);
        assertThat(app.names().findOrThrow("größe").reinterpret(4).get(ValueLayout.JAVA_INT, 0))
                .isEqualTo(12);
        assertThat(app.names().find("secret")).isEmpty();
        assertThat(app.names().find("own")).isEmpty();
        assertThat(SymbolLookup.loaderLookup().find("shown")).isEmpty();
        assertThat(assertFails(Kind.UNSUPPORTED, () -> exportNames("own"))).hasMessageContaining("thread-local");
        assertThat(assertFails(Kind.UNDEFINED_SYMBOL, () -> exportNames("secret", "absent")))
                .hasMessageContainingAll("'secret': the library hides it", "'absent': the library has no such name");
    }

    @Test
    void anExportedVariableCannotBeReplacedByAFreshOne() {
        Path version = c("version", "int count = 4; int next(void) { return ++count; }");
        ReplaceableUnit unit = library.addReplaceable(version);
        library.exportTo(app.lookup());
        assertThatThrownBy(() -> unit.replace(version, ReplaceableUnit.StaticData.FRESH))
                .isInstanceOf(LinkException.class)
                .hasMessageContaining("'count'");
        unit.replace(version, ReplaceableUnit.StaticData.KEPT);
        unit.discardOldVersions();
        assertThat(callInt(app.names(), "next")).isEqualTo(5);
        assertThat(app.names().findOrThrow("count").reinterpret(4).get(ValueLayout.JAVA_INT, 0))
                .isEqualTo(5);
    }

    private void exportNames(String... names) {
        library.exportTo(app.lookup(), ExportOption.names(List.of(names)));
    }

    @Test
    void aChosenPartLinksOnlyWhatItNeedsAndStillStartsJni() {
        library.add(shop.archive(
                "libparts.a",
                jni("counter", COUNTER),
                c("broken", "int missing(void); int broken(void) { return missing(); }")));
        assertFails(Kind.UNDEFINED_SYMBOL, () -> library.exportTo(app.lookup()));

        exportNames(library.symbols().stream()
                .map(Symbol::name)
                .filter(name -> name.startsWith("Java_"))
                .toArray(String[]::new));
        assertThat(notes).containsExactly("loaded");
        assertThat(app.next()).isEqualTo(1);
        assertThat(library.state("broken")).get().isNotEqualTo(SymbolState.INITIALIZED);
    }

    @Test
    void theLoaderSeesExactlyWhatAnySeriesOfExportsChose() {
        List<String> all = IntStream.range(0, 300).mapToObj(i -> "f" + i).toList();
        library.add(c("many", all.stream().map(name -> "int " + name + " = 1;").collect(Collectors.joining("\n"))));
        Random random = new Random(9);
        Set<String> chosen = new HashSet<>();
        for (int round = 0; round < 12; round++) {
            List<String> part =
                    all.stream().filter(_ -> random.nextInt(12) == 0).toList();
            library.exportTo(app.lookup(), ExportOption.names(part));
            chosen.addAll(part);
            for (String name : all) {
                assertThat(app.names().find(name).map(found -> found.address()).orElse(0L))
                        .as(name)
                        .isEqualTo(
                                chosen.contains(name)
                                        ? library.findOrThrow(name).address()
                                        : 0);
            }
        }
    }

    @Test
    void exportingAgainAddsNewNamesAndStartsJniOnce() {
        library.add(jni("counter", COUNTER));
        library.exportTo(app.lookup());
        library.exportTo(app.lookup());
        library.add(c("later", "int later(void) { return 3; }"));
        library.exportTo(app.lookup());

        assertThat(notes).containsExactly("loaded");
        assertThat(callInt(app.names(), "later")).isEqualTo(3);
    }

    @Test
    void onLoadMayExportTheLibraryAgain() {
        library.add(jni("nested", "ON_LOAD { note(\"loaded\"); hook(0); return JNI_VERSION_1_8; }"));
        hook = _ -> {
            library.exportTo(app.lookup());
            return 0;
        };
        library.exportTo(app.lookup());
        assertThat(notes).containsExactly("loaded");
    }

    @Test
    void eachOfTwoLibrariesHasItsOwnOnLoadCalled() {
        Path counter = shop.archive("libcounter.a", jni("counter", COUNTER));
        Path other = shared("libother.so", jni("other", "ON_LOAD { note(\"other\"); return JNI_VERSION_1_8; }"));
        Library both = newLibrary("both");
        both.add(counter);
        both.add(other);
        assertThat(assertFails(Kind.DUPLICATE_SYMBOL, () -> both.exportTo(app.lookup())))
                .hasMessageContainingAll("JNI_OnLoad", "libcounter.a", "libother.so");
        both.close();

        for (Path input : List.of(counter, other)) {
            Library own = newLibrary("own");
            own.add(input);
            own.exportTo(app.lookup());
        }
        assertThat(notes).containsExactly("loaded", "other");
    }

    @Test
    void plainFunctionsServeSeveralLoadersAndJniOnlyOne() {
        Deployment second = Deployment.sharingTenon();
        library.add(c("plain", "static int count; int plain(void) { return ++count; }"));
        library.exportTo(app.lookup());
        library.exportTo(second.lookup());
        assertThat(List.of(callInt(app.names(), "plain"), callInt(second.names(), "plain")))
                .containsExactly(1, 2);

        library.add(jni("counter", COUNTER));
        library.exportTo(app.lookup());
        assertThat(assertFails(Kind.ALREADY_BOUND, () -> library.exportTo(second.lookup())))
                .hasMessageContaining("another class loader");
    }

    @Test
    void aFailedOnLoadLeavesTheLibraryFreeToClose() {
        library.add(jni("failing", """
                ANNOUNCE("failing")
                ON_LOAD {
                    JNIEnv *env;
                    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
                    if (hook(0)) (*env)->FindClass(env, "no/Such");
                    return JNI_ERR;
                }
                NATIVE(next) { return 1; }
                """));
        LinkException refused = assertFails(Kind.UNIT_FAILED, () -> library.exportTo(app.lookup()));
        assertThat(refused).hasCauseInstanceOf(UnsatisfiedLinkError.class);
        hook = _ -> 1;
        LinkException thrown = assertFails(Kind.UNIT_FAILED, () -> library.exportTo(app.lookup()));
        assertThat(thrown).hasCauseInstanceOf(NoClassDefFoundError.class).hasMessageContaining("no/Such");

        assertThatThrownBy(app::next).isInstanceOf(UnsatisfiedLinkError.class);
        library.close();
        assertThat(notes).containsExactly("+failing", "-failing");
    }

    @Test
    void aLibraryNameIsServedUntilItsLoaderGoes() throws Exception {
        Path object = c("named", "int named(void) { return 8; }");
        library.add(object);
        library.exportTo(app.lookup(), ExportOption.libraryName("tenon-named"));
        library.exportTo(app.lookup(), ExportOption.libraryName(":libtenon-named.so"));
        try (Arena arena = Arena.ofConfined()) {
            assertThat(callInt(SymbolLookup.libraryLookup("libtenon-named.so", arena), "named"))
                    .isEqualTo(8);
        }

        Deployment second = Deployment.sharingTenon();
        Library rival = newLibrary("rival");
        rival.add(c("rival", "int named(void) { return 9; }"));
        assertThat(assertFails(
                        Kind.ALREADY_BOUND,
                        () -> rival.exportTo(second.lookup(), ExportOption.libraryName("tenon-named"))))
                .hasMessageContaining("libtenon-named.so");
        assertFails(Kind.ALREADY_BOUND, () -> rival.exportTo(second.lookup(), ExportOption.libraryName(":libc.so.6")));
        assertThat(second.names().find("named")).isEmpty();

        app.undeploy();
        Deployment.await("the library to close", () -> isClosed(library));
        rival.exportTo(second.lookup(), ExportOption.libraryName("tenon-named"));
        try (Arena arena = Arena.ofConfined()) {
            assertThat(callInt(SymbolLookup.libraryLookup("libtenon-named.so", arena), "named"))
                    .isEqualTo(9);
        }
    }

    static boolean isClosed(Library library) {
        try {
            var _ = library.symbols();
            return false;
        } catch (IllegalStateException closed) {
            return true;
        }
    }

    @Test
    void aSharedLibraryMayBeExportedUnderItsOwnName() {
        c("own", "int own(void) { return 4; }", "-fPIC");
        shop.shell("gcc -shared -Wl,-soname,libtenon-own.so -o libtenon-own.so own.o")
                .output();
        library.add("libtenon-own.so", bytes(shop.path("libtenon-own.so")));
        library.exportTo(app.lookup(), ExportOption.libraryName("tenon-own"));
        try (Arena arena = Arena.ofConfined()) {
            assertThat(callInt(SymbolLookup.libraryLookup("libtenon-own.so", arena), "own"))
                    .isEqualTo(4);
        }
    }

    @Test
    void aDescriptorWhoseNumberAResidentLibraryHadIsPassedOver() {
        c("resident", "int resident(void) { return 1; }", "-fPIC");
        shop.shell("gcc -shared -Wl,-z,nodelete -o libresident.so resident.o").output();
        library.add(jni("counter", COUNTER));
        library.initialize();
        try (Library first = newLibrary("first")) {
            first.add("libresident.so", bytes(shop.path("libresident.so")));
            assertThat(callInt(first, "resident")).isEqualTo(1);
        }
        library.exportTo(app.lookup());
        assertThat(app.next()).isEqualTo(1);
    }

    @Test
    void theSystemsLibrariesAndDiscardedSectionsDoNotGetInTheWay() {
        Library collected = newLibrary("collected", LibraryOption.gcSections(List.of("kept")));
        collected.add(c("parts", """
                double cbrt(double);
                int missing(void);
                volatile double cube = 27;
                int kept(void) { return cbrt(cube); }
                int dropped(void) { return missing(); }
                """, "-ffunction-sections"));
        collected.addLibrary("m");
        collected.addLibrary("c");
        collected.addLibrary("stdc++");
        collected.exportTo(app.lookup());
        assertThat(callInt(app.names(), "kept")).isEqualTo(3);
        assertThat(app.names().find("dropped")).isEmpty();
    }

    @Test
    void machOCodeIsExportedByItsCNames() {
        library.add(shop.compile(
                "clang-22",
                "apple.c",
                "int Java_dev_tenon_tests_app_Natives_next(void) { return 5; }",
                "--target=x86_64-apple-macos11"));
        library.exportTo(app.lookup());
        assertThat(app.next()).isEqualTo(5);
    }

    @Test
    void coffCodeIsRefusedBeforeAnyOfItRuns() {
        library.add(shop.compile(
                "clang-22", "windows.c", "int one(void) { return 1; }", "--target=x86_64-pc-windows-msvc"));
        assertThat(assertFails(Kind.UNSUPPORTED, () -> library.exportTo(app.lookup())))
                .hasMessageContainingAll("calling convention", "Library.downcall");
        assertThat(library.state("one")).contains(SymbolState.NEVER_SEARCHED);
    }

    @Test
    void lazyAndReplaceableFunctionsStaySoOnceExported() {
        library.add(c("deferred", "int deferred(void) { return 3; }"), InputOption.LAZY);
        ReplaceableUnit unit = library.addReplaceable(jni("first", "NATIVE(next) { return 1; }"));
        library.exportTo(app.lookup());
        assertThat(app.next()).isEqualTo(1);
        unit.replace(jni("second", "NATIVE(next) { return 2; }"), ReplaceableUnit.StaticData.KEPT);
        assertThat(app.next()).isEqualTo(2);
        assertThat(callInt(app.names(), "deferred")).isEqualTo(3);
    }

    @Test
    void misuseIsRefused() {
        library.add(jni("counter", COUNTER));
        for (MethodHandles.Lookup weak :
                List.of(MethodHandles.publicLookup(), MethodHandles.lookup().in(Natives.class))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> library.exportTo(weak))
                    .withMessageContaining("MethodHandles.lookup()");
        }
        for (String name : List.of("", ":", "lib/z", "libz.so", "libz.so.1")) {
            assertThatIllegalArgumentException().isThrownBy(() -> ExportOption.libraryName(name));
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        library.exportTo(app.lookup(), ExportOption.libraryName("a"), ExportOption.libraryName("b")));
        library.close();
        assertThatIllegalStateException().isThrownBy(() -> library.exportTo(app.lookup()));
        assertThat(notes).isEmpty();
    }

    @Test
    void theHostsTripleGivesCodeThatRuns() {
        assertThat(session.classifier()).isEqualTo("linux-x86_64");
        library.add(shop.compile("clang-22", "one.c", "int one(void) { return 1; }", "--target=" + session.triple()));
        assertThat(callInt(library, "one")).isEqualTo(1);
    }
}
