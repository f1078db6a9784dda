package dev.tenon.lto;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a linker must know about an LLVM bitcode file before it is compiled.
 *
 * {@snippet :
 * Bitcode bitcode = Bitcode.read(Path.of("main.bc"));
 * for (String library : bitcode.dependentLibraries()) {
 *     System.out.println(library);
 * }
 * }
 *
 * <p>The file may be raw or wrapped, hold several modules, be made for full or thin LTO, or be an ELF, Mach-O or COFF
 * object with embedded bitcode. Any bytes give either a result or a {@link BitcodeException}. Function bodies are
 * skipped, so a result does not show that LLVM will accept the file.
 *
 * <p>Any thread may read, and share the result: an instance is immutable, holds nothing of the file, and never throws.
 * Collections are in the file's order, module after module. Strings are decoded as UTF-8, with U+FFFD for bytes that
 * are not.
 */
public final class Bitcode {
    private static final int API_VERSION = 2;
    private static final int MAX_FILE_SIZE = Integer.MAX_VALUE - 8;
    private static final int MAX_UNKNOWN_LENGTH = 256 << 20;

    private final String targetTriple;

    private final int moduleCount;
    private final List<BitcodeSymbol> symbols;
    private final List<String> dependentLibraries;
    private final List<String> linkerOptions;
    private final Set<String> sections;
    private final Map<String, String> signatures = new HashMap<>();
    private final boolean hasStartUpCode;
    private final boolean hasIndirectFunctions;
    private final boolean hasUnreadAssembly;

    private Bitcode(BitcodeFile file) {
        List<BitcodeSymbol> listed = file.listedSymbols();
        List<BitcodeSymbol> allSymbols = listed == null ? new ArrayList<>() : listed;
        LinkerRequests requests = new LinkerRequests();
        Set<String> allSections = new LinkedHashSet<>();
        boolean startUpCode = false;
        boolean indirectFunctions = false;
        boolean assembly = false;
        for (IrModule module : file.modules()) {
            if (listed == null) {
                new ModuleSymbols(module).addTo(allSymbols);
            }
            requests.add(module);
            Signatures.addTo(signatures, module);
            module.addSectionsTo(allSections);
            startUpCode |= module.hasStartUpCode();
            indirectFunctions |= module.hasIndirectFunctions();
            assembly |= module.hasAssembly();
        }
        targetTriple = file.modules().getFirst().triple().text();

        moduleCount = file.modules().size();
        symbols = Collections.unmodifiableList(allSymbols);
        dependentLibraries = requests.libraries();
        linkerOptions = requests.options();
        sections = Collections.unmodifiableSet(allSections);
        hasStartUpCode = startUpCode;
        hasIndirectFunctions = indirectFunctions;
        hasUnreadAssembly = assembly && listed == null;
    }

    /** The version of this API. It starts at 1, and grows when something is added. */
    public static int apiVersion() {
        return API_VERSION;
    }

    /**
     * Whether the four bytes at the buffer's position are the magic number of raw or wrapped bitcode. An object with
     * embedded bitcode is an object, so it gives false. The buffer is left as it is.
     */
    public static boolean isBitcode(ByteBuffer head) {
        return BitcodeFile.hasMagic(Bytes.of(head));
    }

    /**
     * Reads the bytes from the buffer's position to its limit. The buffer is left as it is, and is not needed afterwards.
     *
     * @throws BitcodeException if they are damaged or hold no bitcode
     */
    public static Bitcode read(ByteBuffer file) {
        Bytes bytes = Bytes.of(file);
        return new Bitcode(new BitcodeFile(bytes, new Budget(bytes)));
    }

    /**
     * Reads these bytes, which are not needed afterwards.
     *
     * @throws BitcodeException if they are damaged or hold no bitcode
     */
    public static Bitcode read(byte[] file) {
        return read(ByteBuffer.wrap(file));
    }

