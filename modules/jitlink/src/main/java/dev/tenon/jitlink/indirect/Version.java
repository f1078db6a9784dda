package dev.tenon.jitlink.indirect;

import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.Succession;
import dev.tenon.core.link.VersionImage;
import dev.tenon.jitlink.link.ObjectImage;
import dev.tenon.jitlink.link.PlacedObject;
import dev.tenon.jitlink.link.UnitRecord;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A version of a replaceable unit: changed before it is laid out, and remembered for the next. */
public final class Version implements VersionImage {
    final Map<String, Variable> variables = new HashMap<>();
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
     * @param contents of a constant, to compare with the next version's; null for a variable
     */
    record Variable(
            Version holder,
            long address,
            long size,
            @Nullable Object contents) {}

    /** Takes over what the object inherits, and sends its calls of its own functions past the stubs. */
    public Version(PlacedObject placed, Succession succession) {
        placed.overlay(); // With one, its constants are not merged with others', which would outlive it.
        carryOver = new CarryOver(this, placed, succession);
        CodeReferences references = new CodeReferences(placed, succession.switchesOwnCalls());
        called = references.called;
        pointedTo = references.pointedTo;
        exposesCode = references.exposesCode;
        boolean data = placed.object.hasCommons();
        for (int section = 1; section < placed.streams.length; section++) {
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
        Objects.requireNonNull(carryOver).recordOwnVariables();
        carryOver = null;
        image = placed.image();
        image.setVersion(this);
    }

    private ObjectImage image() {
        return Objects.requireNonNull(image);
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
    public boolean borrowsFrom(VersionImage other) {
        for (Variable variable : variables.values()) {
            if (variable.holder() == other) {
                return true;
            }
        }
        return false;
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
