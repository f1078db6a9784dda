package dev.tenon.cli;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.List;

/** Failures that are the command's and not the linker's: a bad line, an unreadable file, a source that is wrong. */
final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String[] messages;

    CommandException(List<String> messages) {
        super(String.join("\n", messages));
        this.messages = messages.toArray(new String[0]);
    }

    CommandException(String message) {
        this(List.of(message));
    }

    CommandException(String failedAction, IOException cause) {
        this(failedAction + ": " + reason(cause));
        initCause(cause);
    }

    static CommandException unsupported(String option, String reason) {
        return new CommandException("unsupported option '" + option + "': " + reason);
    }

    static CommandException missingValue(String option) {
        return new CommandException("option '" + option + "' needs a value");
    }

    List<String> messages() {
        return List.of(messages);
    }

    private static String reason(IOException cause) {
        return switch (cause) {
            case NoSuchFileException _ -> "No such file or directory";
            case AccessDeniedException _ -> "Permission denied";
            case FileSystemException other -> String.valueOf(other.getReason());
            // After a failed spawn, the JDK goes on with a page of guesses.
            default -> String.valueOf(cause.getMessage()).split("\n", 2)[0];
        };
    }
}