    /**
     * Reads this file.
     *
     * @throws BitcodeException if it is damaged, holds no bitcode, or has 2 GiB or more, or too much for the heap
     * @throws IOException if the system cannot read it
     */
    public static Bitcode read(Path file) throws IOException {
        long size = Files.size(file);
        if (size > MAX_FILE_SIZE) {
            throw new BitcodeException(
                    0, "the file has " + size + " bytes, and at most " + MAX_FILE_SIZE + " can be read");
        }
        long heap = Runtime.getRuntime().maxMemory();
        if (size > heap / 2) {
            throw new BitcodeException(0, "the file has " + size + " bytes, which is more than half of the Java heap");
        } else if (size > 0) {
            return read(Files.readAllBytes(file));
        }
        int limit = (int) Math.min(MAX_UNKNOWN_LENGTH, heap / 4);
        try (InputStream pipeOrDevice = Files.newInputStream(file)) {
            byte[] bytes = pipeOrDevice.readNBytes(limit + 1);
            if (bytes.length > limit) {
                throw new BitcodeException(0, "has too many bytes for a file of unknown length: the limit is " + limit);
            }
            return read(bytes);
        }
    }

    /** The first module's target, such as {@code x86_64-pc-linux-gnu}, or the empty string if it names none. */
    public String targetTriple() {
        return targetTriple;
    }

    /** The number of modules, which is at least 1. */
    public int moduleCount() {
        return moduleCount;
    }

    /**
     * Every name that is defined or referred to, local ones and LLVM's own included. Each module lists its functions,
     * variables, aliases and indirect functions, then the names in its module-level assembly. A name that several
     * modules have, or both the IR and the assembly, is listed for each.
     */
    public List<BitcodeSymbol> symbols() {
        return symbols;
    }

    /**
     * The signature of a global function that the file defines, such as {@code i64 (ptr, i8 zeroext, ...)}; empty for any
     * other symbol. A type that is no scalar is {@code struct}, {@code array}, {@code vector} or {@code other}. It is
     * followed by the attribute that changes how it is passed, if it has one. A calling convention other than the
     * target's own comes first, as {@code fastcc} or as {@code cc} with LLVM's number.
     */
    public Optional<String> signatureOf(BitcodeSymbol symbol) {
        return Optional.ofNullable(symbol.undefined() || !symbol.global() ? null : signatures.get(symbol.irName()));
    }

    /**
     * The libraries that the source asks for, repeats included, without the option that names them: {@code foo} for
     * Mach-O's {@code -lfoo}, and {@code foo.lib} for COFF's {@code /DEFAULTLIB:"foo.lib"}.
     */
    public List<String> dependentLibraries() {
        return dependentLibraries;
    }

    /**
     * The options for the linker that do not name a {@linkplain #dependentLibraries dependent library}, one argument in
     * each string: {@code -framework} and its name are two, as are the key and value of an ELF option. COFF directives
     * have lost their quotes, and end with those that definitions imply, such as an export for {@code dllexport}.
     */
    public List<String> linkerOptions() {
        return linkerOptions;
    }

    /**
     * The sections that the source names for its definitions, local ones included, but not {@code llvm.metadata}; and those
     * that its assembly outside functions switches to.
     */
    public Set<String> sections() {
        return sections;
    }

    /** Whether {@code llvm.global_ctors} or {@code llvm.global_dtors} has an entry. */
    public boolean hasStartUpCode() {
        return hasStartUpCode;
    }

    /** Whether an {@code ifunc} is defined, even a local one: a function whose address a resolver picks at start. */
    public boolean hasIndirectFunctions() {
        return hasIndirectFunctions;
    }

    /**
     * Whether {@link #symbols} may be incomplete: there is module-level assembly, and no symbol table in which the
     * producer listed its names. Only compiling the module will show them.
     */
    public boolean hasUnreadAssembly() {
        return hasUnreadAssembly;
    }
}
