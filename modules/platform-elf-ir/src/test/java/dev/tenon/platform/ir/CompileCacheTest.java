package dev.tenon.platform.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Compiler;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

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
        Request request = new Request(
                Request.Product.OBJECT, 0, "", Passes.STANDARD, List.of(new byte[1]), List.of(), null, List.of());
        File llvm = folder.resolve(write(".so", new byte[1])).toFile();
        byte[] before = CacheKey.of(request, llvm);
        assertThat(llvm.setLastModified(1000)).isTrue();
        assertThat(CacheKey.of(request, llvm)).isNotEqualTo(before);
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
            cache.store(key, result);
            byte[] found = cache.find(key);
            assertThat(found == null || Arrays.equals(found, result)).isTrue();
        });
    }
}
