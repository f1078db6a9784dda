package dev.tenon.tests.spark;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** An installation of Spark, made of the jars that Maven has fetched. Tenon is not in it, and must travel with a job. */
final class SparkHome {
    static final Path ROOT = Path.of(System.getProperty("tenon.root"));
    static final Path FOLDER = Path.of(System.getenv("SPARK_HOME"));
    static final Path TEST_CLASSES = ROOT.resolve("tests/spark/target/test-classes");

    /** Everything listens on loopback, and nothing gives up on a slow machine. */
    static final Map<String, String> SETTINGS = Map.of(
            "spark.driver.host", "127.0.0.1",
            "spark.driver.bindAddress", "127.0.0.1",
            "spark.ui.enabled", "false",
            "spark.master.rest.enabled", "false",
            "spark.network.timeout", "600s",
            "spark.worker.timeout", "600",
            "spark.sql.shuffle.partitions", "4");

    static final String QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

    private static final List<Path> JARS = Stream.of(
                    System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> entry.endsWith(".jar"))
            .map(Path::of)
            .toList();

    static {
        try {
            if (Files.exists(FOLDER)) {
                PathUtils.deleteDirectory(FOLDER);
            }
            Path jars = Files.createDirectories(FOLDER.resolve("jars"));
            Files.createFile(FOLDER.resolve("RELEASE"));
            for (Path jar : JARS) {
                if (!isTenons(jar)) {
                    Files.createSymbolicLink(jars.resolve(jar.getFileName()), jar);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private SparkHome() {}

    private static boolean isTenons(Path jar) {
        return jar.getFileName().toString().startsWith("tenon");
    }

    /** As {@code --jars} takes them. */
    static String tenonsJars() {
        return String.join(
                ",",
                JARS.stream().filter(SparkHome::isTenons).map(Path::toString).toList());
    }
}
