package dev.tenon.platform.elf.executable;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Executable;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.DynamicLoader.TlsQuery;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.jitlink.relocate.LoadTimeValue;
import dev.tenon.jitlink.relocate.Site;
import dev.tenon.platform.elf.link.ElfLinkage;
import dev.tenon.platform.elf.link.StandardStreams;
import dev.tenon.platform.elf.link.ThreadLocals;
import dev.tenon.platform.elf.read.ElfObject;
import dev.tenon.platform.elf.read.SharedObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The link of one part of an executable: the program's own objects, or a static part of the C runtime. */
final class ExecutableLinkage extends ElfLinkage {
    final List<NeededImage> libraries = new ArrayList<>();
    private final ProgramImage image;
    private final Executable executable;

    ExecutableLinkage(ProgramImage image, Executable executable, Batch.Part part, LibraryState library, boolean trial) {
        super(image.context, part, library, trial);
        this.image = image;
        this.executable = executable;
    }

    Batch.Part part() {
        return part;
    }

    /** Null if the part has no objects. */
    @Nullable
    PartLink placed() {
        return link();
    }

    /** The loader is to take the very file that the line names, wherever it would look. */
    @Override
    protected void addOther(BatchUnit unit) {
        SharedObject object = (SharedObject) unit.definitions();
        Path file = object.input().path();
        boolean canBeOpened =
                file != null && Files.isRegularFile(file) && !file.toString().contains("$");
        String name = object.binding() == SharedObject.Binding.SYSTEM
                ? object.soname()
                : file != null && canBeOpened
                        ? file.toAbsolutePath().toString()
                        : executable.keep(libraries.size(), object.input()).toString();
        libraries.add(new NeededImage(unit, name, image.imports));
        unit.setImage(libraries.getLast());
    }

    /** The C library calls a program's {@code free}, though nothing in the link does. */
    @Override
    protected List<Batch.Definition> roots() {
        List<Batch.Definition> roots = new ArrayList<>(super.roots());
        for (BatchUnit unit : part.units()) {
            for (int entry = 0; unit.definitions() instanceof ElfObject && entry < unit.entries(); entry++) {
                int flags = unit.flagsOf(entry);
                if ((flags & SymbolList.BINDING) > SymbolList.START_STOP
                        && (flags & SymbolList.HIDDEN) == 0
                        && unit.wins(entry)
                        && image.runtime.mayTake(unit.nameOf(entry))) {
                    roots.add(new Batch.Definition(unit, entry));
                }
            }
        }
        return roots;
    }

    @Override
    protected boolean surveyFormat() {
        super.surveyFormat();
        ThreadLocals variables = threadLocals();
        PartLink link = link();
        if (variables != null && link != null) {
            image.memory.threadLocals.expect(link.placer.tlsSize, link.placer.tlsAlignment);
            List<TlsAddress> answers = new ArrayList<>();
            for (TlsQuery query : variables.queries()) {
                answers.add(locate(query.name()));
            }
            variables.takeAnswers(answers);
        }
        return false;
    }

    /** A library that is loaded with the executable is in static TLS, so every model serves. */
    private TlsAddress locate(String name) {
        Batch.Definition bound = part.bindingOf(name);
        long address = bound != null
                ? Objects.requireNonNull(bound.unit().image()).addressOf(bound.entry())
                : Objects.requireNonNull(image.runtime.find(name, RuntimeUse.FULL, true))
                        .address();
        Imports.Symbol symbol = image.imports.behind(address);
        return new TlsAddress(
                symbol.value(LoadTimeValue.Kind.TLS_MODULE),
                symbol.value(LoadTimeValue.Kind.TLS_OFFSET),
                symbol.value(LoadTimeValue.Kind.FROM_THREAD_POINTER));
    }

    @Override
    public void copyAndRelocate(LinkErrors errors) {
        for (NeededImage library : libraries) {
            checkReferencesOf(library, errors);
        }
        if (errors.hasUndefinedNames()) {
            StandardStreams.check(part, errors);
        }
        super.copyAndRelocate(errors);
        ThreadLocals variables = threadLocals();
        for (Site site : variables == null ? List.<Site>of() : variables.words()) {
            image.relocations.takeWord(site.out(), site.at(), site.address());
        }
    }

    /** As with GNU ld, what a shared library leaves undefined must be somewhere in the link. */
    private void checkReferencesOf(NeededImage library, LinkErrors errors) {
        BatchUnit unit = library.unit;
        for (int entry : library.object.looseReferences()) {
            String name = unit.nameOf(entry);
            boolean inLink = unit.needsExport(entry)
                    || (unit.targetOf(entry) != null && (unit.flagsOf(entry) & SymbolList.HIDDEN) == 0);
            Supply supply = inLink ? null : image.runtime.find(name, RuntimeUse.FULL, true);
            if (supply != null && LoadTimeValue.is(supply.address())) {
                image.relocations.used.putIfAbsent(
                        image.imports.behind(supply.address()), 0L); // That loads its library.
            } else if (!inLink && !ProgramImage.BOUNDS.contains(name)) {
                errors.undefined(unit, entry, unit.origin().place());
            }
        }
    }

    @Override
    public long perUnitValue(PartLink link, PlacedObject placed, int entry) {
        return placed.unit.nameOf(entry).equals(ProgramImage.DYNAMIC)
                ? image.dynamic().address()
                : super.perUnitValue(link, placed, entry);
    }

    /** Nothing else adds to the PLT, or asks a library for a name, while the first pass is under way. */
    @Override
    public synchronized long stubFor(PartLink link, BatchUnit unit, int entry) {
        long address = unit.addressOf(entry);
        return LoadTimeValue.is(address) && !image.imports.isThreadLocal(address)
                ? image.relocations.callable(link, address)
                : BatchUnit.NOT_AT_HAND;
    }

    @Override
    public long valueAt(PartLink link, Site site, long value, LinkErrors errors) {
        return image.relocations.valueAt(link, site, value, errors);
    }
}
