package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A forked child shares code and constants with the JVM, which may use them again when no child can. */
class ForkTest extends SessionFixture {
    /** A child closes its descriptors, waits, and then calls the function. Its answer comes through shared memory. */
    private static final String CONTROL = """
            #define _GNU_SOURCE
            #include <pthread.h>
            #include <semaphore.h>
            #include <sys/mman.h>
            #include <sys/prctl.h>
            #include <sys/resource.h>
            #include <sys/wait.h>
            #include <unistd.h>
            static struct child { sem_t go; int answer; } *children;
            static int processes[100], count;
            int (*function)(int);
            AT_START(prctl(PR_SET_CHILD_SUBREAPER, 1); children = mmap(0, 100 * sizeof *children, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0))

            int spawn(int generations) {
                struct child *child = &children[count];
                sem_init(&child->go, 1, 0);
                if ((processes[count] = fork()) == 0) {
                    closefrom(0);
                    if (generations > 1 && fork()) _exit(0);
                    alarm(100);
                    sem_wait(&child->go);
                    child->answer = function(0);
                    _exit(0);
                }
                if (generations > 1) waitpid(processes[count], 0, 0), processes[count] = -1;
                return count++;
            }

            int finish(int child) {
                sem_post(&children[child].go);
                waitpid(processes[child], 0, 0);
                return children[child].answer;
            }

            static void before_fork(void) { hook(0); }
            int hook_forks(void) { return pthread_atfork(before_fork, 0, 0); }

            int allow_descriptors(int most) {
                struct rlimit limit;
                getrlimit(RLIMIT_NOFILE, &limit);
                limit.rlim_cur = most;
                return setrlimit(RLIMIT_NOFILE, &limit);
            }
            """;

    private static final String TENANT = "const int table[5000] = {N}; int f(int i) { return table[i] + N; }";

    private byte[] tenant = {};
    private byte[] filler = {};

    private record Tenant(Library library, long code, long constants) {}

    private void prepare() {
        library.add(c("control", CONTROL));
        library.initialize();
        tenant = bytes(c("tenant", TENANT, "-DN=21"));
        filler = bytes(c("filler", TENANT, "-DN=1"));
    }

    private Tenant link(byte[] object) {
        Library own = session.newLibrary("tenant");
        own.add("tenant.o", object);
        return new Tenant(
                own, own.findOrThrow("f").address(), own.findOrThrow("table").address());
    }

    private int call(String function, int argument) {
        return callInt(library.findOrThrow(function), argument);
    }

    private int spawn(Tenant called, int generations) {
        store(library.findOrThrow("function"), called.code());
        return call("spawn", generations);
    }

    /** Links other code until some of it lies where the closed tenant's constants did. */
    private boolean isReused(Tenant closed) throws InterruptedException {
        Thread.sleep(5); // Tenon asks after children once in a millisecond at most.
        List<Tenant> fillers = new ArrayList<>();
        boolean reused = false;
        while (!reused && fillers.size() < 120) {
            fillers.add(link(filler));
            reused = Math.abs(fillers.getLast().constants() - closed.constants()) < 5000 * Integer.BYTES;
        }
        fillers.forEach(one -> one.library().close());
        return reused;
    }

    private void assertKeptUntilFinished(Tenant closed, int child) throws InterruptedException {
        assertThat(isReused(closed)).as("reused under a child").isFalse();
        assertThat(call("finish", child)).isEqualTo(42);
        assertThat(isReused(closed)).as("reused after the child").isTrue();
    }

    @Test
    @OwnJvm
    void memoryIsKeptForAChildOrGrandchildWithNoDescriptorsAndThenReused() throws InterruptedException, IOException {
        prepare();
        long descriptors = Mappings.descriptors();
        for (int generations = 1; generations <= 2; generations++) {
            Tenant seen = link(tenant);
            int child = spawn(seen, generations);
            seen.library().close();
            assertThat(Mappings.descriptors()).isEqualTo(descriptors);
            assertKeptUntilFinished(seen, child);
        }
    }

    @Test
    @OwnJvm
    void childKeepsOnlyWhatItSaw() throws InterruptedException {
        prepare();
        Tenant early = link(tenant);
        Tenant lasting = link(tenant);
        int first = spawn(early, 1);
        early.library().close();
        Tenant late = link(tenant);
        int second = spawn(late, 1);
        late.library().close();
        int third = spawn(lasting, 1);
        lasting.library().close();

        assertKeptUntilFinished(late, second);
        assertKeptUntilFinished(early, first);
        assertKeptUntilFinished(lasting, third);
    }

    @Test
    @OwnJvm
    void manyChildrenAtOnceAllKeepTheirCode() throws InterruptedException {
        prepare();
        List<Tenant> closed = new ArrayList<>();
        for (int child = 0; child < 80; child++) {
            closed.add(link(tenant));
            spawn(closed.getLast(), 1);
            closed.getLast().library().close();
        }
        for (int child = 0; child < 79; child++) {
            link(filler);
            assertThat(call("finish", child)).isEqualTo(42);
        }
        assertKeptUntilFinished(closed.getLast(), 79);
    }

    @Test
    @OwnJvm
    void codeThatIsLinkedWhileAForkIsUnderWayIsKeptToo() throws InterruptedException {
        prepare();
        List<Tenant> linked = new ArrayList<>();
        hook = _ -> {
            linked.add(link(tenant));
            store(library.findOrThrow("function"), linked.getFirst().code());
            return 0;
        };
        call("hook_forks", 0);
        int child = call("spawn", 1);
        linked.getFirst().library().close();
        assertKeptUntilFinished(linked.getFirst(), child);
    }

    @Test
    @OwnJvm
    void memoryIsKeptWhileTheKernelCannotBeAsked() throws InterruptedException {
        prepare();
        Tenant seen = link(tenant);
        // A first round loads the classes, which the JVM could not open later.
        int earlier = spawn(seen, 1);
        seen.library().close();
        assertKeptUntilFinished(seen, earlier);

        seen = link(tenant);
        int child = spawn(seen, 1);
        call("allow_descriptors", 0);
        seen.library().close();
        boolean reused = isReused(seen);
        call("allow_descriptors", 1000);
        assertThat(reused).isFalse();
        assertKeptUntilFinished(seen, child);
    }
}
