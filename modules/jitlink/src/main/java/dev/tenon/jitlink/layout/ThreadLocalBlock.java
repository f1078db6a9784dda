package dev.tenon.jitlink.layout;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Limits;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.DynamicLoader.TlsBlock;
import dev.tenon.jitlink.memory.SyntheticSections;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A part's own thread-locals, which are one block of the dynamic loader's. It gets a fixed offset from the thread
 * pointer only if some code needs one, since there is little room for such blocks.
 */
public final class ThreadLocalBlock {
    private static final long MAX_SIZE = 1L << 30;
    /** The initial values are gathered on the heap, with the padding between them. */
    private static final long MAX_ALIGNMENT = 2 << 20;

    private static final long MAX_FIXED_ALIGNMENT = 64;

    private final PartLink link;
    private final Map<TlsAddress, Long> descriptors = new HashMap<>(0);
    private boolean placed;
    private boolean initialValuesLackAddresses;
    private boolean exported;
    private boolean stale;

    ThreadLocalBlock(PartLink link) {
        this.link = link;
    }

    public boolean lacksAddresses() {
        return initialValuesLackAddresses;
    }

    /** Where a symbol that its object defines lies; null if that is not among the thread-locals. */
    public @Nullable TlsAddress locate(PlacedObject object, int symbol) {
        LentThreadLocal lent = object.lentThreadLocal(symbol);
        if (lent != null) {
            return lent.address();
        }
        int section = object.symbols.section(symbol);
        return section > 0 && object.segments[section] == PlacedObject.THREAD_LOCAL
                ? link.linked.tlsStart().plus(object.offsets[section] + object.symbols.value(symbol))
                : null;
    }

    /**
     * A TLS descriptor for any variable. The layout of one with no fixed offset is in tls_offset.S.
     *
     * @param helper the address of {@code __tenon_tls_offset}, which only that kind needs
     */
    public long descriptorOf(TlsAddress variable, long helper) {
        Long known = descriptors.get(variable);
        if (known == null) {
            SyntheticSections.Chunk descriptor = link.synthetic.allocate(Pool.DATA, 4 * Long.BYTES);
            if (variable.isFixed()) {
                descriptor.bytes().putLong(link.plt.loadSecondWord()).putLong(variable.fromThreadPointer());
            } else {
                descriptor.bytes().putLong(helper).putLong(variable.module());
                descriptor.bytes().putLong(variable.offset()).putLong(-1);
            }
            known = descriptor.address();
            descriptors.put(variable, known);
        }
        return known;
    }

    /** Notes that a shared library is about to be bound to the block, which then cannot be made again. */
    public void markExported() {
        exported = true;
    }

    /** Notes that an address among the initial values may have changed. */
    public void markStale() {
        stale = true;
    }

    /**
     * The buffer into which the block's initial values are to be relocated for {@link #place}; null if there is no
     * block, or it is final.
     */
    public @Nullable ByteBuffer newInitialValues() {
        SectionPlacer placer = link.placer;
        if (placer.tlsSize == 0 || (placed && (exported || !(initialValuesLackAddresses || stale)))) {
            return null;
        }
        if (placer.tlsSize > MAX_SIZE) {
            throw Limits.exceeded(origin(), "has too many bytes of thread-locals", MAX_SIZE);
        } else if (placer.tlsAlignment > MAX_ALIGNMENT) {
            throw Limits.exceeded(origin(), "aligns a thread-local to too many bytes", MAX_ALIGNMENT);
        }
        return ByteBuffer.allocate((int) placer.tlsInitialized).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Makes the block, in place of any earlier one. The loader copies the initial values at once. */
    public void place(ByteBuffer initial, boolean mayHavePlaceholders) {
        placed = true;
        stale = false;
        initialValuesLackAddresses = false;
        for (int at = 0; mayHavePlaceholders && at <= initial.limit() - Long.BYTES; at++) {
            initialValuesLackAddresses |= LibraryImage.isPlaceholder(initial.getLong(at));
        }
        if (!link.trial) {
            link.linked.closeThreadLocals();
            TlsBlock block = allocate(initial);
            link.linked.threadLocals = block;
            link.memory.showThreadLocals(block);
            for (PlacedObject object : link.objects) {
                object.image().threadLocalRanges = rangesOf(object);
            }
        }
    }

    private static long[] rangesOf(PlacedObject object) {
        long[] ranges = {};
        for (int section = 1; section < object.segments.length; section++) {
            if (object.segments[section] == PlacedObject.THREAD_LOCAL) {
                ranges = Arrays.copyOf(ranges, ranges.length + 2);
                ranges[ranges.length - 2] = object.offsets[section];
                ranges[ranges.length - 1] = object.offsets[section] + object.sections.size(section);
            }
        }
        return ranges;
    }

    private TlsBlock allocate(ByteBuffer initial) {
        long size = link.placer.tlsSize;
        long alignment = link.placer.tlsAlignment;
        boolean fixed = link.linked.needsFixedTls;
        TlsBlock block = link.context.target().threadLocalBlock(initial, size, alignment, fixed, names());
        if (block != null) {
            return block;
        }
        String cure = "hint: compile with -fPIC, so that no static TLS is needed";
        if (alignment > MAX_FIXED_ALIGNMENT || hasRoomFor(size + alignment)) {
            throw origin().error(
                            Problem.Kind.UNSUPPORTED,
                            "needs static TLS aligned to " + alignment + " bytes, which is more than this process's is",
                            cure);
        }
        throw origin().error(
                        Problem.Kind.HOST_FAILURE,
                        "needs " + size + " bytes of static TLS, and the process has no more left",
                        cure,
                        "hint: or start the JVM with GLIBC_TUNABLES=glibc.rtld.optional_static_tls=BYTES");
    }

    /** If so, it was the alignment that failed: AArch64's glibc may give no more than 16 bytes. */
    private boolean hasRoomFor(long size) {
        try (TlsBlock unaligned =
                link.context.target().threadLocalBlock(ByteBuffer.allocate(0), size, 1, true, List.of())) {
            return unaligned != null;
        }
    }

    private List<Export> names() {
        List<Export> names = new ArrayList<>();
        for (PlacedObject object : link.objects) {
            long[] offsets = object.image().tlsOffsets;
            for (int entry = 0; offsets != null && entry < offsets.length; entry++) {
                boolean visible = (object.unit.flagsOf(entry) & SymbolList.HIDDEN) == 0 && object.unit.wins(entry);
                if (visible
                        && object.image().addresses[entry] == BatchUnit.THREAD_LOCAL
                        && object.image().partOf(entry) == link.linked) {
                    names.add(new Export(object.unit.nameOf(entry), offsets[entry], object.unit.sizeOf(entry), false));
                }
            }
        }
        return names;
    }

    /** The first object that has thread-locals. */
    private Origin origin() {
        for (PlacedObject object : link.objects) {
            for (byte segment : object.segments) {
                if (segment == PlacedObject.THREAD_LOCAL) {
                    return object.unit.origin();
                }
            }
        }
        return link.objects.getFirst().unit.origin();
    }
}
