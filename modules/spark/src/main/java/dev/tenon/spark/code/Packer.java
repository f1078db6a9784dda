package dev.tenon.spark.code;

import dev.tenon.core.Inspection;
import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.NativeCrashException;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.core.Symbol;
import dev.tenon.core.SymbolState;
import dev.tenon.lto.Bitcode;
import dev.tenon.lto.BitcodeSymbol;
import dev.tenon.spark.NativeFunctionException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The driver's work on a function's inputs: it sorts them by host, compiles what is IR, and checks the link. */
public final class Packer {
    private static final byte[] THIN_ARCHIVE = "!<thin>\n".getBytes(StandardCharsets.US_ASCII);

    private final Declaration function;
    private final Session compiler;

    /** The function's type, if the input that is being read defines it in IR. */
    private volatile @Nullable String irSignature;

    private Packer(Declaration function, Session compiler) {
        this.function = function;
        this.compiler = compiler;
        compiler.plugins().load(Code.transformingIr((name, ir) -> noteSignature(ir)));
    }

    /** The bytes of a {@link Code} for each host, by its {@linkplain Session#classifier classifier}. */
    public static Map<String, byte[]> pack(Declaration function, List<Input> inputs) {
        try (Session compiler = Session.open()) {
            return new Packer(function, compiler).pack(inputs);
        } catch (LinkException | NativeCrashException | IOException e) {
            throw function.error(e);
        }
    }

    private record Read(Input input, Inspection contents) {
        Stream<Inspection> objects() {
            return contents.members().isEmpty() ? Stream.of(contents) : contents.members().stream();
        }
    }

    private Map<String, byte[]> pack(List<Input> inputs) throws IOException {
        Map<String, List<Read>> lines = new TreeMap<>();
        for (Input input : inputs) {
            Read read = read(input);
            // An archive with no code, as glibc's libpthread.a is, gives nothing to any host.
            if (!read.contents.format().equals("archive")
                    || !read.contents.members().isEmpty()) {
                lines.computeIfAbsent(hostOf(read), host -> new ArrayList<>()).add(read);
            }
        }
        if (!lines.containsKey(compiler.classifier())) {
            throw function.error(
                    "it has no input for the driver's host, " + compiler.classifier() + ", where the link is checked"
                            + (lines.isEmpty() ? "" : "; only for " + String.join(" and ", lines.keySet())));
        }
        Map<String, byte[]> packed = new TreeMap<>();
        for (Map.Entry<String, List<Read>> line : lines.entrySet()) {
            packed.put(line.getKey(), codeFor(line.getKey(), line.getValue()).toBytes());
        }
        return packed;
    }

    private Read read(Input input) throws IOException {
        byte[] bytes = input.bytes();
        if (Arrays.equals(Arrays.copyOf(bytes, THIN_ARCHIVE.length), THIN_ARCHIVE)) {
            throw namesOtherFiles(input, "a thin archive");
        }
        irSignature = null;
        Read read = new Read(input, inspect(input, compiler));
        if (read.contents.format().equals("linker script")) {
            throw namesOtherFiles(input, "a linker script");
        } else if (function.batch() && read.objects().anyMatch(Packer::isForWindows)) {
            throw function.error(
                    input.name() + " is for Windows, whose calling convention Arrow's callbacks do not have here");
        }
        checkSignature(input);
        return isIr(read.contents)
                ? new Read(new Input(input.name(), compiler.compile(input.name(), bytes)), read.contents)
                : read;
    }

    private NativeFunctionException namesOtherFiles(Input input, String kind) {
        return function.error(
                input.name() + " is " + kind + ", and the files that it names would not travel; give those instead");
    }

    /** Only a file can be inspected. Messages have the input's name in place of the file's. */
    private Inspection inspect(Input input, Session session) throws IOException {
        Path file = Files.createTempFile("tenon-spark-", "");
        try {
            return Inspection.of(Files.write(file, input.bytes()), session);
        } catch (LinkException e) {
            String problem = String.valueOf(e.getMessage()).replace(file.toString(), Problem.printable(input.name()));
            throw new NativeFunctionException(function.name(), problem, e);
        } finally {
            Files.delete(file);
        }
    }

    private static boolean isIr(Inspection object) {
        return object.format().startsWith("LLVM");
    }

