package dev.tenon.jitlink.object;

/** The changes that have been made to an object, over its input, which stays as it is. */
public final class Overlay {
    public final EditedSections sections;
    public final EditedSymbols symbols;

    public Overlay(Sections sections, Symbols symbols) {
        this.sections = new EditedSections(sections);
        this.symbols = new EditedSymbols(symbols);
    }
}
