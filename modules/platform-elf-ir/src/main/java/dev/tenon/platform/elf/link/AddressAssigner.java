package dev.tenon.platform.elf.link;

import dev.tenon.core.LinkedUnit;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.CodeMemory.FarMemory;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.jitlink.x86_64.Stubs;
import dev.tenon.platform.elf.link.StartStep.Action;
import dev.tenon.platform.elf.read.Declarations;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.SectionRole;
import dev.tenon.platform.elf.read.Symbols;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives each object its image, each definition its address, and the part its steps to take at start. */
final class AddressAssigner {
    private final PartLink link;
    private final List<StartStep> steps;

    AddressAssigner(PartLink link) {
        this.link = link;
        this.steps = link.linked.steps;
    }

    void assign(Batch.Part part) {
        for (PlacedObject placed : link.objects) {
            FarMemory far = placed.farSize == 0
                    ? null
                    : link.context.host().memory().allocateFar(placed.farSize, placed.farAlignment);
            placed.setImage(new ElfImage(link.linked, placed.run, placed.unit.entries(), far));
            if (placed.object.declarations().hasIndirectFunctions()) {
                makeIndirectStubs(placed);
            }
            assignDefinitions(placed);
            placed.unit.announceAddresses();
            if (link.trial) {
                placed.image().map = mapOf(placed);
            }
        }
        if (link.context.ownsProcess()) {
            Interposition.shareLibcVariables(link, part);
        }
        planStart();
    }

    /** The stub is the function's address for everyone, so that pointers to it compare equal. */
    private void makeIndirectStubs(PlacedObject placed) {
        for (int symbol = 1; symbol < placed.symbols.count(); symbol++) {
            int section = placed.symbols.section(symbol);
            if (placed.symbols.type(symbol) == Elf.STT_GNU_IFUNC
                    && section > 0
                    && placed.isLive(section)
                    && (!placed.isGlobal(symbol) || placed.unit.wins(placed.entryOf(symbol)))) {
                long slot = link.islands.allocate(Pool.DATA, Long.BYTES).address();
                placed.indirectFunctions.put(symbol, link.stubs.jumpThrough(slot));
                long resolver = placed.address(section) + placed.symbols.value(symbol);
                steps.add(new StartStep(Action.RESOLVE, placed.image(), resolver, slot, 0));
            }
        }
    }

    private void assignDefinitions(PlacedObject placed) {
        Declarations declarations = placed.object.declarations();
        SymbolList list = declarations.list();
        ElfImage image = placed.image();
        for (int entry = 0; entry < list.count(); entry++) {
            int flags = list.flags(entry);
            if (!SymbolList.isDefinition(flags)) {
                image.addresses[entry] = BatchUnit.UNDEFINED;
            } else if ((flags & SymbolList.BINDING) == SymbolList.BOUNDARY) {
                image.addresses[entry] = boundary(list.names().get(entry));
            } else {
                assignDefinition(placed, entry, declarations.symbolOf(entry));
            }
        }
    }

    private void assignDefinition(PlacedObject placed, int entry, int symbol) {
        ElfImage image = placed.image();
        int section = placed.symbols.section(symbol);
        long value = placed.symbols.value(symbol);
        int stream = PlacedObject.NOWHERE;
        PlacedObject.Spot spot = section > 0 ? null : placed.commons.get(symbol);
        if (section > 0) {
            stream = placed.streams[section];
            value += placed.offsets[section];
        } else if (spot != null) {
            stream = spot.stream();
            value = spot.offset();
        }
        if (stream == PlacedObject.NOWHERE) {
            image.addresses[entry] = section == Symbols.ABSOLUTE ? value : BatchUnit.UNDEFINED;
        } else if (stream == PlacedObject.THREAD_LOCAL) {
            long[] offsets = image.tlsOffsets == null ? new long[image.addresses.length] : image.tlsOffsets;
            offsets[entry] = value;
            image.tlsOffsets = offsets;
            image.addresses[entry] = BatchUnit.THREAD_LOCAL;
        } else {
            Long stub = placed.indirectFunctions.isEmpty() ? null : placed.indirectFunctions.get(symbol);
            image.addresses[entry] = stub != null ? stub : image.base(stream) + value;
        }
    }

    private long boundary(String name) {
        boolean start = name.startsWith(Declarations.START_PREFIX);
        String section = name.substring((start ? Declarations.START_PREFIX : Declarations.STOP_PREFIX).length());
        return LinkerDefinedNames.boundOf(link, section, start);
    }

    /** Exit functions are registered first, so that they run after the handlers that constructors register. */
    private void planStart() {
        if (link.placer.gathered.isEmpty() && !anyHasInitializer()) {
            return;
        }
        planFragments(link.objects.reversed(), SectionRole.FINI_FRAGMENT, Action.AT_EXIT);
        planArray(link.placer.gathered.get(SectionPlacer.FINI_ARRAY), Action.AT_EXIT_EACH);
        planArray(link.placer.gathered.get(SectionPlacer.PREINIT_ARRAY), Action.PREINIT);
        planFragments(link.objects, SectionRole.INIT_FRAGMENT, Action.CALL);
        planArray(link.placer.gathered.get(SectionPlacer.INIT_ARRAY), Action.CALL_EACH);
    }

    private boolean anyHasInitializer() {
        for (PlacedObject placed : link.objects) {
            if (placed.object.hasInitializer()) {
                return true;
            }
        }
        return false;
    }

    private void planFragments(List<PlacedObject> objects, SectionRole role, Action action) {
        for (PlacedObject placed : objects) {
            for (int section = 1; placed.object.hasInitializer() && section < placed.streams.length; section++) {
                if (placed.isLive(section) && placed.object.role(section) == role) {
                    steps.add(
                            new StartStep(action, placed.image(), placed.address(section) - Stubs.PROLOGUE_SIZE, 0, 0));
                }
            }
        }
    }

    private void planArray(@Nullable GatheredSection array, Action action) {
        for (GatheredSection.Piece piece : array == null ? List.<GatheredSection.Piece>of() : array.pieces) {
            PlacedObject owner = piece.owner();
            long size = owner.sections.size(piece.section());
            steps.add(new StartStep(action, owner.image(), owner.address(piece.section()), 0, size));
            owner.image().mayThrow = !link.context.ownsProcess() && mentionsCxx(owner.object.symbols());
        }
    }

    private static boolean mentionsCxx(SymbolList list) {
        for (int entry = 0; entry < list.count(); entry++) {
            String name = list.names().get(entry);
            if (name.startsWith("_Z") || name.startsWith("__gxx_") || name.equals("__cxa_throw")) {
                return true;
            }
        }
        return false;
    }

    private static List<LinkedUnit.Section> mapOf(PlacedObject placed) {
        Map<Integer, List<String>> names = new HashMap<>();
        for (int symbol = placed.object.firstGlobal(); symbol < placed.symbols.count(); symbol++) {
            if (placed.symbols.section(symbol) > 0 && placed.unit.wins(placed.entryOf(symbol))) {
                names.computeIfAbsent(placed.symbols.section(symbol), _ -> new ArrayList<>())
                        .add(placed.nameOf(symbol));
            }
        }
        List<LinkedUnit.Section> map = new ArrayList<>();
        for (int section = 1; section < placed.streams.length; section++) {
            if (placed.isLive(section) && (placed.sections.size(section) > 0 || names.containsKey(section))) {
                map.add(new LinkedUnit.Section(
                        placed.sections.name(section),
                        placed.address(section),
                        placed.sections.size(section),
                        names.getOrDefault(section, List.of())));
            }
        }
        return map;
    }
}
