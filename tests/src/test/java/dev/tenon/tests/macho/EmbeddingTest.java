package dev.tenon.tests.macho;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.NativeException;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class EmbeddingTest extends MachOFixture {
    private final Session session = Session.open();
    private final Library library = session.newLibrary("mac");

    @AfterEach
    void closeSession() {
        session.close();
    }

    /** A library with a counter that outlives the code under test. */
    private Library witness() {
        Library witness = session.newLibrary("witness");
        witness.add(c(
                "witness",
                "static int seen; int note(int n) { return seen = seen * 10 + n; } int notes(void) { return seen; }",
                "-fPIC"));
        return witness;
    }

    @Test
    void namesAreThoseOfCAndVariablesHaveSizes() {
        library.add(machO("names.c", """
                long first[3] = {1}, second[5] = {2};
                __attribute__((visibility("hidden"))) int secret = 1;
                __thread int own;
                int run(int n) { return n + first[0] + secret; }"""));
        assertThat(callInt(library.findOrThrow("run"), 40)).isEqualTo(42);
        assertThat(library.findOrThrow("second").get(ValueLayout.JAVA_LONG, 0)).isEqualTo(2);
        assertThat(library.findOrThrow("first").byteSize()).isBetween(24L, 32L);
        assertThat(library.find("_run")).isEmpty();
        assertThat(library.find("secret")).isEmpty();
        assertThatThrownBy(() -> library.find("own")).hasMessageContaining("thread-local");
    }

    @Test
    void closingRunsDestructorsAndCallsCrossToElf() {
        Library witness = witness();
        library.linkAgainst(witness);
        Unit unit = library.add(machO("loud.cpp", """
                API int note(int);
                static struct Loud { Loud() { note(1); } ~Loud() { note(4); } } loud;
                static void last() { note(3); }
                __attribute__((used, section("__DATA,__mod_term_func"))) static void (*terminator)() = last;
                API int run() { return note(2); }"""));
        assertThat(callInt(library, "run")).isEqualTo(12);
        unit.close();
        assertThat(callInt(witness, "notes")).isEqualTo(1234);
    }

    @Test
    void threadLocalOfAnEarlierBatchIsSharedAndDestroyedWithItsThread() {
        Library witness = witness();
        library.linkAgainst(witness);
        library.add(machO("owner.c", "__thread int count = 5; int peek(void) { return count; }"));
        assertThat(callInt(library, "peek")).isEqualTo(5);
        library.add(machO("user.cpp", """
                API int note(int), pthread_create(void **, void *, void *(*)(void *), void *), pthread_join(void *, void **);
                API int pthread_key_create(unsigned long *, void (*)(void *)), pthread_setspecific(unsigned long, void *);
                extern __thread int count;
                static unsigned long key = -1;
                static void *work(void *) {
                    thread_local struct Loud { ~Loud() { note(++count); } } loud;
                    pthread_setspecific(key, &key);
                    return 0;
                }
                API int run() {
                    void *thread;
                    pthread_key_create(&key, [](void *) { note(1); });
                    pthread_create(&thread, 0, work, 0);
                    pthread_join(thread, 0);
                    return count += 2;
                }"""));
        assertThat(callInt(library, "run")).isEqualTo(7);
        assertThat(callInt(library, "peek")).isEqualTo(7);
        assertThat(callInt(witness, "notes")).isEqualTo(61);
    }

    @Test
    void copyOfAnInlineFunctionThatLostIsLeftOut() {
        library.add(machO(
                "first.cpp",
                "__attribute__((noinline)) inline int shared() { return 1; } API int one() { return shared(); }",
                "-O0"));
        library.add(machO(
                "second.cpp",
                "int missing(); __attribute__((noinline)) inline int shared() { return missing(); } API int two() { return shared() + 1; }",
                "-O0"));
        assertThat(callInt(library, "two")).isEqualTo(2);
    }

    @Test
    void localTypeKeepsItsNameUnlessAnotherOfThatNameIsLinked() {
        Path object = machO("local.cpp", """
                namespace std { struct type_info { virtual ~type_info(); const char *name; }; }
                namespace { struct Local {}; }
                API int last() {
                  const std::type_info *volatile type = &typeid(Local);
                  return type->name[__builtin_strlen(type->name) - 1];
                }""");
        Library second = session.newLibrary("second");
        Library third = session.newLibrary("third");
        library.add(object);
        second.add(object);
        third.add(object);

        assertThat(third.check()).hasSize(1);
        assertThat(callInt(library, "last")).isEqualTo('E');
        assertThat(callInt(second, "last")).isEqualTo('1');
        library.close();
        second.close();
        assertThat(callInt(third, "last")).isEqualTo('E');
    }

    @Test
    void localTypeIsTheSameInEveryVersionOfAUnit() {
        String source = """
                struct Base { virtual ~Base() {} };
                namespace { struct Local : Base {}; }
                static Base *kept;
                API int owns() { kept = kept ? kept : new Local; return VERSION * 10 + !!dynamic_cast<Local *>(kept); }""";
        Path first = machO("first.cpp", source, "-DVERSION=1");
        Path second = machO("second.cpp", source, "-DVERSION=2");
        for (Library each : List.of(library, session.newLibrary("namesake"))) {
            ReplaceableUnit unit = each.addReplaceable(first);
            assertThat(callInt(each, "owns")).isEqualTo(11);
            unit.replace(second, ReplaceableUnit.StaticData.KEPT);
            assertThat(callInt(each, "owns")).isEqualTo(21);
        }
    }

    @Test
    void weakImportTakesAnArchiveMember() {
        machO("member.c", "int optional(void) { return 5; }");
        library.add(
                machO(
                        "user.c",
                        "int optional(void) __attribute__((weak_import)); int run(void) { return optional ? optional() : 0; }"));
        library.add(archive("libmember.a", "member.o"));
        assertThat(callInt(library, "run")).isEqualTo(5);
    }

    @Test
    void indirectSymbolIsAnAliasOfAnotherObjectsName() {
        library.add(machO("alias.S", ".globl _other\n_other = _real"));
        library.add(machO("real.c", "int real(void) { return 8; }"));
        library.add(machO("user.c", "int other(void); int run(void) { return other(); }"));
        assertThat(callInt(library, "run")).isEqualTo(8);
    }

    @Test
    void exceptionFromAConstructorOrAGuardedCallBecomesAJavaException() {
        library.add(machO("thrower.cpp", "API int run() { throw 3; }", "-femit-dwarf-unwind=no-compact-unwind"));
        MethodHandle run = library.guardedDowncall(library.findOrThrow("run"), FunctionDescriptor.ofVoid());
        assertThatThrownBy(() -> run.invokeWithArguments()).isInstanceOf(NativeException.class);
        library.add(machO("early.cpp", "int fail() { throw 4; } static int value = fail();"));
        assertThatThrownBy(library::initialize)
                .isInstanceOf(LinkException.class)
                .hasMessageContaining("early.o");
    }

    @Test
    void libraryTakesTheFormatOfAFileBeforeThatIsAdded() {
        Path object = machO("math.c", "double cbrt(double); int run(int n) { return cbrt(n); }");
        Library early = session.newLibrary("early", LibraryOption.formatOf(object));
        early.addLibrary("m");
        early.add(object);
        assertThat(callInt(early.findOrThrow("run"), 64)).isEqualTo(4);
        assertThatThrownBy(() -> early.add(c("elf", "int elf;")))
                .hasMessageContaining("is ELF, but library early is Mach-O");
    }
}
