package dev.tenon.jitlink.indirect;

import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Renumbering;
import dev.tenon.core.link.Succession;
import dev.tenon.core.link.VersionImage;
import dev.tenon.host.UnitRecord;
import dev.tenon.jitlink.indirect.Fingerprints.Print;
import dev.tenon.jitlink.layout.LinkedPart;
import dev.tenon.jitlink.layout.ObjectImage;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.ObjectFile;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A version of a replaceable unit: changed before it is laid out, and remembered for the next. */
public final class Version implements VersionImage {
    final BatchUnit unit;
    final Outline outline;
    // Its variables and global constants, and those of them that their names do not identify.
    final Map<String, Variable> byName = new HashMap<>();
    final Map<Outline.Definition, Variable> byDefinition = new HashMap<>();

    final Map<Integer, BatchUnit> lendersByEntry = new HashMap<>(0);
    /** The constructors and destructors that count for its variables. */
    Set<String> startFunctions = Set.of();

    /** Whether it, or a version whose variables it has, ran initializers. */
    boolean started;

    private final BitSet pointedTo;
    private final BitSet called;
    private final boolean exposesCode;
    private final boolean hasData;
    private @Nullable CarryOver carryOver;
    private @Nullable ObjectImage image;
    private boolean hasStartSteps;

    /**
     * Where a variable or a global constant lies.
     *
     * @param address for a thread-local, its offset in its holder's block
     * @param print of a constant, to compare with the next version's; null for a variable
     */
    record Variable(
            Version holder,
            long address,
            boolean isThreadLocal,
            long size,
            @Nullable Print print) {}

    /** Takes over what the object inherits, and sends its calls of its own functions past the stubs. */
    public Version(PlacedObject placed, Succession succession) {
        placed.overlay(); // With one, its constants are not merged with others', which would outlive it.
        unit = placed.unit;
        outline = succession.renumbering() instanceof Counterparts compared ? compared.now : new Outline(placed.object);
        ObjectIndex index = new ObjectIndex(placed);
        carryOver = new CarryOver(this, index, succession);
        CodeReferences references = new CodeReferences(index, succession.switchesOwnCalls());
        called = references.called;
        pointedTo = references.pointedTo;
        exposesCode = references.exposesCode;
        boolean data = placed.object.hasCommons();
        for (int section = 1; section < placed.segments.length; section++) {
            data |= placed.isLive(section) && mayBePointedTo(placed, section);
            hasStartSteps |=
                    placed.isLive(section) && placed.sections.role(section).runsAtStartOrExit();
        }
        hasData = data;
        started |= hasStartSteps;
    }

    /** A compiler's pool of numbers is only ever loaded from. */
    private static boolean mayBePointedTo(PlacedObject placed, int section) {
        Sections input = placed.object.sections();
        boolean numbers = section < input.count() && input.constantWidth(section) > 0 && !input.holdsStrings(section);
        return placed.sections.size(section) > 0
                && placed.sections.role(section) != SectionRole.CODE
                && !placed.sections.isUnwindData(section)
                && !numbers;
    }

    /** The object has its addresses. */
    public void attachTo(PlacedObject placed) {
        Objects.requireNonNull(carryOver).recordVariables();
        carryOver = null;
        image = placed.image();
        image.setVersion(this);
    }

    LinkedPart part() {
        return image().part();
    }

    private ObjectImage image() {
        return Objects.requireNonNull(image);
    }

    @Override
    public @Nullable Renumbering renumberingIn(Definitions next) {
        return next instanceof ObjectFile object ? new Counterparts(outline, new Outline(object)) : null;
    }

    @Override
    public boolean takesAddressOf(int entry) {
        return pointedTo.get(entry);
    }

    @Override
    public boolean callsStubOf(int entry) {
        return called.get(entry);
    }

    @Override
    public boolean exposesCode() {
        return exposesCode;
    }

    @Override
    public boolean hasData() {
        return hasData;
    }

    @Override
    public boolean hasExitWork() {
        UnitRecord record = image().record();
        return hasStartSteps
                || (record != null && (record.hasHandlers() || record.isKnownToLibc()))
                || image().isAwaited();
    }

    @Override
    public List<BatchUnit> lenders() {
        Set<BatchUnit> lenders = new LinkedHashSet<>();
        for (Map<?, Variable> variables : List.of(byName, byDefinition)) {
            for (Variable variable : variables.values()) {
                lenders.add(variable.holder().unit);
            }
        }
        lenders.remove(unit);
        return List.copyOf(lenders);
    }

    @Override
    public BatchUnit holderOf(int entry) {
        return lendersByEntry.getOrDefault(entry, unit);
    }

    @Override
    public List<AddressRange> code() {
        return image().codeRanges();
    }

    @Override
    public void releaseCode() {
        image().releaseCode();
    }
}
