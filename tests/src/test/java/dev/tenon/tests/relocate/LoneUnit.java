package dev.tenon.tests.relocate;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.SymbolState;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.Succession;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.spi.Platform;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One object as a whole batch, with no kernel. It wins all that it defines, and its other names have given addresses.
 */
final class LoneUnit implements BatchUnit, Platform.PlatformUnit, Batch, Batch.Part {
    private final Definitions object;
    private final Map<String, Long> imports;
    private Image image;

    LoneUnit(Definitions object, Map<String, Long> imports) {
        this.object = object;
        this.imports = imports;
    }

    /** The entry that defines a name. */
    static int entryOf(Definitions object, String name) {
        for (int entry = 0; entry < object.symbols().count(); entry++) {
            if (SymbolList.isDefinition(object.symbols().flags(entry))
                    && object.symbols().names().get(entry).equals(name)) {
                return entry;
            }
        }
        throw new AssertionError("the object does not define " + name);
    }

    @Override
    public Origin origin() {
        return Origin.of("test.o");
    }

    @Override
    public String name() {
        return "test.o";
    }

    @Override
    public Optional<String> initializerSymbol() {
        return Optional.empty();
    }

    @Override
    public Definitions definitions() {
        return object;
    }

    @Override
    public int entries() {
        return object.symbols().count();
    }

    @Override
    public String nameOf(int entry) {
        return object.symbols().names().get(entry);
    }

    @Override
    public int numberOfName(int entry) {
        return entry;
    }

    @Override
    public int flagsOf(int entry) {
        return object.symbols().flags(entry);
    }

    @Override
    public long sizeOf(int entry) {
        return object.symbols().size(entry);
    }

    @Override
    public boolean wins(int entry) {
        return (flagsOf(entry) & SymbolList.BINDING) >= SymbolList.COMDAT;
    }

    @Override
    public long addressOf(int entry) {
        return wins(entry) ? image.addressOf(entry) : imports.getOrDefault(nameOf(entry), UNDEFINED);
    }

    @Override
    public long addressAtHand(int entry) {
        return addressOf(entry);
    }

    @Override
    public boolean isPointerTo(int entry) {
        return nameOf(entry).startsWith("__imp_");
    }

    @Override
    public long helperOf(int entry) {
        return 0;
    }

    @Override
    public boolean needsExport(int entry) {
        return false;
    }

    @Override
    public Definition targetOf(int entry) {
        return wins(entry) ? new Definition(this, entry) : null;
    }

    @Override
    public Image image() {
        return image;
    }

    @Override
    public Succession succession() {
        return null;
    }

    @Override
    public boolean hasStub(int entry) {
        return false;
    }

    @Override
    public void setImage(Image linked) {
        image = linked;
    }

    @Override
    public void announceAddress(int entry, long address) {}

    @Override
    public int entryAt(long address) {
        return -1;
    }

    @Override
    public boolean sharesAddress(long address) {
        return false;
    }

    @Override
    public boolean isDying() {
        return false;
    }

    @Override
    public List<LoneUnit> parts() {
        return List.of(this);
    }

    @Override
    public boolean isTrial() {
        return false;
    }

    @Override
    public boolean hasUndefined() {
        return false;
    }

    @Override
    public void reached(SymbolState state) {}

    @Override
    public Problem undefined(BatchUnit unit, int entry, List<Problem.Place> uses, int useCount) {
        return origin().problem(Problem.Kind.UNDEFINED_SYMBOL, nameOf(entry), "undefined");
    }

    @Override
    public Library library() {
        return null;
    }

    @Override
    public LibrarySettings settings() {
        return new LibrarySettings(RuntimeUse.NONE, List.of(), List.of(), List.of(), null, null, null, false, false);
    }

    @Override
    public ObjectPlatform platform() {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<Hooks.Pass> passes() {
        return List.of();
    }

    @Override
    public List<LoneUnit> units() {
        return List.of(this);
    }

    @Override
    public List<LoneUnit> stubUnits() {
        return List.of();
    }

    @Override
    public List<Definition> roots() {
        return List.of();
    }

    @Override
    public Definition bindingOf(String name) {
        return null;
    }
}
