package dev.tenon.platform.elf.link;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.DynamicLoader.LoadedGroup;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.DynamicLoader.TlsBlock;
import dev.tenon.host.DynamicLoader.TlsQuery;
import dev.tenon.jitlink.LinkErrors;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.SectionRole;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A part's thread-locals, and those of others that it uses. The part's own are one block of the dynamic loader's. That
 * gets a fixed offset from the thread pointer only if some code needs one, since there is little room for such blocks.
 */
final class ThreadLocals {
    private static final long MAX_SIZE = 1L << 30;
    private static final long MAX_FIXED_ALIGNMENT = 64;
    /** Left over for the libraries that a program loads, when its process is started again for more room. */
    private static final long SPARE_FIXED = 4096;

    private static final TlsAddress NOWHERE = new TlsAddress(0, 0, 0);

    private final PartLink link;
    /** Variables of shared libraries, and whether each should have a fixed offset. */
    private final Map<String, Boolean> foreign = new LinkedHashMap<>(0);

    private final Set<SharedImage> foreignOwners = new LinkedHashSet<>(0);
    private final Map<String, TlsAddress> located = new HashMap<>(0);
    private final Map<TlsAddress, Long> pairs = new HashMap<>(0);
    private final Map<TlsAddress, Long> descriptors = new HashMap<>(0);
    private boolean placed;
    private boolean initialValuesLackAddresses;
    private boolean exported;

    ThreadLocals(PartLink link) {
        this.link = link;
    }

    /** Finds whose thread-locals the code uses, and in which way. Only objects that mention any are read. */
    void survey() {
        for (PlacedObject object : link.objects) {
            for (int section = 1; object.object.usesThreadLocals() && section < object.streams.length; section++) {
                if (object.isLive(section) && object.object.hasRelocations(section)) {
                    survey(object, object.object.relocations(section));
                }
            }
        }
    }

    private void survey(PlacedObject object, ByteBuffer table) {
        for (int row = 0; row < table.limit(); row += Elf.RELA_SIZE) {
            int type = table.getInt(row + 8);
            int symbol = table.getInt(row + 12);
            if (X86Types.isThreadLocal(type) && symbol > 0 && symbol < object.symbols.count()) {
                boolean fixed = type == X86Types.R_X86_64_GOTTPOFF
                        || type == X86Types.R_X86_64_TPOFF32
                        || type == X86Types.R_X86_64_TPOFF64;
                note(object, symbol, fixed);
            }
        }
    }

    private void note(PlacedObject object, int symbol, boolean fixed) {
        if (!object.isGlobal(symbol)) {
            link.linked.needsFixedTls |= fixed;
            return;
        }
        int entry = object.entryOf(symbol);
        Batch.Definition target = object.unit.targetOf(entry);
        if (target != null && target.unit().image() instanceof ElfImage image) {
            image.part.needsFixedTls |= fixed;
            if (fixed && image.part.threadLocals != null && !link.trial) {
                image.part.threadLocals.tryToFix();
            }
        } else if (target == null
                ? isInRuntime(object.unit, entry)
                : target.unit().image() instanceof SharedImage) {
            String name = object.unit.nameOf(entry);
            foreign.put(name, fixed || foreign.getOrDefault(name, false));
            if (target != null && target.unit().image() instanceof SharedImage owner) {
                foreignOwners.add(owner);
            }
        }
    }

    private static boolean isInRuntime(BatchUnit unit, int entry) {
        return BatchUnit.isAddress(unit.addressOf(entry)) && unit.addressOf(entry) != 0;
    }

    List<TlsQuery> queries() {
        List<TlsQuery> queries = new ArrayList<>(foreign.size());
        for (Map.Entry<String, Boolean> variable : foreign.entrySet()) {
            queries.add(new TlsQuery(variable.getKey(), variable.getValue()));
        }
        return queries;
    }

    Set<SharedImage> foreignOwners() {
        return foreignOwners;
    }

    void takeAnswers(LoadedGroup group) {
        int query = 0;
        for (String name : foreign.keySet()) {
            located.put(name, group.threadLocal(query++));
        }
    }

    /** Notes that a shared library is about to be bound to the block, which then cannot be made again. */
    void markExported() {
        exported = true;
    }

    boolean lacksAddresses() {
        return initialValuesLackAddresses || located.size() < foreign.size();
    }

    /** Makes the block. The loader copies its initial values at once, so they are relocated first. */
    void place(LinkErrors errors) {
        SectionPlacer placer = link.placer;
        if (placer.tlsSize == 0 || (placed && (exported || !initialValuesLackAddresses))) {
            return;
        }
        if (placer.tlsSize > MAX_SIZE) {
            throw origin().error(Problem.Kind.UNSUPPORTED, "has more than 1 GiB of thread-locals");
        }
        placed = true;
        ByteBuffer initial = initialValues(errors);
        if (!link.trial) {
            link.linked.run();
            link.linked.threadLocals = allocate(initial);
        }
    }