    private static boolean isForWindows(Inspection object) {
        return object.format().contains("COFF") || object.machine().contains("windows");
    }

    private String hostOf(Read read) {
        String machine = read.objects().findFirst().orElseThrow().machine();
        String spelled = machine.toLowerCase(Locale.ROOT);
        if (machine.isEmpty()) {
            return compiler.classifier(); // IR with no triple.
        } else if (spelled.startsWith("x86_64") || spelled.startsWith("x86-64")) {
            return "linux-x86_64";
        } else if (spelled.startsWith("aarch64") || spelled.startsWith("arm64")) {
            return "linux-aarch64";
        }
        throw function.error(
                read.input.name() + " is for " + Problem.printable(machine) + ", where Tenon does not run");
    }

    private byte[] noteSignature(byte[] ir) {
        Bitcode module = Bitcode.read(ir);
        for (BitcodeSymbol symbol : module.symbols()) {
            if (symbol.irName().equals(function.symbol())) {
                module.signatureOf(symbol).ifPresent(signature -> irSignature = signature);
            }
        }
        return ir;
    }

    /** Spark's integers are signed, so only a boolean, or a result, may be extended with zeros. */
    private void checkSignature(Input input) {
        String actual = irSignature;
        if (actual == null) {
            return;
        }
        String plain = actual.replaceAll("(?<!i1) signext|(?<=i1|i32) zeroext| (zero|sign)ext(?= \\()", "");
        if (!plain.equals(function.irSignature())) {
            throw function.error(input.name() + " defines '" + function.symbol() + "' as " + actual + ", but a "
                    + (function.batch() ? "batch function" : "signature of " + function.signature()) + " needs "
                    + function.irSignature());
        }
    }

    private Code codeFor(String host, List<Read> line) throws IOException {
        checkDefined(host, line);
        Map<String, byte[]> members = new ConcurrentHashMap<>();
        Code code = new Code(
                line.stream().map(Read::input).toList(),
                members,
                Throwers.mayBeAmong(line.stream().flatMap(Read::objects).toList()));
        try (Session trial = Session.open()) {
            trial.plugins().load(Code.transformingIr((name, ir) -> {
                String key = Code.keyOf(ir);
                return members.computeIfAbsent(key, absent -> compiler.compile(name, ir));
            }));
            if (host.equals(trial.classifier())) {
                Library library = code.addInputsTo(trial, function);
                library.check();
                if (library.state(function.symbol()).isEmpty()) {
                    throw function.error("'" + function.symbol() + "' is hidden; give it default visibility");
                }
                if (line.stream().anyMatch(read -> read.contents.format().contains("shared library"))) {
                    checkLoading(code);
                }
            } else {
                // Only a link would tell which members are needed, so all are compiled.
                for (Read read : line) {
                    if (read.contents.members().stream().anyMatch(Packer::isIr)) {
                        inspect(read.input, trial);
                    }
                }
            }
        }
        return code;
    }

    /** Only the system's loader knows whether a shared library has all that it needs, and it runs the constructors. */
    private void checkLoading(Code code) {
        try (Session apart = Session.builder().isolated(true).open()) {
            code.addTo(apart, function).find(function.symbol(), SymbolState.READY);
        }
    }

    private void checkDefined(String host, List<Read> line) {
        String symbol = function.symbol();
        List<Inspection.Name> defined = line.stream()
                .flatMap(Read::objects)
                .flatMap(object -> object.symbols().stream())
                .filter(name -> name.defined() && name.name().contains(symbol))
                .toList();
        Inspection.Name found = defined.stream()
                .filter(name -> name.name().equals(symbol))
                .findFirst()
                .orElse(null);
        if (found == null) {
            String mangled = "_Z" + symbol.length() + symbol;
            boolean inCxx = defined.stream().anyMatch(name -> name.name().startsWith(mangled));
            List<String> names = line.stream().map(read -> read.input.name()).toList();
            throw function.error("'" + Problem.printable(symbol) + "' is not defined for " + host + ", in "
                    + String.join(", ", names)
                    + (inCxx ? "; a C++ function of that name is, and needs extern \"C\"" : ""));
        } else if (found.kind() == Symbol.Kind.DATA || found.kind() == Symbol.Kind.THREAD_LOCAL) {
            throw function.error("'" + symbol + "' is a variable");
        }
    }
}
