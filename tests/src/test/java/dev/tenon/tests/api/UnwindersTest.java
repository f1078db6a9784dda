package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.UNSUPPORTED;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tenon.core.Library;
import dev.tenon.core.NativeException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A process may have several unwinders and C++ runtimes, and each exception must stay with its own. */
class UnwindersTest extends SessionFixture {
    private static final String THROWER = """
            #include <exception>
            #include <stdexcept>
            static int alive;
            struct Counted { Counted() { alive++; } Counted(const Counted &) { alive++; } ~Counted() { alive--; } };
            struct Error : std::runtime_error, Counted { using runtime_error::runtime_error; };
            API int run(int which) {
                if (which == 0) return alive + 10 * std::uncaught_exceptions() + 100 * !!std::current_exception();
                Counted local;
                if (which == 1) throw Error("plain");
                try { throw Error("again"); } catch (...) { if (which == 2) throw; std::rethrow_exception(std::current_exception()); }
            }
            """;
    private static final String HIDDEN = "-s -Wl,--exclude-libs,ALL ";
    private static final List<String> LLVM_ARCHIVES = List.of("libc++.a", "libc++abi.a", "libunwind.a");

    private Path gnuObject() {
        return cxx("gnu", THROWER, "-fPIC");
    }

    private Path llvmObject() {
        String source = "#define API extern \"C\"\n" + THROWER;
        return shop.compile("clang++-22", "llvm.cpp", source, "-fPIC", "-stdlib=libc++");
    }

    private Library libraryOf(Path object, String... libraries) {
        Library made = newLibrary(object.getFileName() + " " + String.join(" ", libraries));
        made.add(object);
        for (String name : libraries) {
            made.addLibrary(":" + name);
        }
        return made;
    }

    private Library sharedLibrary(String name, Path object, String options) {
        shop.shell("gcc -shared -o " + name + " " + object + " " + options).output();
        return libraryOf(shop.path(name));
    }

    private static MethodHandle guarded(Library library, String name) {
        return library.guardedDowncall(library.findOrThrow(name), FunctionDescriptor.of(JAVA_INT, JAVA_INT));
    }

    private static NativeException thrownBy(MethodHandle call, int argument) {
        return catchThrowableOfType(NativeException.class, () -> call.invoke(argument));
    }

    private static void assertCatchesAndLeavesNothing(Library thrower) throws Throwable {
        MethodHandle run = guarded(thrower, "run");
        assertThat(thrownBy(run, 1)).hasMessage("Error: plain");
        assertThat(thrownBy(run, 2)).hasMessage("Error: again");
        assertThat(thrownBy(run, 3)).hasMessage("Error: again");
        assertThat((int) run.invokeExact(0)).as("left over in %s", thrower).isZero();
    }

    @Test
    @OwnJvm
    void runtimesThatAreLinkedStaticallyShareAProcess() throws Throwable {
        Path gnu = gnuObject();
        Path llvm = llvmObject();
        String llvmArchives = "-l:" + String.join(" -l:", LLVM_ARCHIVES);
        List<Library> throwers = new ArrayList<>();
        throwers.add(libraryOf(gnu));
        throwers.add(libraryOf(gnu, "libstdc++.a", "libgcc_eh.a"));
        throwers.add(libraryOf(llvm, LLVM_ARCHIVES.toArray(String[]::new)));
        throwers.add(sharedLibrary("libgnu.so", gnu, "-l:libstdc++.a -static-libgcc"));
        throwers.add(sharedLibrary("libgnu-hidden.so", gnu, HIDDEN + "-l:libstdc++.a -static-libgcc"));
        throwers.add(sharedLibrary("libllvm-hidden.so", llvm, HIDDEN + llvmArchives));
        for (Library thrower : throwers) {
            assertCatchesAndLeavesNothing(thrower);
        }
    }

    /** The first to load libc++abi binds it for good, so each order is another case. */
    @Test
    @OwnJvm
    void llvmsSharedRuntimeServesObjectsAndThenLibraries() throws Throwable {
        Path llvm = llvmObject();
        assertCatchesAndLeavesNothing(libraryOf(llvm, "libc++.so.1", "libc++abi.so.1"));
        assertCatchesAndLeavesNothing(libraryOf(llvm, "libc++.so.1", "libc++abi.so.1", "libunwind.so.1"));
        assertCatchesAndLeavesNothing(sharedLibrary("libllvm.so", llvm, "-lc++ -l:libunwind.so.1"));
    }

