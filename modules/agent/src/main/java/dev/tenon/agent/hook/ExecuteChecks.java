package dev.tenon.agent.hook;

import static dev.tenon.agent.hook.JdkAccess.method;

import dev.tenon.agent.copy.NoExec;
import java.io.File;
import java.lang.invoke.MethodHandle;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Some loaders ask whether the file that they unpack a library to is executable, and give up before {@code System.load}.
 * A shared library that is no program gets the answer that its permissions give, since the agent can load it.
 */
final class ExecuteChecks {
    private ExecuteChecks() {}

    static List<Hook> hooks() {
        MethodHandle ofFile = method(ExecuteChecks.class, "canExecute", boolean.class, File.class);
        MethodHandle ofPath = method(ExecuteChecks.class, "isExecutable", boolean.class, Path.class);
        return List.of(
                new Hook(Hook.Kind.RESULT, File.class, "canExecute", "", ofFile),
                new Hook(Hook.Kind.RESULT, Files.class, "isExecutable", "", ofPath));
    }

    static boolean canExecute(boolean answer, File file) {
        return answer || NoExec.aloneDeniesExecuting(file);
    }

    static boolean isExecutable(boolean answer, Path path) {
        return answer
                || (path.getFileSystem().equals(FileSystems.getDefault())
                        && NoExec.aloneDeniesExecuting(path.toFile()));
    }
}
