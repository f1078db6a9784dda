package dev.tenon.tests.bitcode;

import static dev.tenon.tests.support.Calls.callInt;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * Compiles value.o in this JVM, which keeps plugins and options for good, and prints what value() returns. Each argument
 * is a session's plugins and options, or OLD>NEW to rename a file.
 */
final class PassPluginEmbedder {
    private PassPluginEmbedder() {}

    public static void main(String[] steps) throws IOException {
        for (String step : steps) {
            String[] files = step.split(">", -1);
            if (files.length == 2) {
                Files.move(Path.of(files[0]), Path.of(files[1]), StandardCopyOption.REPLACE_EXISTING);
            } else {
                System.out.println(valueWith(step.split(" ", -1)));
            }
        }
    }

    private static String valueWith(String[] settings) {
        Session.Builder builder = Session.builder().compileInProcess(true);
        for (String word : settings) {
            if (word.startsWith("-")) {
                builder.llvmOption(word);
            } else if (!word.isEmpty()) {
                builder.passPlugin(Path.of(word));
            }
        }
        try (Session session = builder.open()) {
            Library library = session.newLibrary("embedded");
            library.add(Path.of("value.o"));
            return Integer.toString(callInt(library, "value"));
        } catch (LinkException e) {
            return e.problems().getFirst().message();
        }
    }
}
