package dev.tenon.platform.elf.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.lto.Bitcode;
import dev.tenon.lto.BitcodeSymbol;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Bitcode as a unit: it declares what the object that is compiled from it will. */
public final class IrDefinitions implements Intermediate {
    static final String INDIRECT_FUNCTIONS = "indirect functions";

    private final Compiler.Module module;
    private final Bitcode bitcode;
    private final SymbolList symbols = new SymbolList();
    private final List<String> initializers = new ArrayList<>();
    private final Map<String, String> signatures = new HashMap<>();
    private boolean hasEnumerated;

    IrDefinitions(Compiler.Module module, Bitcode bitcode) {
        this.module = module;
        this.bitcode = bitcode;
        Map<String, Integer> groups = new HashMap<>();
        for (BitcodeSymbol symbol : bitcode.symbols()) {
            if (symbol.global() && !symbol.formatSpecific()) {
                declare(symbol, groups);
            }
        }
        if (bitcode.hasStartUpCode()) {
            initializers.add("llvm.global_ctors or llvm.global_dtors");
        }
        if (bitcode.hasIndirectFunctions()) {
            initializers.add(INDIRECT_FUNCTIONS);
        }
        for (String section : format().equals(Elf.FORMAT) ? bitcode.sections() : List.<String>of()) {
            declareSection(section);
        }
    }

    private void declare(BitcodeSymbol symbol, Map<String, Integer> groups) {
        BitcodeSymbol.Comdat comdat =
                symbol.undefined() ? null : symbol.comdat().orElse(null);
        boolean grouped = comdat != null && comdat.selectionKind() != BitcodeSymbol.SelectionKind.NO_DEDUPLICATE;
        if (comdat != null && grouped && !groups.containsKey(comdat.name())) {
            groups.put(comdat.name(), symbols.add(comdat.name(), SymbolList.COMDAT, 0));
        }
        int flags = bindingOf(symbol) | kindOf(symbol) | (grouped ? SymbolList.VAGUE : 0);
        flags |= symbol.visibility() == BitcodeSymbol.Visibility.HIDDEN ? SymbolList.HIDDEN : 0;
        boolean versioned = !symbol.undefined() && format().equals(Elf.FORMAT);
        for (String name : versioned ? Elf.spellingsOf(symbol.name()) : List.of(symbol.name())) {
            int entry = symbols.add(name, flags, Math.max(0, symbol.commonSize()));
            Optional<String> signature = bitcode.signatureOf(symbol);
            if (signature.isPresent()) {
                signatures.put(name, signature.get());
            }
            if (comdat != null && grouped) {
                symbols.setComdat(entry, groups.getOrDefault(comdat.name(), 0));
            }
        }
    }

    private static int bindingOf(BitcodeSymbol symbol) {
        if (symbol.undefined()) {
            return symbol.weak() ? SymbolList.WEAK_REFERENCE : SymbolList.REFERENCE;
        }
        if (symbol.common()) {
            int alignment = Long.numberOfTrailingZeros(Math.max(1, symbol.commonAlignment()));
            return SymbolList.COMMON | Math.min(alignment, 30) << SymbolList.ALIGNMENT_SHIFT;
        }
        return symbol.weak() ? SymbolList.WEAK : SymbolList.STRONG;
    }

    private static int kindOf(BitcodeSymbol symbol) {
        if (symbol.threadLocal()) {
            return SymbolList.THREAD_LOCAL;
        }
        return symbol.executable() ? SymbolList.FUNCTION : SymbolList.DATA;
    }

    private void declareSection(String section) {
        if (SectionRoles.runsAtStartOrExit(section)) {
            initializers.add(section);
        } else if (SectionRoles.isIdentifier(section)) {
            hasEnumerated = true;
            symbols.add(Declarations.START_PREFIX + section, SymbolList.START_STOP, 0);
            symbols.add(Declarations.STOP_PREFIX + section, SymbolList.START_STOP, 0);
        }
    }

    /** IR with no triple gets the host's when it is compiled. */
    public void checkCanRunOn(Machine machine, Origin origin) {
        String triple = bitcode.targetTriple();
        boolean system = triple.contains("linux")
                || triple.endsWith("unknown")
                || triple.endsWith("elf")
                || !triple.contains("-");
        if (!triple.isEmpty()
                && (!machine.isTargetOf(triple) || !system || triple.endsWith("32") || triple.contains("android"))) {
            throw origin.error(
                    Problem.Kind.UNSUPPORTED,
                    "is for another machine: " + triple + ", not " + machine.name() + " Linux");
        }
    }

    @Override
    public Compiler.Module module() {
        return module;
    }

    @Override
    public List<String> sections() {
        return List.copyOf(bitcode.sections());
    }

    @Override
    public Map<String, String> signatures() {
        return signatures;
    }

    @Override
    public String format() {
        String triple = bitcode.targetTriple();
        if (triple.endsWith("-elf")) {
            return Elf.FORMAT;
        }
        if (triple.contains("-apple-") || triple.endsWith("-macho")) {
            return "Mach-O";
        }
        return triple.contains("windows") || triple.contains("mingw") || triple.contains("uefi") ? "COFF" : Elf.FORMAT;
    }

    @Override
    public SymbolList symbols() {
        return symbols;
    }

    @Override
    public boolean hasInitializer() {
        return !initializers.isEmpty();
    }

    /** Only compiling shows the names in assembly that no symbol table lists. */
    @Override
    public boolean isEager() {
        return hasInitializer() || hasEnumerated || bitcode.hasUnreadAssembly();
    }

    @Override
    public boolean needsEarlyLink() {
        for (BitcodeSymbol symbol : bitcode.symbols()) {
            if (symbol.threadLocal()) {
                return true;
            }
        }
        return bitcode.hasIndirectFunctions();
    }

    @Override
    public List<String> dependentLibraries() {
        return bitcode.dependentLibraries();
    }

    @Override
    public List<String> linkerOptions() {
        return bitcode.linkerOptions();
    }

    @Override
    public Description describe() {
        return new Description("LLVM bitcode", bitcode.targetTriple(), initializers);
    }

    @Override
    public boolean definesLocally(String name) {
        return bitcode.symbols().stream()
                .anyMatch(symbol -> !symbol.global() && symbol.name().equals(name));
    }
}
