package dev.tenon.core;

import java.util.List;

/**
 * One entry of the link map that {@link Library#check} returns. Its addresses are those of a trial, and are free again.
 *
 * @param name the object, archive member or shared library
 * @param reason for an archive member, the reference that pulled it in; otherwise empty
 * @param sections where its sections were put
 */
public record LinkedUnit(String name, String reason, List<Section> sections) {
    /** Copies the list. */
    public LinkedUnit {
        sections = List.copyOf(sections);
    }

    /**
     * A section's place in memory.
     *
     * @param name the section's name in its object
     * @param address its first byte
     * @param size its length in bytes
     * @param symbols the global names that it defines
     */
    public record Section(String name, long address, long size, List<String> symbols) {
        /** Copies the list. */
        public Section {
            symbols = List.copyOf(symbols);
        }
    }
}
