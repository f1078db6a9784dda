package dev.tenon.jitlink.relocate;

import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.CodeMemory.Reach;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.jitlink.layout.ObjectImage;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.machine.FarField;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.memory.SyntheticSections.Chunk;
import dev.tenon.jitlink.object.SectionRole;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Deals with 32-bit fields that cannot hold their target. A native linker moves the target instead, with a copy
 * relocation or a canonical PLT entry; a library that is running cannot be told of that. So the instruction is
 * rewritten to use the true address, and everything keeps one identity. Only a function's address that cannot be
 * rewritten is left to {@link CanonicalStubs}.
 */
public final class FarTargets {
    /** The most that a handler's {@code std::type_info} is read for, which is that of a pointer. */
    private static final int TYPE_INFO_SIZE = 32;

    private final PartLink link;
    private final LinkErrors errors;
    private final List<Far> inCode = new ArrayList<>(0);

    /** A field, its symbol's address, and the value that did not fit. */
    private record Far(Site site, FarField.Kind kind, long target, long value) {
        /** The symbol's address plus what the field adds to it. */
        long withAddend() {
            return kind == FarField.Kind.PC_RELATIVE ? value + site.address() : value;
        }
    }

    FarTargets(PartLink link, LinkErrors errors) {
        this.link = link;
        this.errors = errors;
    }

    /** Stores a 32-bit value that was computed from the target's address; if it does not fit, makes up for that. */
    public void putOrReach(Site site, FarField.Kind kind, long target, long value) {
        if (kind == FarField.Kind.ABSOLUTE_UNSIGNED ? value >>> 32 == 0 : value == (int) value) {
            site.out().putInt(site.at(), (int) value);
            return;
        }
        boolean absolute = kind != FarField.Kind.PC_RELATIVE;
        if (absolute && link.library.reach != Reach.LOW && link.memory.contains(target)) {
            link.library.reach = Reach.LOW;
            throw new RestartLayout();
        }
        PlacedObject placed = site.placed();
        Far far = new Far(site, kind, target, value);
        if (placed.segments[site.section()] == Layout.CODE) {
            inCode.add(far);
        } else if (placed.sections.isUnwindData(site.section()) && placed.isGlobal(site.symbol())) {
            redirect(far, copyForUnwinder(site, target));
        } else {
            useCanonicalStubOrRefuse(far, "the field is data, and not an instruction that could be rewritten");
        }
    }

    /** The unwinder calls a personality routine, loads a pointer, or compares a type by its name: a copy will do. */
    private long copyForUnwinder(Site site, long target) {
        boolean known = target != 0 && !LibraryImage.isPlaceholder(target);
        boolean pointer = site.symbolName().startsWith("DW.ref.");
        if (!pointer && site.placed().sections.role(site.section()) == SectionRole.EH_FRAME) {
            return link.plt.stubFor(target);
        }
        int size = pointer ? Long.BYTES : TYPE_INFO_SIZE;
        Chunk copy = link.synthetic.allocate(Pool.CONSTANTS, size);
        if (known && (pointer || site.symbolName().startsWith("_ZTI")) && isLinkedMemory(site)) {
            copy.bytes().put(link.context.target().read(target, size));
        } else if (known) {
            return target;
        }
        return copy.address();
    }

    /**
     * Whether the target is safe to read. An absolute symbol or an embedder's address may be any number, and far
     * zero-fill may end before the bytes that are copied.
     */
    private static boolean isLinkedMemory(Site site) {
        Batch.Definition target = targetOf(site);
        return target == null
                || target.unit().image() instanceof LibraryImage
                || (target.unit().image() instanceof ObjectImage image
                        && image.part().memory.contains(image.addressOf(target.entry())));
    }

    private static Batch.@Nullable Definition targetOf(Site site) {
        PlacedObject placed = site.placed();
        return placed.isGlobal(site.symbol()) ? placed.unit.targetOf(placed.entryOf(site.symbol())) : null;
    }

    private void redirect(Far far, long nearCopy) {
        Site site = far.site();
        long value = far.value() - far.target() + nearCopy;
        if (value != (int) value && far.kind() != FarField.Kind.PC_RELATIVE && link.library.reach != Reach.LOW) {
            link.library.reach = Reach.LOW;
            throw new RestartLayout();
        }
        site.put(errors, value, false);
    }