    private ByteBuffer initialValues(LinkErrors errors) {
        ByteBuffer initial =
                ByteBuffer.allocate((int) link.placer.tlsInitialized).order(ByteOrder.LITTLE_ENDIAN);
        SymbolValues values = new SymbolValues(link, errors);
        X86Relocator relocator = new X86Relocator(link, values, new FarTargets(link, errors), errors);
        for (PlacedObject object : link.objects) {
            for (int section = 1; object.object.usesThreadLocals() && section < object.streams.length; section++) {
                if (object.isLive(section) && object.object.role(section) == SectionRole.TLS_DATA) {
                    int size = (int) object.sections.size(section);
                    initial.put(
                            (int) object.offsets[section],
                            object.sections.file(),
                            object.sections.offset(section),
                            size);
                    if (object.object.hasRelocations(section)) {
                        values.load(object);
                        relocator.relocate(object, section, initial, false);
                    }
                }
            }
        }
        initialValuesLackAddresses = false;
        for (int at = 0; values.usedPlaceholders() && at <= initial.limit() - Long.BYTES; at++) {
            initialValuesLackAddresses |= SharedImage.isPlaceholder(initial.getLong(at));
        }
        return initial;
    }

    private TlsBlock allocate(ByteBuffer initial) {
        long size = link.placer.tlsSize;
        long alignment = link.placer.tlsAlignment;
        boolean fixed = link.linked.needsFixedTls;
        TlsBlock block = link.context.host().loader().threadLocalBlock(initial, size, alignment, fixed, names());
        if (block != null) {
            return block;
        }
        String cure = "hint: compile with -fPIC, so that no static TLS is needed";
        if (alignment > MAX_FIXED_ALIGNMENT) {
            throw origin().error(
                            Problem.Kind.UNSUPPORTED,
                            "needs static TLS aligned to " + alignment + " bytes; a running process has at most 64",
                            cure);
        }
        if (link.context.ownsProcess()) {
            link.context.host().restartWithStaticTls(size + SPARE_FIXED);
        }
        throw origin().error(
                        Problem.Kind.HOST_FAILURE,
                        "needs " + size + " bytes of static TLS, and the process has no more left",
                        cure,
                        "hint: or start the JVM with GLIBC_TUNABLES=glibc.rtld.optional_static_tls=BYTES");
    }

    private List<Export> names() {
        List<Export> names = new ArrayList<>();
        for (PlacedObject object : link.objects) {
            long[] offsets = object.image().tlsOffsets;
            for (int entry = 0; offsets != null && entry < offsets.length; entry++) {
                boolean visible = (object.unit.flagsOf(entry) & SymbolList.HIDDEN) == 0 && object.unit.wins(entry);
                if (visible && object.image().addresses[entry] == BatchUnit.THREAD_LOCAL) {
                    names.add(new Export(object.unit.nameOf(entry), offsets[entry], object.unit.sizeOf(entry), false));
                }
            }
        }
        return names;
    }

    /** The first object that has thread-locals. */
    private Origin origin() {
        for (PlacedObject object : link.objects) {
            for (byte stream : object.streams) {
                if (stream == PlacedObject.THREAD_LOCAL) {
                    return object.unit.origin();
                }
            }
        }
        return link.objects.getFirst().unit.origin();
    }

    /** Where a relocation's variable is; or null, having reported why that cannot be said. */
    @Nullable
    TlsAddress locate(Site site, LinkErrors errors) {
        PlacedObject object = site.placed();
        int section = object.symbols.section(site.symbol());
        if (!object.isGlobal(site.symbol())) {
            if (section > 0 && object.streams[section] == PlacedObject.THREAD_LOCAL) {
                return link.linked.tlsStart().plus(object.offsets[section] + object.symbols.value(site.symbol()));
            }
        } else {
            int entry = object.entryOf(site.symbol());
            Batch.Definition target = object.unit.targetOf(entry);
            long address = target == null ? object.unit.addressOf(entry) : BatchUnit.LEFT_OUT;
            if (address == BatchUnit.UNDEFINED) {
                errors.undefined(object.unit, entry, object.place(site.section(), site.offset()));
                return null;
            }
            TlsAddress found = target == null ? locateImport(site.symbolName(), address) : locate(target, site);
            if (found != null) {
                return found;
            }
        }
        site.report(
                errors, Problem.Kind.MALFORMED_INPUT, "needs a thread-local, and '" + site.symbolName() + "' is none");
        return null;
    }

    private @Nullable TlsAddress locateImport(String name, long address) {
        if (address == BatchUnit.PER_UNIT) {
            return name.equals("_TLS_MODULE_BASE_") ? link.linked.tlsStart() : null;
        }
        return address == 0 ? NOWHERE : locateForeign(name);
    }

    private @Nullable TlsAddress locate(Batch.Definition target, Site site) {
        if ((target.unit().flagsOf(target.entry()) & SymbolList.THREAD_LOCAL) == 0) {
            return null;
        }
        if (target.unit().image() instanceof ElfImage image) {
            return image.tlsOffsets == null ? null : image.part.tlsStart().plus(image.tlsOffsets[target.entry()]);
        }
        return locateForeign(site.symbolName());
    }

    private @Nullable TlsAddress locateForeign(String name) {
        return foreign.containsKey(name) ? located.getOrDefault(name, LinkedPart.TRIAL_TLS) : null;
    }

    /** The argument of {@code __tls_get_addr} for each variable that has had one made. */
    Map<TlsAddress, Long> pairs() {
        return pairs;
    }

    Map<TlsAddress, Long> descriptors() {
        return descriptors;
    }
}
