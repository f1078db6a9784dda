package dev.tenon.platform.ir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Compiler;
import dev.tenon.host.llvm.LlvmInstallation;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompileCacheTest extends IrTestBase {
    private static final long ROOMY = 1 << 20;

    private IrCompiler cached(int level, String cpu, long limit) {
        return new IrCompiler(new Compiler.Settings(
                level, cpu, false, true, folder.resolve("cache"), limit, null, List.of(), List.of()));
    }

    /** Being closed, this one can start no child, and so answers only from the cache. */
    private IrCompiler hitsOnly(String cpu) {
        IrCompiler compiler = new IrCompiler(new Compiler.Settings(
                2, cpu, false, false, folder.resolve("cache"), ROOMY, null, List.of(), List.of()));
        compiler.close();
        return compiler;
    }

    private List<File> entries() {
        return List.of(folder.resolve("cache").toFile().listFiles());
    }

    @Test
    void hitNeedsNoChildWhateverTheFileIsCalled() {
        byte[] object = cached(2, "native", ROOMY).compile(alone(returning(1)));
        byte[] bitcode = cached(2, "native", ROOMY).assemble(returning(1));
        Compiler.Module renamed = moduleOf("other.ll", returning(1).bytes());
        assertThat(hitsOnly("native").compile(alone(renamed))).isEqualTo(object);
        assertThat(hitsOnly("native").assemble(renamed)).isEqualTo(bitcode);
        assertThatThrownBy(() -> hitsOnly("").compile(alone(renamed))).isInstanceOf(LinkException.class);
    }

    @Test
    void everythingThatShapesTheObjectIsInTheKey() {
        List<Compiler.Module> main = List.of(returning(1));
        List<Compiler.Job> jobs = List.of(
                alone(returning(1)),
                alone(returning(2)),
                new Compiler.Job(main, List.of(text("@a = global i8 1")), null, List.of()),
                new Compiler.Job(main, List.of(text("@a = global i8 2")), null, List.of()),
                new Compiler.Job(main, List.of(), Set.of(), List.of()),
                new Compiler.Job(main, List.of(), Set.of("main"), List.of()),
                new Compiler.Job(main, List.of(), null, List.of(Set.of("main"))));
        jobs.forEach(cached(2, "", ROOMY)::compile);
        cached(1, "", ROOMY).compile(jobs.getFirst());
        cached(2, "haswell", ROOMY).compile(jobs.getFirst());
        assertThat(entries()).hasSize(jobs.size() + 2);
    }

    @Test
    void upgradeOfLlvmChangesTheKey() throws Exception {
        Request request = new Request(Request.Product.OBJECT, 0, Passes.STANDARD, new byte[1]);
        File llvm = folder.resolve(write(".so", new byte[1])).toFile();
        byte[] before = CacheKey.of(request, llvm);
        assertThat(llvm.setLastModified(1000)).isTrue();
        assertThat(CacheKey.of(request, llvm)).isNotEqualTo(before);
    }

    private String embedding(String contents, Compiler.Job job) throws Exception {
        Files.writeString(folder.resolve("data"), contents);
        return new String(cached(2, "", ROOMY).compile(job), ISO_8859_1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "asm(\".incbin \" FILE);",
                "asm(\".Include \" FILE);",
                "int f(int x) { asm(\".INCBIN \" FILE); return x + 12345; }",
                "asm(\".macro get how\\n.inc\\\\how \" FILE \"\\n.endm\"); void f(void) { asm(\"get bin\"); }",
                "asm(\".irp how, incbin\\n.\\\\how \" FILE \"\\n.endr\");"
            })
    void moduleWhoseAssemblyReadsAFileIsCompiledEachTime(String source) throws Exception {
        String file = "-DFILE=\"\\\"" + folder.resolve("data") + "\\\"\"";
        Files.writeString(folder.resolve("data"), "");
        for (Compiler.Module module : List.of(c(source, file, "-g"), c(source, file, "-S"))) {
            assertThat(embedding(".ascii \"first\"", alone(module))).contains("first");
            assertThat(embedding(".ascii \"second\"", alone(module))).contains("second");
        }
    }

    @Test
    void assemblyOfHelpersAndOfOtherModulesCountsToo() throws Exception {
        Compiler.Module reader = text("""
                define void @helper() {
                  call void asm sideeffect ".incbin \\22%s\\22", ""()
                  ret void
                }""".formatted(folder.resolve("data")));
        Compiler.Module user = text("declare void @helper() define void @f() { call void @helper() ret void }");
        for (Compiler.Job job : List.of(
                new Compiler.Job(List.of(user), List.of(reader), null, List.of()),
                new Compiler.Job(List.of(user, reader), List.of(), null, List.of()))) {
            assertThat(embedding("first", job)).contains("first");
            assertThat(embedding("second", job)).contains("second");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"x86_64-linux-gnu", "x86_64-apple-macos11"})
    void otherAssemblyAndMereWordsAreKept(String target) throws Exception {
        Compiler.Job job = alone(c("""
                asm(".data; .asciz \\"text\\"; .text");
                const char *words = ".incbin \\"file\\"";
                int f(int x) { asm("add $1, %0" : "+r"(x)); return x; }
                """, "-g", "--target=" + target));
        assertThat(cached(2, "", ROOMY).compile(job)).isEqualTo(hitsOnly("").compile(job));
    }

    /** The first release stored every result, and did not name its maker. */
    @Test
    void entryThatNamesNoMakerIsCheckedWhenItIsFound() throws Exception {
        Compiler.Module reader = c("void f(void) { asm(\".incbin \\\"" + folder.resolve("data") + "\\\"\"); }", "-S");
        byte[] stored = {1, 2, 3};
        for (Compiler.Module module : List.of(returning(1), reader)) {
            Request request = new Request(Request.Product.OBJECT, 2, Passes.STANDARD, module.bytes());
            byte[] key = CacheKey.of(request, LlvmInstallation.find(null, module.origin()));
            new CompileCache(folder.resolve("cache").toFile(), ROOMY).store(key, stored, new CompileCache.Maker(0, 0));
        }
        for (File entry : entries()) {
            byte[] bytes = Files.readAllBytes(entry.toPath());
            Files.write(entry.toPath(), Arrays.copyOf(bytes, bytes.length - 3 * Long.BYTES));
        }
        assertThat(hitsOnly("").compile(alone(returning(1)))).isEqualTo(stored);
        assertThat(embedding("today", alone(reader))).contains("today");
    }

    @Test
    void llvmThatIsRebuiltWithItsSizeAndTimeMissesAndOneThatIsCopiedHits() throws Exception {
        Request request = new Request(
                Request.Product.OBJECT, 0, Passes.STANDARD, returning(1).bytes());
        CompileCache cache = new CompileCache(folder.resolve("cache").toFile(), ROOMY);
        File llvm = install(1);
        byte[] key = CacheKey.of(request, llvm);
        new CachedResults(cache, llvm).store(key, request, new byte[1]);
        assertThat(new CachedResults(cache, install(1)).find(key, request)).hasSize(1);
        assertThat(CacheKey.of(request, install(2))).isEqualTo(key);
        assertThat(new CachedResults(cache, llvm).find(key, request)).isNull();
    }

    private File install(int contents) throws Exception {
        File llvm = folder.resolve("libLLVM.so").toFile();
        // The kernel's clock for files ticks only every few milliseconds.
        for (long before = FileStamp.of(llvm); FileStamp.of(llvm) == before; ) {
            Files.write(llvm.toPath(), new byte[] {(byte) contents});
            assertThat(llvm.setLastModified(1000)).isTrue();
        }
        return llvm;
    }

    @Test
    void fileThatAnOptionNamesIsReadEachTime() throws Exception {
        Path options = folder.resolve("options");
        Compiler.Job job = alone(text("define void @f() { ret void }"));
        try (IrCompiler compiler = new IrCompiler(new Compiler.Settings(
                2, "", false, false, folder.resolve("cache"), ROOMY, null, List.of(), List.of("@" + options)))) {
            Files.writeString(options, "-align-all-functions=2");
            byte[] first = compiler.compile(job);
            Files.writeString(options, "-align-all-functions=9");
            assertThat(compiler.compile(job)).isNotEqualTo(first);
        }
        assertThat(List.of(
                        "-pgo-test-profile-file=gone", "-polly-import", "-own=a/b", "-own=rules.txt", "-own=" + folder))
                .allMatch(option -> OutsideFiles.mayBeNamedBy(List.of(option)));
        assertThat(OutsideFiles.mayBeNamedBy(List.of("-polly", "-inline-threshold=500", "-ratio=0.5")))
                .isFalse();
    }

    @Test
    void damagedEntryIsCompiledAgain() throws Exception {
        Compiler.Job job = alone(returning(1));
        byte[] object = cached(2, "", ROOMY).compile(job);
        Path entry = entries().getFirst().toPath();
        byte[] sound = Files.readAllBytes(entry);
        for (int at : new int[] {0, 40, sound.length / 2, sound.length - 1}) {
            byte[] flipped = sound.clone();
            flipped[at] ^= 1;
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(sound, at))) {
                Files.write(entry, damaged);
                assertThat(cached(2, "", ROOMY).compile(job)).isEqualTo(object);
                assertThat(entry).hasBinaryContent(sound);
            }
        }
    }

    @Test
    void leastRecentlyUsedEntryAndAbandonedDraftsGo() throws Exception {
        cached(2, "", ROOMY).compile(alone(returning(1)));
        assertThat(entries().getFirst().setLastModified(1000)).isTrue();
        long limit = entries().getFirst().length() * 5 / 2;
        cached(2, "", limit).compile(alone(returning(2)));
        Path draft = Files.createFile(folder.resolve("cache/1" + CacheTrimmer.DRAFT_SUFFIX));
        Path foreign = Files.createFile(folder.resolve("cache/notes.txt"));
        entries().forEach(file -> file.setLastModified(Math.min(file.lastModified(), 2000)));

        hitsOnly("").compile(alone(returning(1)));
        cached(2, "", limit).compile(alone(returning(3)));

        assertThat(draft).doesNotExist();
        assertThat(foreign).exists();
        assertThat(hitsOnly("").compile(alone(returning(1)))).isNotEmpty();
        assertThat(hitsOnly("").compile(alone(returning(3)))).isNotEmpty();
        assertThatThrownBy(() -> hitsOnly("").compile(alone(returning(2)))).isInstanceOf(LinkException.class);
    }

    @Test
    void folderThatCannotBeWrittenDoesNotFailTheCompile() throws Exception {
        Files.createFile(folder.resolve("cache"));
        assertThat(cached(2, "", ROOMY).compile(alone(returning(1)))).isEqualTo(compile(returning(1)));
    }

    @Test
    void cachesThatShareAFolderNeverGiveAWrongResult() {
        IntStream.range(0, 400).parallel().forEach(i -> {
            CompileCache cache = new CompileCache(folder.toFile(), 50_000);
            byte[] key = {(byte) (i % 7)};
            byte[] result = new byte[10_000];
            Arrays.fill(result, key[0]);
            cache.store(key, result, new CompileCache.Maker(1, 2));
            CompileCache.Entry found = cache.find(key);
            assertThat(found == null || Arrays.equals(found.result(), result)).isTrue();
        });
    }
}
