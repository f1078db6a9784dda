package dev.tenon.lto;

import dev.tenon.lto.BitcodeSymbol.Comdat;
import dev.tenon.lto.GlobalValue.Kind;
import dev.tenon.lto.IrModule.ComdatRecord;
import dev.tenon.lto.Triple.ObjectFormat;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out from a module's records what its symbol table would have said. */
final class ModuleSymbols {
    /** Holds what is meant for the compiler alone, and is in no object. */
    static final String METADATA_SECTION = "llvm.metadata";

    private static final int MAX_ALIGNMENT_CODE = 33;

    private final IrModule module;
    private final Mangler mangler;
    private final Set<GlobalValue> used = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Map<String, GlobalValue> comdatLeaders = new HashMap<>();

    ModuleSymbols(IrModule module) {
        this.module = module;
        this.mangler = new Mangler(module);
        for (GlobalValue array : module.arraysNamed("llvm.used", "llvm.compiler.used")) {
            used.addAll(module.constants().basesOfElements(array.value()));
        }
        if (module.triple().format() == ObjectFormat.COFF) {
            for (GlobalValue global : module.globals()) {
                comdatLeaders.put(module.nameOf(global), global);
            }
        }
    }

    void addTo(List<BitcodeSymbol> symbols) {
        for (GlobalValue global : module.globalsInSymbolOrder()) {
            symbols.add(symbol(global));
        }
    }

    private BitcodeSymbol symbol(GlobalValue global) {
        String irName = module.nameOf(global);
        String name = mangler.mangle(global, irName);
        Linkage linkage = global.linkage();
        GlobalValue object = module.objectOf(global);
        String section = object == null ? "" : module.sectionOf(object);
        boolean common = linkage == Linkage.COMMON;
        boolean formatSpecific = linkage == Linkage.PRIVATE
                || irName.startsWith("llvm.")
                || (global.kind() == Kind.VARIABLE && section.equals(METADATA_SECTION));
        return new ReadSymbol(
                global.isDllImport() ? "__imp_" + name : name,
                irName,
                global.visibility(),
                global.isUndefined(),
                linkage.isWeak(),
                /* global= */ !linkage.isLocal(),
                /* executable= */ object != null && object.kind() != Kind.VARIABLE,
                global.threadLocal(),
                /* alias= */ global.kind() == Kind.ALIAS,
                used.contains(global),
                global.mayOmit(),
                global.hasGlobalUnnamedAddr(),
                formatSpecific,
                common,
                common ? module.types().allocationSize(global.type()) : 0,
                common ? alignment(global) : 0,
                Optional.ofNullable(object == null ? null : comdat(object)),
                section);
    }

    private long alignment(GlobalValue global) {
        long code = global.alignment();
        if (code < 0 || code > MAX_ALIGNMENT_CODE) {
            throw module.error("a variable's alignment has the code " + Long.toUnsignedString(code));
        }
        return (1L << code) >> 1;
    }

    private @Nullable Comdat comdat(GlobalValue object) {
        ComdatRecord comdat = module.comdatOf(object);
        if (comdat == null) {
            return null;
        }
        String name = module.nameOf(comdat);
        // COFF names a group by one of its symbols. If that one is local, no other file can have the group.
        GlobalValue leader = comdatLeaders.get(name);
        if (leader == null) {
            return new Comdat(name, comdat.selectionKind());
        }
        return leader.linkage().isLocal() ? null : new Comdat(mangler.mangle(leader, name), comdat.selectionKind());
    }
}
