package dev.tenon.platform.coff.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.object.AdaptedModule;
import java.util.List;

/** Bitcode for a COFF target: it also declares what its sections and names will mean once it is an object. */
public final class IrDefinitions extends AdaptedModule implements Directed {

    private final LinkerOptions directives;
    private final SymbolList symbols = new SymbolList();
    private boolean hasInitializer;
    private boolean isWalked;

    public IrDefinitions(Intermediate module, Origin origin) {
        super(module);
        String triple = module.describe().machine();
        if (!triple.startsWith("x86_64-") && !triple.startsWith("amd64-")) {
            throw origin.error(Problem.Kind.UNSUPPORTED, "is for another machine: " + triple + ", not x86-64");
        }
        directives = LinkerOptions.parse(module.linkerOptions(), origin);
        for (String section : module.sections()) {
            hasInitializer |= SectionRoles.ofSpecial(section).runsAtStartOrExit();
            isWalked |= SectionRoles.isWalked(section);
        }
        copyWithPointees(module.symbols());
    }

    private void copyWithPointees(SymbolList own) {
        int[] entries = new int[own.count()];
        for (int entry = 0; entry < entries.length; entry++) {
            if ((own.flags(entry) & SymbolList.BINDING) >= SymbolList.COMDAT
                    && PrivateNames.isPrivate(own.names(), entry)) {
                entries[entry] = -1;
                continue;
            }
            String name = own.names().get(entry);
            entries[entry] = symbols.add(name, own.flags(entry), own.size(entry));
            if (own.comdat(entry) >= 0 && entries[own.comdat(entry)] >= 0) {
                symbols.setComdat(entries[entry], entries[own.comdat(entry)]);
            }
            if ((own.flags(entry) & SymbolList.BINDING) < SymbolList.COMDAT && name.startsWith(Coff.POINTER_PREFIX)) {
                int flags = SymbolList.WEAK_REFERENCE | SymbolList.POINTEE | SymbolList.IMPLIED;
                symbols.add(name.substring(Coff.POINTER_PREFIX.length()), flags, 0);
            }
        }
    }

    @Override
    public LinkerOptions directives() {
        return directives;
    }

    @Override
    public SymbolList symbols() {
        return symbols;
    }

    @Override
    public boolean hasInitializer() {
        return hasInitializer || module.hasInitializer();
    }

    @Override
    public boolean isEager() {
        return hasInitializer || isWalked || module.isEager();
    }

    @Override
    public List<String> dependentLibraries() {
        return module.dependentLibraries();
    }

    @Override
    public List<String> linkerOptions() {
        return module.linkerOptions();
    }

    @Override
    public boolean definesLocally(String name) {
        return module.definesLocally(name);
    }
}
