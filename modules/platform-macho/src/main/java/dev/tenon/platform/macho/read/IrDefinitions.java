package dev.tenon.platform.macho.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.object.AdaptedModule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A module of IR for Mach-O, declared as the object that is compiled from it will be. */
public final class IrDefinitions extends AdaptedModule {

    private final SymbolList symbols = new SymbolList();
    private final ObjCMetadata objectiveC = new ObjCMetadata();
    private final LinkerOptions options;
    private boolean hasInitializer;
    private boolean hasEnumerated;

    public IrDefinitions(Intermediate module, Machine machine, Origin origin) {
        super(module);
        String triple = module.describe().machine();
        if (!machine.isTargetOf(triple)) {
            throw origin.error(
                    Problem.Kind.UNSUPPORTED, "is for another machine: " + triple + ", not " + machine.name());
        }
        SymbolList spelled = module.symbols();
        for (int entry = 0; entry < spelled.count(); entry++) {
            String name = CNames.of(spelled.names().get(entry));
            int flags = spelled.flags(entry);
            boolean vague = (flags & SymbolList.BINDING) == SymbolList.WEAK && name.startsWith("_Z");
            // Mach-O has no hidden references.
            flags &= SymbolList.isDefinition(flags) ? ~0 : ~SymbolList.HIDDEN;
            symbols.add(name, flags | (vague ? SymbolList.VAGUE : 0), spelled.size(entry));
        }
        for (String specifier : module.sections()) {
            declareSection(specifier.split(",", -1));
        }
        objectiveC.checkCanBeRegistered(origin);
        options = LinkerOptions.parse(module.linkerOptions());
    }

    /** A specifier is the segment, the section and, if they are needed, its type and attributes. */
    private void declareSection(String[] parts) {
        String name = parts.length < 2 ? "" : parts[0].strip() + "," + parts[1].strip();
        boolean typed = parts.length > 2 && parts[2].strip().startsWith("mod_");
        objectiveC.note(name);
        if (typed || SectionRoles.withImpliedType(name, MachO.S_REGULAR) != MachO.S_REGULAR) {
            hasInitializer = true;
        } else if (!name.isEmpty() && !SectionRoles.isStandard(name) && !name.startsWith("__LLVM,")) {
            hasEnumerated = true;
            CNames.declareBounds(symbols, name);
        }
    }

    @Override
    public SymbolList symbols() {
        return symbols;
    }

    @Override
    public Map<String, String> signatures() {
        Map<String, String> byCName = new HashMap<>();
        for (Map.Entry<String, String> spelled : module.signatures().entrySet()) {
            byCName.put(CNames.of(spelled.getKey()), spelled.getValue());
        }
        return byCName;
    }

    @Override
    public boolean hasInitializer() {
        return module.hasInitializer() || hasInitializer || objectiveC.needsRegistering();
    }

    @Override
    public boolean isEager() {
        return module.isEager() || hasInitializer() || hasEnumerated;
    }

    @Override
    public ObjectiveC objectiveC() {
        return objectiveC.kind();
    }

    @Override
    public List<String> dependentLibraries() {
        List<String> libraries = new ArrayList<>(options.libraries());
        libraries.addAll(module.dependentLibraries());
        return libraries;
    }

    @Override
    public List<String> linkerOptions() {
        return options.others();
    }

    @Override
    public boolean definesLocally(String name) {
        return module.definesLocally("_" + name);
    }
}
