package dev.tenon.jitlink.indirect;

import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells whether an old version's constant can stand for the new one's: by its bytes, and all that it leads to. */
final class Fingerprints {
    private static final long PRIME = 0x100000001b3L;

    private final ObjectIndex index;
    private final PlacedObject placed;
    private final boolean switchesOwnCalls;
    private final Map<String, Piece> pieces = new HashMap<>();

    /**
     * What a constant is.
     *
     * @param own its bytes, and the global names that it points to
     * @param reached that, and the same of the version's constants and static functions that it leads to
     * @param leadsToVariable whether any of those refers to one of the version's variables
     */
    record Print(long own, long reached, boolean leadsToVariable) {}

    private static final class Piece {
        final int section;
        final long start;
        final long end;
        final List<Piece> targets = new ArrayList<>(0);
        boolean read;
        boolean refersToVariable;
        long hash;

        Piece(int section, long start, long end) {
            this.section = section;
            this.start = start;
            this.end = end;
        }
    }

    Fingerprints(ObjectIndex index, boolean switchesOwnCalls) {
        this.index = index;
        this.placed = index.placed;
        this.switchesOwnCalls = switchesOwnCalls;
    }

    Print of(int section, long offset, long size) {
        boolean code = placed.sections.role(section) == SectionRole.CODE;
        Piece constant = code ? piece(section, 0, Long.MAX_VALUE) : piece(section, offset, size);
        List<Piece> reached = new ArrayList<>(List.of(constant));
        Set<Piece> seen = new HashSet<>(reached);
        long hash = 0;
        boolean leadsToVariable = false;
        for (int next = 0; next < reached.size(); next++) {
            Piece piece = read(reached.get(next));
            hash = mix(hash, piece.hash);
            leadsToVariable |= piece.refersToVariable;
            for (Piece target : piece.targets) {
                if (seen.add(target)) {
                    reached.add(target);
                }
            }
        }
        return new Print(constant.hash, hash, leadsToVariable);
    }

    private Piece piece(int section, long offset, long size) {
        long limit = placed.sections.hasContents(section) ? placed.sections.size(section) : 0;
        long start = Math.clamp(offset, 0, limit);
        Piece fresh = new Piece(section, start, start + Math.clamp(size, 0, limit - start));
        Piece known = pieces.putIfAbsent(section + " " + start + " " + fresh.end, fresh);
        return known == null ? fresh : known;
    }

    private Piece read(Piece piece) {
        if (piece.read) {
            return piece;
        }
        piece.read = true;
        piece.hash = piece.end - piece.start;
        BitSet fields = new BitSet();
        for (Relocation relocation : index.relocations(piece.section)) {
            if (relocation.offset() >= piece.start && relocation.offset() < piece.end) {
                int at = (int) (relocation.offset() - piece.start);
                fields.set(at, at + Math.max(0, placed.object.relocationTypes().width(relocation.type())));
                piece.hash = mix(mix(piece.hash, at), follow(piece, relocation));
            }
        }
        for (int at = 0; at < piece.end - piece.start; at++) {
            piece.hash = mix(piece.hash, fields.get(at) ? 0 : byteAt(piece.section, piece.start + at));
        }
        return piece;
    }

    /** Notes what a relocation leads to within the version, and returns what else there is to say of its target. */
    private long follow(Piece from, Relocation relocation) {
        int symbol = relocation.symbol();
        int section = placed.symbols.section(symbol);
        SectionRole role = section > 0 ? placed.sections.role(section) : SectionRole.NONE;
        boolean fromCode = placed.sections.role(from.section) == SectionRole.CODE;
        boolean global = placed.isGlobal(symbol);
        // In code, the addend also allows for the length of the instruction.
        long offset = placed.symbols.value(symbol) + (fromCode || global ? 0 : relocation.addend());
        if (role == SectionRole.CONSTANTS && !(fromCode && placed.symbols.isSection(symbol))) {
            int named = index.symbolAt(section, offset);
            long start = named == ObjectIndex.NONE ? offset : placed.symbols.value(named);
            from.targets.add(piece(
                    section, start, named == ObjectIndex.NONE ? unnamedSize(section, start) : index.sizeOf(named)));
            return global ? nameOf(relocation) : offset - start + (fromCode ? relocation.addend() : 0);
        }
        boolean throughStub = global && (!fromCode || switchesOwnCalls);
        if (role == SectionRole.CONSTANTS || (role == SectionRole.CODE && !throughStub)) {
            from.targets.add(piece(section, 0, Long.MAX_VALUE)); // Within a section, code needs no relocations.
            return placed.symbols.value(symbol) + relocation.addend();
        }
        from.refersToVariable |= role != SectionRole.CODE && role != SectionRole.NONE;
        return nameOf(relocation);
    }

    private long nameOf(Relocation relocation) {
        return mix(relocation.addend(), NumberedName.withoutSuffixNumber(placed.nameOf(relocation.symbol())));
    }

    /** A literal: a number of the section's width, or else a string. */
    private long unnamedSize(int section, long start) {
        Sections input = placed.object.sections();
        long width = section < input.count() ? input.constantWidth(section) : 0;
        if (width > 0 && !input.holdsStrings(section)) {
            return width;
        }
        long end = Math.max(0, start);
        long limit = placed.sections.hasContents(section) ? placed.sections.size(section) : 0;
        for (long zeros = 0; end < limit && (zeros < Math.max(1, width) || (end - start) % Math.max(1, width) != 0); ) {
            zeros = byteAt(section, end++) == 0 ? zeros + 1 : 0;
        }
        return end - start;
    }

    private byte byteAt(int section, long offset) {
        ByteBuffer file = placed.sections.file(section);
        return file.get(placed.sections.offset(section) + (int) offset);
    }

    static long mix(long hash, String name) {
        long mixed = hash;
        for (int at = 0; at < name.length(); at++) {
            mixed = mix(mixed, name.charAt(at));
        }
        return mixed;
    }

    static long mix(long hash, long value) {
        return Long.rotateLeft((hash ^ value) * PRIME, 23) + 1;
    }
}
