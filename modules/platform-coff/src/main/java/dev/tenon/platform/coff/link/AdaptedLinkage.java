package dev.tenon.platform.coff.link;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.layout.LinkContext;
import dev.tenon.jitlink.layout.OutputSection;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.layout.StartStep;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.platform.coff.read.CoffObject;
import dev.tenon.platform.coff.read.SectionRoles;
import java.util.List;

/**
 * The link of COFF objects whose thread-locals and exit handlers Tenon's helpers look after. By itself it is for Linux.
 */
public class AdaptedLinkage extends CoffLinkage {
    /** The handler of {@code __try}, which faults as well as exceptions lead to. */
    public static final String STRUCTURED_HANDLER = "__C_specific_handler";

    /** The helper that takes the place of gs:0x58. */
    private static final String THREAD_VECTOR = "__tenon_thread_vector";

    // The kinds of hook in thread_locals.c.
    private static final int EARLY_CALLBACKS = 0;
    private static final int INITIALIZERS = 1;
    private static final int LATE_CALLBACKS = 2;

    private final ThreadLocalRegion storage;
    private final boolean trial;

    public AdaptedLinkage(
            LinkContext context,
            Batch.Part part,
            LibraryState state,
            CoffLibrary library,
            boolean trial,
            ThreadLocalRegion storage) {
        super(context, part, state, library, trial);

        this.storage = storage;
        this.trial = trial;
    }

    /** Adds the references that the link of an object needs. */
    public static void prepare(CoffObject object, boolean looksForThreadLocals) {
        if (looksForThreadLocals || object.usesThreadLocals()) {
            object.imply(THREAD_VECTOR);
        }
        int count = object.refersToReservedNames() ? object.symbols().count() : 0;
        for (int entry = 0; entry < count; entry++) {
            if (mayBeOperator(object, entry)) {
                Operators.implySimpler(object, entry);
            } else if (isReference(object, entry) && object.nameStartsWith(entry, STRUCTURED_HANDLER)) {
                object.imply(STRUCTURED_HANDLER);
            }
        }
    }

    private static boolean isReference(CoffObject object, int entry) {
        return (object.symbols().flags(entry) & SymbolList.BINDING) == SymbolList.REFERENCE;
    }

    private static boolean mayBeOperator(CoffObject object, int entry) {
        return isReference(object, entry)
                && (object.nameStartsWith(entry, "??")
                        || object.nameStartsWith(entry, "_Zn")
                        || object.nameStartsWith(entry, "_Zd"));
    }

    /** Nothing reads the unwind tables. Those of {@code __try} stay, so that its handler is an undefined symbol. */
    @Override
    protected void chooseSections(PlacedObject placed, CoffObject object) {
        boolean keepsTables = object.impliedEntry(STRUCTURED_HANDLER) >= 0;
        for (int section = 1; !keepsTables && section < placed.segments.length; section++) {
            if (object.sections().isUnwindTable(section)) {
                placed.segments[section] = PlacedObject.NOWHERE;
            }
        }
    }

    private static int threadVectorEntry(PlacedObject placed) {
        return ((CoffObject) placed.object).impliedEntry(THREAD_VECTOR);
    }

    @Override
    protected void placeThreadStorage(PartLink link) {
        for (PlacedObject placed : link.objects) {
            if (threadVectorEntry(placed) >= 0) {
                long start = link.boundOf(SectionRoles.THREAD_LOCALS, true);
                long size = link.boundOf(SectionRoles.THREAD_LOCALS, false) - start;
                storage.reserve(
                        link.linked, link.objects.size(), start, size, threadAlignment(link), placed.unit.origin());
                return;
            }
        }
    }

    private static long threadAlignment(PartLink link) {
        OutputSection output = link.placer.outputSections.get(SectionRoles.THREAD_LOCALS);
        long alignment = 1;
        for (OutputSection.InputSection input :
                output == null ? List.<OutputSection.InputSection>of() : output.inputs) {
            alignment = Math.max(alignment, input.owner().sections.alignment(input.section()));
        }
        return alignment;
    }

    @Override
    protected long threadLocalOffset(long address) {
        Long offset = storage.offsetOf(address);
        return offset == null ? NOT_THREAD_LOCAL : offset;
    }

    @Override
    protected long callerOf(PartLink link, long slot, long result) {
        return Win64Stubs.callerOf(link, slot, result);
    }

    /** A program that owns the process never unloads, so its adapters need not know their caller. */
    private long recordOf(PlacedObject placed) {
        return context.policy().unloadsUnits() ? placed.image().needRecord().address() : 0;
    }

    @Override
    protected void planThreadHook(PartLink link, OutputSection.InputSection input) {
        PlacedObject owner = input.owner();
        String name = input.placement().key();
        long start = owner.address(input.section());
        int kind = SectionRoles.tableOf(name) == 'D'
                ? INITIALIZERS
                : SectionRoles.isEarlyCallback(name) ? EARLY_CALLBACKS : LATE_CALLBACKS;
        planCall(
                link,
                owner,
                "win64_add_hook",
                start,
                start + owner.sections.size(input.section()),
                imageBase(),
                kind,
                recordOf(owner));
    }

    @Override
    protected void planThreadInitializers(PartLink link, PlacedObject owner) {
        planCall(link, owner, "win64_run_postponed_hooks");
    }

    private void planCall(PartLink link, PlacedObject owner, String helper, long... arguments) {
        link.linked.steps.add(StartStep.running(owner.image(), storage.startTask(helper, arguments)));
    }

    @Override
    protected long runtimeValue(PartLink link, PlacedObject placed, int entry) {
        String name = placed.unit.nameOf(entry);
        if (name.equals("__dso_handle")) {
            return placed.image().needRecord().address();
        }
        long adapter = placed.unit.helperOf(entry);
        return adapter == 0
                ? ThreadLocalRegion.RUNTIME_VARIABLES.getOrDefault(name, BatchUnit.UNDEFINED)
                : Win64Stubs.withFourthArgument(link, adapter, recordOf(placed));
    }

    @Override
    protected void bind(PartLink link, PlacedObject placed, CoffObject object) {
        super.bind(link, placed, object);
        SymbolList list = object.symbols();
        for (int entry = 0; object.hasImplied() && entry < list.count(); entry++) {
            if (mayBeOperator(object, entry)) {
                Operators.redirectToReplacement(link, placed, entry);
            }
        }
    }

    @Override
    public void copyAndRelocate(LinkErrors errors) {
        super.copyAndRelocate(errors);
        PartLink link = link();
        if (link == null) {
            return;
        }
        for (PlacedObject placed : link.objects) {
            int entry = threadVectorEntry(placed);
            if (entry >= 0 && placed.unit.addressOf(entry) == BatchUnit.UNDEFINED) {
                errors.undefined(placed.unit, entry, placed.unit.origin().place());
            } else if (entry >= 0) {
                GsLoads.rewrite(link, placed, placed.unit.addressOf(entry));
            }
        }
        if (!trial) {
            storage.noteWritten(link.linked);
        }
    }

    @Override
    public void abandon() {
        PartLink link = link();
        try {
            if (link != null) {
                storage.remove(link.linked);
            }
        } finally {
            super.abandon();
        }
    }
}
