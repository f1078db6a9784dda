package dev.tenon.platform.coff.link;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.graph.PassRunner;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.layout.LinkContext;
import dev.tenon.jitlink.layout.OutputSection;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.link.ObjectLinkage;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.jitlink.relocate.RelocationContext;
import dev.tenon.jitlink.relocate.Relocator;
import dev.tenon.platform.coff.read.CoffObject;
import dev.tenon.platform.coff.read.OutputRules;
import java.util.List;

/** What COFF adds to the link of a library's part. A subclass adds what depends on the system that the code runs on. */
public abstract class CoffLinkage extends ObjectLinkage {
    /** What {@link #threadLocalOffset} gives for an address that is no thread-local's. */
    protected static final long NOT_THREAD_LOCAL = -1;

    private final CoffLibrary library;
    private long imageBase;

    protected CoffLinkage(
            LinkContext context, Batch.Part part, LibraryState state, CoffLibrary library, boolean trial) {
        super(context, part, state, trial);
        this.library = library;
    }

    /** Called for each object before anything else, to leave out what the system has no use for. */
    protected abstract void chooseSections(PlacedObject placed, CoffObject object);

    /** Gives the part's thread-locals their offsets. Their initial values are the output section {@code .tls}. */
    protected abstract void placeThreadStorage(PartLink link);

    /** A thread-local's offset in its thread's block, from the address of its initial value. */
    protected abstract long threadLocalOffset(long address);

    /**
     * A function that the host can call. It calls the one in this slot, if any, and stores its int unless that is 0.
     */
    protected abstract long callerOf(PartLink link, long slot, long result);

    /**
     * Plans for an input section of {@code .CRT$XL} or {@code .CRT$XD} to be called for the library and for each
     * thread.
     */
    protected abstract void planThreadHook(PartLink link, OutputSection.InputSection input);

    /** Plans for the starting thread's own thread-locals to be constructed. */
    protected abstract void planThreadInitializers(PartLink link, PlacedObject owner);

    /** The value of a name that the runtime makes for each unit. */
    protected abstract long runtimeValue(PartLink link, PlacedObject placed, int entry);

    /** Whether the system's unwinder reads {@code .pdata}. */
    protected boolean hasUnwinder() {
        return false;
    }

    protected final long imageBase() {
        return imageBase;
    }

    @Override
    protected final List<PassRunner.BuiltIn> passesFor(List<PlacedObject> objects) {
        OutputRules rules = library.outputRules();
        for (PlacedObject placed : objects) {
            CoffObject object = (CoffObject) placed.object;
            placed.sections =
                    rules.isEmpty() ? placed.sections : object.sections().under(rules);
            chooseSections(placed, object);
        }
        return List.of();
    }

    @Override
    protected final void planStart(PartLink link) {
        imageBase = library.imageBaseFor(link.memory);
        placeThreadStorage(link);
        new StartOrder(link, this).plan();
    }

    @Override
    protected final boolean surveyFormat() {
        PartLink link = link();
        for (int i = 0; link != null && i < link.objects.size(); i++) {
            bind(link, link.objects.get(i), (CoffObject) link.objects.get(i).object);
        }
        return false;
    }

    /** Every name has its address by now. One that stands for a pointer gets a GOT entry. */
    protected void bind(PartLink link, PlacedObject placed, CoffObject object) {
        for (int entry = 0; object.hasSubstitutes() && entry < object.symbols().count(); entry++) {
            int symbol = placed.symbols.symbolOf(entry);
            if (symbol >= 0 && placed.unit.isPointerTo(entry)) {
                long address = placed.unit.addressOf(entry);
                address = address == BatchUnit.PER_UNIT ? perUnitValue(link, placed, entry) : address;
                placed.redirect(symbol, BatchUnit.isAddress(address) ? link.got.entryFor(address) : address);
            }
        }
    }

    @Override
    public final Relocator newRelocator(RelocationContext relocation) {
        return new X86Relocator(relocation, this);
    }

    @Override
    public final long perUnitValue(PartLink link, PlacedObject placed, int entry) {
        return LinkerDefinedNames.IMAGE_BASE.contains(placed.unit.nameOf(entry))
                ? imageBase
                : runtimeValue(link, placed, entry);
    }

    @Override
    public void copyAndRelocate(LinkErrors errors) {
        super.copyAndRelocate(errors);
        PartLink link = link();
        for (int i = 0; link != null && i < link.objects.size(); i++) {
            reportUnmet(link.objects.get(i), errors);
        }
    }

    /** Some names must be defined although no relocation uses them: those of directives, and a weak one's fallback. */
    private static void reportUnmet(PlacedObject placed, LinkErrors errors) {
        BatchUnit unit = placed.unit;
        SymbolList list = placed.object.symbols();
        for (int entry = ((CoffObject) placed.object).hasSubstitutes() ? 0 : list.count();
                entry < unit.entries();
                entry++) {
            int flags = unit.flagsOf(entry);
            boolean needed = entry >= list.count()
                    || ((flags & SymbolList.SUBSTITUTE) == SymbolList.ALIAS && unit.addressOf(entry - 1) == 0);
            if (needed
                    && (flags & SymbolList.BINDING) == SymbolList.REFERENCE
                    && unit.addressOf(entry) == BatchUnit.UNDEFINED) {
                errors.undefined(unit, entry, unit.origin().at(entry < list.count() ? "" : ".drectve", 0));
            }
        }
    }
}
