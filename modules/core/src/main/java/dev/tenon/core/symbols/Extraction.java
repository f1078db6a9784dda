package dev.tenon.core.symbols;

/** How an archive's member came to be in its library. The link line keeps more in its subclass. */
public abstract class Extraction {
    /** The number of the name that it was extracted for. */
    final int wantedId;

    protected Extraction(int wantedId) {
        this.wantedId = wantedId;
    }
}
