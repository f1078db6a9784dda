package dev.tenon.tests.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.spark.NativeFunction;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Applications of their own, started as {@code spark-submit} starts them. */
class SubmitTest {
    private static final String JAVA = System.getProperty("java.home") + "/bin/java";
    private static final String EXAMPLE =
            SparkHome.ROOT.resolve("examples/spark/target/words.jar").toString();
    private static final String ONE_EXECUTOR = "local-cluster[1,1,1024]";

    @TempDir
    Path folder;

    /** The script, which is in no jar, asks Spark's launcher for a command and runs that. */
    private Outcome submit(String master, String executorOptions, String... arguments) {
        List<String> launcher = new ArrayList<>(List.of(
                JAVA,
                "-cp",
                SparkHome.FOLDER + "/jars/*",
                "org.apache.spark.launcher.Main",
                "org.apache.spark.deploy.SparkSubmit",
                "--master",
                master,
                "--driver-java-options",
                SparkHome.QUICK_JVM,
                "--conf",
                "spark.task.maxFailures=1",
                "--conf",
                "spark.executor.extraJavaOptions=" + SparkHome.QUICK_JVM + executorOptions));
        SparkHome.SETTINGS.forEach((name, value) -> launcher.addAll(List.of("--conf", name + "=" + value)));
        launcher.addAll(List.of(arguments));
        List<String> command =
                List.of(Processes.outputOf(folder, launcher).split("\n", 2)[1].split("\0"));
        return Processes.run(folder, Map.of(), command, 5 * Processes.SECONDS);
    }

    @Test
    void theExampleRuns() {
        assertThat(submit("local-cluster[2,1,1024]", "", EXAMPLE).output()).containsPattern("\\| +2000\\| +500\\.0\\|");
    }

    @Test
    void anExecutorWithAnOldJavaSaysSo() throws IOException {
        Path old;
        try (Stream<Path> installed = Files.list(Path.of("/usr/lib/jvm"))) {
            old = installed
                    .filter(home -> home.getFileName().toString().startsWith("java-17-openjdk"))
                    .findFirst()
                    .orElseThrow();
        }

        Outcome outcome = submit(ONE_EXECUTOR, "", "--conf", "spark.executorEnv.JAVA_HOME=" + old, EXAMPLE);

        assertThat(outcome.err())
                .containsPattern(
                        "Exception in thread \"main\" .*native function '\\w+': it needs Java 24 or later .* is Java 17");
    }

    @Test
    void anExecutorOnAnUnsupportedHostSaysSo() {
        assertThat(submit(ONE_EXECUTOR, " -Dos.arch=riscv64", EXAMPLE).err())
                .containsPattern("Exception in thread \"main\" .*native function 'count_words': .*riscv64");
    }

    @Test
    void theEndOfAnApplicationUnloadsThoughItsJvmGoesOn() {
        Path log = folder.resolve("log");
        Path object = Inputs.counted(1, log);

        Outcome outcome = submit(
                "local[2]",
                "",
                "--jars",
                SparkHome.tenonsJars(),
                "--class",
                Application.class.getName(),
                Inputs.build("application.jar", "\"$JAVA_HOME/bin/jar\" cf application.jar -C \"$S\" dev")
                        .toString(),
                object.toString(),
                log.toString());

        assertThat(outcome.output()).matches("\\+(\\d+)\n-\\1\n");
    }

    public static final class Application {
        private Application() {}

        public static void main(String[] arguments) throws IOException, InterruptedException {
            SparkSession spark = SparkSession.builder().getOrCreate();
            NativeFunction.scalar("counted", "(bigint) -> bigint")
                    .from(Path.of(arguments[0]))
                    .register(spark);
            spark.sql("SELECT counted(id) FROM range(0, 8, 1, 8)").collectAsList();
            spark.stop();
            Path log = Path.of(arguments[1]);
            while (Files.readAllLines(log).size() < 2) {
                Thread.sleep(50);
            }
            System.out.print(Files.readString(log));
        }
    }
}