    @Test
    @OwnJvm
    void llvmsSharedRuntimeServesLibrariesAndThenObjects() throws Throwable {
        Path llvm = llvmObject();
        assertCatchesAndLeavesNothing(sharedLibrary("libllvm.so", llvm, "-lc++ -l:libunwind.so.1"));
        assertCatchesAndLeavesNothing(sharedLibrary("libmixed.so", llvm, "-lc++ -lgcc_s"));
        assertCatchesAndLeavesNothing(libraryOf(llvm, "libc++.so.1", "libc++abi.so.1"));
    }

    @Test
    @OwnJvm
    @SuppressWarnings("restricted")
    @InProcess("two sessions in one process")
    void llvmsSharedRuntimeKeepsTheUnwinderThatOtherCodeGaveIt() throws Throwable {
        System.load(shop.shell("clang++-22 -print-file-name=libc++abi.so.1")
                .output()
                .strip());
        Path llvm = llvmObject();
        assertCatchesAndLeavesNothing(sharedLibrary("libmixed.so", llvm, "-lgcc_s -lc++"));
        assertCatchesAndLeavesNothing(libraryOf(llvm, "libc++.so.1", "libc++abi.so.1", "libunwind.so.1"));
        assertThat(assertFails(UNSUPPORTED, libraryOf(llvm, "libc++.so.1", "libc++abi.so.1")::initialize))
                .hasMessageContainingAll("llvm.o", "two unwinders", "add libunwind.so.1");
    }

    @Test
    @OwnJvm
    void gnusSharedRuntimeKeepsItsUnwinder() throws Throwable {
        Path gnu = gnuObject();
        assertCatchesAndLeavesNothing(libraryOf(gnu, "libunwind.so.1"));
        assertCatchesAndLeavesNothing(sharedLibrary("libmixed.so", gnu, "-l:libunwind.so.1 -lstdc++"));
        assertThat(assertFails(UNSUPPORTED, libraryOf(gnu, "libunwind.a")::initialize))
                .hasMessageContainingAll("gnu.o", "two unwinders");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-l:libc++.so.1 -l:libc++abi.so.1", "-l:libc++.so.1 -l:libc++abi.so.1 -l:libunwind.so.1"})
    void programHasTheUnwinderOfItsNativeLink(String libraries) {
        shop.compile("clang++-22", "main.cpp", """
                #include <cstdio>
                #include <dlfcn.h>
                #include <string>
                #include <unwind.h>
                int main() {
                    Dl_info unwinder;
                    dladdr((void *)_Unwind_Resume, &unwinder);
                    auto parse = [](std::string text) { return std::stoi(text + text); };
                    try { return parse("more than fits in a short string"); } catch (std::exception &e) {
                        std::printf("%s, %d\\n", e.what(), std::string(unwinder.dli_fname).find("libgcc") != std::string::npos);
                    }
                }
                """, "-fPIC", "-fno-inline", "-stdlib=libc++");
        assertThat(shop.tenon("run main.o " + libraries).output())
                .isEqualTo(shop.shell("gcc main.o " + libraries + " -o native; ./native")
                        .output());
    }

    @Test
    @OwnJvm
    void exceptionIsEndedByTheRuntimeThatThrewIt() throws Throwable {
        Library inner = libraryOf(gnuObject(), "libstdc++.a");
        library.add(cxx("outer", """
                #include <exception>
                int (*target)(int);
                API int call(int which) { return which ? target(which) + 1 : std::uncaught_exceptions(); }
                """));
        store(library.findOrThrow("target"), inner.findOrThrow("run").address());
        MethodHandle call = guarded(library, "call");
        assertThat(thrownBy(call, 1)).hasMessage("Error: plain");
        assertThat((int) call.invokeExact(0)).isZero();
        assertCatchesAndLeavesNothing(inner);
    }

    @Test
    @OwnJvm
    void exceptionOfAnotherLanguageIsStopped() {
        library.add(shop.compile("gcc", "thrower.m", """
                __attribute__((objc_root_class)) @interface Error { Class isa; } @end
                @implementation Error @end
                id objc_getClass(const char *), class_createInstance(id, unsigned long);
                int run(int x) { @throw class_createInstance(objc_getClass("Error"), 0); }
                """, "-fobjc-exceptions", "-fPIC"));
        library.addLibrary("objc");
        assertThat(thrownBy(guarded(library, "run"), 0)).hasMessage("foreign exception: GNUCOBJC");
    }
}
