package dev.tenon.tests.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.tools.nsc.Main;

/** Compiles the Scala of docs/spark.md as one program, which must print the page's blocks of text. */
class ManualTest extends WithSession {
    private static List<String> blocksIn(String language, String page) {
        return Pattern.compile("^```" + language + "\n(.*?)^```$", Pattern.MULTILINE | Pattern.DOTALL)
                .matcher(page)
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    @Test
    void theExamplesPrintWhatThePageSays(@TempDir Path folder) throws Exception {
        String page = Files.readString(SparkHome.ROOT.resolve("docs/spark.md"));
        for (String source : blocksIn("c", page)) {
            Inputs.object(source.lines().findFirst().orElseThrow().replaceAll("// (\\w+)\\.c", "$1.o"), source);
        }
        Path program = Files.writeString(folder.resolve("Manual.scala"), """
                object Manual {
                  def run(spark: org.apache.spark.sql.SparkSession, out: java.io.PrintStream): Unit = Console.withOut(out) {
                %s
                  }
                }
                """.formatted(
                String.join("", blocksIn("scala", page)).replace("Path.of(", "Path.of(\"" + Inputs.FOLDER + "\", ")));
        assertThat(Main.process(new String[] {
                    "-cp", System.getProperty("java.class.path"), "-d", folder.toString(), program.toString()
                }))
                .isTrue();

        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            loader.loadClass("Manual")
                    .getMethod("run", SparkSession.class, PrintStream.class)
                    .invoke(null, spark, new PrintStream(printed, true, StandardCharsets.UTF_8));
        }

        assertThat(printed.toString(StandardCharsets.UTF_8))
                .isNotEmpty()
                .isEqualTo(String.join("", blocksIn("text", page)));
    }
}
