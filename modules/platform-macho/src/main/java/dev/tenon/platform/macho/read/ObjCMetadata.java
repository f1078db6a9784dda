package dev.tenon.platform.macho.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the names of an object's or a module's sections say about Objective-C. */
final class ObjCMetadata {
    private Set<ObjCList> lists = Set.of();
    private @Nullable String unsupported;

    void note(String section) {
        if (section.startsWith("__OBJC,")
                || section.contains(",__swift")
                || section.endsWith(",__objc_msgrefs")
                || section.endsWith(",__objc_catlist2")
                || section.endsWith(",__objc_stublist")) {
            unsupported = section;
        }
        ObjCList list = section.contains(",__objc_") ? ObjCList.named(section) : null;
        if (list != null) {
            lists = lists.isEmpty() ? EnumSet.noneOf(ObjCList.class) : lists;
            lists.add(list);
        }
    }

    boolean needsRegistering() {
        return !lists.isEmpty();
    }

    Definitions.ObjectiveC kind() {
        if (lists.isEmpty()) {
            return Definitions.ObjectiveC.NONE;
        } else if (lists.contains(ObjCList.CLASSES)) {
            return Definitions.ObjectiveC.CLASSES;
        }
        return lists.contains(ObjCList.CATEGORIES)
                ? Definitions.ObjectiveC.ONLY_CATEGORIES
                : Definitions.ObjectiveC.NONE;
    }

    void checkCanBeRegistered(Origin origin) {
        if (unsupported != null) {
            throw origin.error(
                    Problem.Kind.UNSUPPORTED,
                    "has " + unsupported
                            + ", metadata of Swift or of an older Objective-C that only Apple's loader can register");
        }
    }

    /** With the table, the runtime's functions are resolved, kept and reported missing like any that code calls. */
    DecodedSection tableOfFunctions(Declarations declarations, MachOSymbols symbols) {
        ObjCFunction[] functions = ObjCFunction.values();
        List<Relocation> relocations = new ArrayList<>();
        for (ObjCFunction function : functions) {
            if (function.serves(lists)) {
                int entry = declarations.imply(
                        function.symbol, function.isOptional() ? SymbolList.WEAK_REFERENCE : SymbolList.REFERENCE);
                relocations.add(new Relocation(
                        function.offsetInTable(), MachOMachine.UNSIGNED, symbols.symbolOfImplied(entry), 0));
            }
        }
        ByteBuffer table = ByteBuffer.allocate(functions.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        return new DecodedSection(ObjCFunction.TABLE, SectionRole.CONSTANTS, table, relocations, List.of());
    }
}
