package dev.tenon.platform.elf.link;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.DynamicLoader.TlsQuery;
import dev.tenon.jitlink.layout.LentThreadLocal;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.jitlink.layout.LinkedPart;
import dev.tenon.jitlink.layout.ObjectImage;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.jitlink.relocate.Site;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.ElfMachine;
import dev.tenon.platform.elf.read.ElfObject;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the thread-locals that a part's code uses: its own, those of other parts, and those of shared libraries. */
public final class ThreadLocals {

    private static final TlsAddress NOWHERE = new TlsAddress(0, 0, 0);

    private final PartLink link;
    /** Variables of shared libraries, and whether each should have a fixed offset. */
    private final Map<String, Boolean> foreign = new LinkedHashMap<>(0);

    private final Set<LibraryImage> foreignOwners = new LinkedHashSet<>(0);
    private final Map<String, TlsAddress> located = new HashMap<>(0);
    private final Map<TlsAddress, Long> pairs = new HashMap<>(0);
    private final List<Site> words = new ArrayList<>(0);

    /** For a version whose local-dynamic code reaches variables that it has kept, the part that has those. */
    private final Map<PlacedObject, LinkedPart> lenders = new HashMap<>(0);

    ThreadLocals(PartLink link) {
        this.link = link;
    }

    /** Finds whose thread-locals the code uses, and in which way. Only objects that mention any are read. */
    void survey() {
        for (PlacedObject object : link.objects) {
            for (int section = 1; object.object.usesThreadLocals() && section < object.segments.length; section++) {
                if (object.isLive(section) && object.sections.hasRelocations(section)) {
                    survey(object, section);
                }
            }
        }
    }

    private void survey(PlacedObject object, int section) {
        if (object.hasEditedRelocations(section)) {
            for (Relocation relocation : object.sections.relocations(section)) {
                survey(object, relocation.type(), relocation.symbol());
            }
            return;
        }
        ElfObject input = (ElfObject) object.object;
        if (!input.relocatesThreadLocals(section)) {
            return;
        }
        ByteBuffer table = input.sections().relocationTable(section);
        for (int row = 0; row < table.limit(); row += Elf.RELA_SIZE) {
            survey(object, table.getInt(row + 8), table.getInt(row + 12));
        }
    }

    private void survey(PlacedObject object, int type, int symbol) {
        ElfMachine types = ((ElfObject) object.object).relocationTypes();
        if (types.isThreadLocal(type) && symbol > 0 && symbol < object.symbols.count()) {
            note(object, symbol, types.wantsFixedOffset(type));
            LentThreadLocal lent = object.lentThreadLocal(symbol);
            if (lent != null && types.isOffsetInBlock(type)) {
                lenders.putIfAbsent(object, lent.part());
            }
        }
    }

    private void note(PlacedObject object, int symbol, boolean fixed) {
        if (!object.isGlobal(symbol)) {
            LentThreadLocal lent = object.lentThreadLocal(symbol);
            noteUse(lent == null ? link.linked : lent.part(), fixed);
            return;
        }
        int entry = object.entryOf(symbol);
        Batch.Definition target = object.unit.targetOf(entry);
        if (target != null && target.unit().image() instanceof ObjectImage image) {
            noteUse(image.partOf(target.entry()), fixed);
        } else if (target == null ? isInRuntime(object.unit, entry) : isInSharedLibrary(target)) {
            String name = object.unit.nameOf(entry);
            foreign.put(name, fixed || foreign.getOrDefault(name, false));
            if (target != null && target.unit().image() instanceof LibraryImage owner) {
                foreignOwners.add(owner);
            }
        }
    }

    private void noteUse(LinkedPart part, boolean fixed) {
        part.needsFixedTls |= fixed;
        if (fixed && part.threadLocals != null && !link.trial) {
            part.threadLocals.tryToFix();
        }
    }

    /** The block from whose start an object's local-dynamic code counts. */
    TlsAddress blockOf(PlacedObject object) {
        TlsAddress start = lenders.getOrDefault(object, link.linked).tlsStart();
        return start.plus(-start.offset()); // An executable's parts share one block.
    }

    /** The loader must be asked only about thread-locals. For any other name it makes an answer up, or crashes. */
    private boolean isInRuntime(BatchUnit unit, int entry) {
        String name = unit.nameOf(entry);
        return BatchUnit.isAddress(unit.addressOf(entry))
                && unit.addressOf(entry) != 0
                && (foreign.containsKey(name) || link.context.runtime().hasThreadLocal(name));
    }

    private static boolean isInSharedLibrary(Batch.Definition target) {
        return target.unit().image() instanceof LibraryImage
                && (target.unit().flagsOf(target.entry()) & SymbolList.THREAD_LOCAL) != 0;
    }

    public List<TlsQuery> queries() {
        List<TlsQuery> queries = new ArrayList<>(foreign.size());
        for (Map.Entry<String, Boolean> variable : foreign.entrySet()) {
            queries.add(new TlsQuery(variable.getKey(), variable.getValue()));
        }
        return queries;
    }

    public Set<LibraryImage> foreignOwners() {
        return foreignOwners;
    }

    /** Notes where the loader has put the variables of {@link #queries}, in their order. */
    public void takeAnswers(List<TlsAddress> answers) {
        int query = 0;
        for (String name : foreign.keySet()) {
            located.put(name, answers.get(query++));
        }
    }

    boolean lacksAddresses() {
        return located.size() < foreign.size();
    }

    /** Where a relocation's variable is; or null, having reported why that cannot be said. */
    @Nullable
    TlsAddress locate(Site site, LinkErrors errors) {
        PlacedObject object = site.placed();

        if (!object.isGlobal(site.symbol())) {
            TlsAddress own = link.threadLocals.locate(object, site.symbol());
            if (own != null) {
                return own;
            }
        } else {
            int entry = object.entryOf(site.symbol());
            Batch.Definition target = object.unit.targetOf(entry);
            long address = target == null ? object.unit.addressOf(entry) : BatchUnit.LEFT_OUT;
            if (address == BatchUnit.UNDEFINED) {
                errors.undefined(object.unit, entry, object.place(site.section(), site.offset()));
                return null;
            }
            TlsAddress found = target == null ? locateImport(site, address) : locate(target, site);
            if (found != null) {
                return found;
            }
        }
        site.report(
                errors, Problem.Kind.MALFORMED_INPUT, "needs a thread-local, and '" + site.symbolName() + "' is none");
        return null;
    }

    private @Nullable TlsAddress locateImport(Site site, long address) {
        String name = site.symbolName();
        if (address == BatchUnit.PER_UNIT) {
            return name.equals("_TLS_MODULE_BASE_") ? blockOf(site.placed()) : null;
        }
        return address == 0 ? NOWHERE : locateForeign(name);
    }

    private @Nullable TlsAddress locate(Batch.Definition target, Site site) {
        if ((target.unit().flagsOf(target.entry()) & SymbolList.THREAD_LOCAL) == 0) {
            return null;
        }
        if (target.unit().image() instanceof ObjectImage image) {
            return image.threadLocal(target.entry());
        }
        return locateForeign(site.symbolName());
    }

    private @Nullable TlsAddress locateForeign(String name) {
        return foreign.containsKey(name) ? located.getOrDefault(name, LinkedPart.TRIAL_TLS) : null;
    }

    /** The relocations that have written a whole word about a variable, which may be a shared library's. */
    public List<Site> words() {
        return words;
    }

    /** The argument of {@code __tls_get_addr} for each variable that has had one made. */
    Map<TlsAddress, Long> pairs() {
        return pairs;
    }
}