    /** Rewrites the object's far instructions, now that all its other fields are in place. */
    void rewriteInstructions(PlacedObject placed, ByteBuffer code, FrameIndex frames) {
        if (inCode.isEmpty()) {
            return;
        }
        CodeRuns runs = new CodeRuns(placed, frames);
        Map<List<Long>, List<Far>> byRun = new LinkedHashMap<>();
        for (Far far : inCode) {
            AddressRange run = runs.around(far.site());
            if (run == null) {
                useStubOrRefuse(far, "it is in no function of known size, so its instruction is not known for certain");
            } else {
                List<Long> bounds = List.of(run.start(), run.end()); // A record's first hash costs milliseconds.
                byRun.putIfAbsent(bounds, new ArrayList<>());
                byRun.getOrDefault(bounds, List.of()).add(far);
            }
        }
        inCode.clear();
        for (Map.Entry<List<Long>, List<Far>> run : byRun.entrySet()) {
            long start = run.getKey().getFirst();
            rewrite(start, (int) (run.getKey().getLast() - start), run.getValue(), code);
        }
    }

    boolean hasInstructionsToRewrite() {
        return !inCode.isEmpty();
    }

    private void rewrite(long function, int size, List<Far> fars, ByteBuffer code) {
        Site first = fars.getFirst().site();
        PlacedObject placed = first.placed();
        int inSection = (int) (function - placed.address(first.section()));
        ByteBuffer original =
                placed.sections.file(first.section()).slice(placed.sections.offset(first.section()) + inSection, size);
        ByteBuffer relocated = code.slice((int) placed.offsets[first.section()] + inSection, size);
        List<FarField> fields = new ArrayList<>();
        for (Far far : fars) {
            Site site = far.site();
            fields.add(new FarField((int) (site.address() - function), far.kind(), far.withAddend()));
        }
        List<FarField> refused = link.context
                .machine()
                .rewriteFar(
                        original.order(ByteOrder.LITTLE_ENDIAN),
                        relocated.order(ByteOrder.LITTLE_ENDIAN),
                        function,
                        fields,
                        link.synthetic);
        for (int i = 0; !refused.isEmpty() && i < fields.size(); i++) {
            if (refused.contains(fields.get(i))) {
                useStubOrRefuse(fars.get(i), "its instruction is not one that Tenon can rewrite for certain");
            }
        }
    }

    /** An old assembler's call to a function needs no decoding: the byte before it and the target's type agree. */
    private void useStubOrRefuse(Far far, String reason) {
        Site site = far.site();
        byte before = site.offset() == 0 ? 0 : site.out().get(site.at() - 1);
        boolean branch = far.kind() == FarField.Kind.PC_RELATIVE
                && link.context.machine().looksLikeBranch(before, far.withAddend() - far.target());
        if (branch && isFunction(site, far.target())) {
            redirect(far, link.plt.stubFor(far.target()));
        } else {
            useCanonicalStubOrRefuse(far, reason);
        }
    }

    private void useCanonicalStubOrRefuse(Far far, String reason) {
        Site site = far.site();
        PlacedObject placed = site.placed();
        String name = placed.isGlobal(site.symbol()) ? placed.unit.nameOf(placed.entryOf(site.symbol())) : null;
        if (name != null
                && (link.canonicalFunctions.contains(name) || (!isOwnCode(site) && isFunction(site, far.target())))) {
            redirect(far, CanonicalStubs.of(link, name, far.target()));
        } else {
            refuse(far, reason);
        }
    }

    /** An earlier batch of the same library has the function's true address, which a stub would not equal. */
    private static boolean isOwnCode(Site site) {
        Batch.Definition target = targetOf(site);
        return target != null
                && (target.unit().image() instanceof ObjectImage
                        || target.unit().image() instanceof StubDefinitions.Slots)
                && ((PlatformUnit) target.unit()).library().equals(((PlatformUnit) site.placed().unit).library());
    }

    private boolean isFunction(Site site, long address) {
        Batch.Definition target = targetOf(site);
        return (target != null && (target.unit().flagsOf(target.entry()) & SymbolList.FUNCTION) != 0)
                || link.context.target().isCode(address);
    }

    private void refuse(Far far, String reason) {
        Site site = far.site();
        boolean ownData = site.placed().image().owns(far.target());
        String flag = ownData ? "-mcmodel=medium" : "-fPIC";
        site.reportOverflow(
                errors,
                far.value(),
                reason,
                "hint: compile " + site.placed().unit.origin() + " with " + flag);
    }
}
