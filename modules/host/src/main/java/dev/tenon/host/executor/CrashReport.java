package dev.tenon.host.executor;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.core.Problem;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What an executor has written of its end: the last fields of {@code struct control}. Any of it may be garbage. */
record CrashReport(MemorySegment fields) {
    // The values of enum cause.
    private static final int SIGNAL = 1;
    private static final int STACK_OVERFLOW = 2;
    private static final int EXIT = 3;
    private static final int THREAD_EXIT = 4;
    private static final int TOO_MANY_THREADS = 5;

    private static final long NUMBER = 4;
    private static final long CODE = 8;
    private static final long FAULT_ADDRESS = 12;
    private static final long FRAME_COUNT = 20;
    private static final long FRAMES = 28;
    private static final int MOST_FRAMES = 32;
    private static final int FILE_SIZE = 240;
    private static final int NAME_SIZE = 1024;
    private static final int FRAME_SIZE = 2 * Long.BYTES + FILE_SIZE + NAME_SIZE;

    private static final List<String> SIGNALS = List.of(
            "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"
                    .split(" ", -1));

    /** A linked function is named as if its library and its unit were a namespace. */
    private static final Pattern UNIT = Pattern.compile("^(.*?)\\[(.*?: .*?)]::(.*)$");

    boolean hasBegun() {
        return (int) Control.INT.getVolatile(fields, 0L) != 0;
    }

    /** Completes "the executor ". The status is that of {@code waitpid}, or negative if it is not known. */
    String cause(int status) {
        int number = fields.get(JAVA_INT, NUMBER);
        return switch (fields.get(JAVA_INT, 0)) {
            case SIGNAL -> "got " + nameOf(number) + detailOf(number);
            case STACK_OVERFLOW -> "had a stack overflow (" + nameOf(number) + ")";
            case EXIT -> "called exit(" + number + ")";
            case THREAD_EXIT -> "ended a thread in the middle of a call, as pthread_exit does";
            case TOO_MANY_THREADS ->
                "has more than " + Control.FIRST_UPCALL_CHANNEL + " threads of its own that call Java";
            default -> causeOf(status);
        };
    }

    private static String causeOf(int status) {
        if (status < 0) {
            return "has ended";
        }
        int signal = status & 0x7f;
        return signal != 0 ? "was killed by " + nameOf(signal) : "called exit(" + (status >> 8 & 0xff) + ")";
    }

    private static String nameOf(int signal) {
        return signal >= 1 && signal <= SIGNALS.size() ? "SIG" + SIGNALS.get(signal - 1) : "signal " + signal;
    }

    /** A code above zero means that the processor raised the signal. */
    private String detailOf(int signal) {
        boolean isFault = fields.get(JAVA_INT, CODE) > 0;
        return switch (nameOf(signal)) {
            case "SIGABRT" -> " (abort)";
            case "SIGSEGV", "SIGBUS" ->
                isFault ? " at address 0x" + Long.toHexString(fields.get(JAVA_LONG, FAULT_ADDRESS)) : "";
            default -> "";
        };
    }

    /** A line for each frame, but for Tenon's own. Each begins with a line break. */
    String backtrace(UnaryOperator<String> demangler) {
        StringBuilder lines = new StringBuilder();
        for (long i = 0; i < Math.min(fields.get(JAVA_LONG, FRAME_COUNT), MOST_FRAMES); i++) {
            MemorySegment frame = fields.asSlice(FRAMES + i * FRAME_SIZE, FRAME_SIZE);
            String offset = "+0x" + Long.toHexString(frame.get(JAVA_LONG, Long.BYTES));
            String file = textOf(frame.asSlice(2 * Long.BYTES, FILE_SIZE));
            String name = textOf(frame.asSlice(2 * Long.BYTES + FILE_SIZE));
            if (file.equals("tenon-executor") || name.contains("__tenon_")) {
                continue;
            }
            file = file.substring(file.lastIndexOf('/') + 1);
            String place = file.isEmpty()
                    ? "0x" + Long.toHexString(frame.get(JAVA_LONG, 0))
                    : name.isEmpty() ? file + offset : placeOf(demangler.apply(name), offset, file);
            lines.append("\n    at ").append(Problem.printable(place));
        }
        return lines.toString();
    }

    private static String placeOf(String function, String offset, String file) {
        Matcher unit = UNIT.matcher(function);
        return unit.find()
                ? unit.group(1) + unit.group(3) + offset + " in " + unit.group(2)
                : function + offset + " in " + file;
    }

    private static String textOf(MemorySegment field) {
        String text = new String(field.toArray(JAVA_BYTE), StandardCharsets.UTF_8);
        return text.substring(0, Math.max(0, text.indexOf(0)));
    }
}
