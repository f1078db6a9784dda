package dev.tenon.platform.coff.link;

import static dev.tenon.jitlink.x86_64.GsUses.GS;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.NameList;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.Sections;
import dev.tenon.jitlink.x86_64.GsUses;
import dev.tenon.platform.coff.read.CoffObject;
import dev.tenon.platform.coff.read.CoffSections;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The instructions that read Windows' record of a thread through gs. No relocation marks them, so they are found by
 * their bytes, of which seven in nine are fixed. The one for thread-locals becomes a call; any other is refused,
 * as is any other kind of instruction that decoding finds to use gs.
 */
public final class GsLoads {

    private static final int MOV = 0x8b;
    private static final int LENGTH = 9;
    private static final int THREAD_LOCALS_FIELD = 0x58;
    private static final int RECORD_SIZE = 0x2000;

    private GsLoads() {}

    /** The field that {@code mov %gs:field,%reg} at this position reads; or -1. Its prefix is known to be there. */
    private static int fieldAt(ByteBuffer code, int at, int end) {
        int opcode = at + (at + 1 < end && (code.get(at + 1) & 0xf0) == 0x40 ? 2 : 1);
        if (opcode > end - 7 || (code.getInt(opcode) & 0xffc7ff) != (0x250400 | MOV)) {
            return -1;
        }
        int field = code.getInt(opcode + 3);
        return field < RECORD_SIZE ? field : -1;
    }

    private static boolean findsThreadLocals(ByteBuffer code, int at, int field) {
        return field == THREAD_LOCALS_FIELD && (code.get(at + 1) & 0xf8) == 0x48;
    }

    /** Whether the object's code looks for thread-locals. Refuses code that wants anything else of the record. */
    public static boolean check(CoffObject object) {
        return scan(object.sections(), new DecodedFunctions(object));
    }

    /** The same for Windows, where the rest of the record is there. */
    public static boolean anyIn(CoffSections sections) {
        return scan(sections, null);
    }

    private static boolean scan(CoffSections sections, @Nullable DecodedFunctions toCheck) {
        boolean found = false;
        for (int section = 1; section < sections.count(); section++) {
            if (!sections.isLoadedCode(section)) {
                continue;
            }
            ByteBuffer code = sections.file(section);
            int start = sections.offset(section);
            int end = start + (int) sections.size(section);
            for (int at = start; (at = NameList.indexOfRare(code, at, end, GS)) >= 0; at++) {
                int field = fieldAt(code, at, end);
                if (field >= 0 && findsThreadLocals(code, at, field)) {
                    found = true;
                } else if (toCheck != null && field >= 0) {
                    throw refusal(sections, section, at, "reads gs:0x" + Integer.toHexString(field) + ",");
                } else if (toCheck != null && GsUses.mayBeOne(code, at, end) && toCheck.hasUseAt(section, at - start)) {
                    throw refusal(sections, section, at, "reaches through gs into");
                }
            }
        }
        return found;
    }

    private static LinkException refusal(Sections sections, int section, int at, String what) {
        String message = what + " the thread environment block, which only Windows has";
        Problem.Place place = sections.place(section, at - sections.offset(section));
        return new LinkException(List.of(new Problem(Problem.Kind.UNSUPPORTED, place, "", message, List.of())), null);
    }

    /** Replaces each load in an object that has been written by {@code push %rax; call helper; pop %reg}. */
    static void rewrite(PartLink link, PlacedObject placed, long helper) {
        ByteBuffer out = link.memory.bytes(Layout.CODE);
        for (int section = 1; section < placed.segments.length; section++) {
            if (placed.segments[section] != Layout.CODE || !placed.sections.hasContents(section)) {
                continue;
            }
            ByteBuffer code = placed.sections.file(section);
            int start = placed.sections.offset(section);
            int end = start + (int) placed.sections.size(section);
            for (int at = start; (at = NameList.indexOfRare(code, at, end, GS)) >= 0; at++) {
                int field = fieldAt(code, at, end);
                if (field >= 0 && findsThreadLocals(code, at, field)) {
                    int register = (code.get(at + 1) & 4) << 1 | (code.get(at + 3) >> 3 & 7);
                    long next = placed.address(section) + (at - start) + 6;
                    long target = helper - next == (int) (helper - next) ? helper : link.plt.stubFor(helper);
                    ByteBuffer patch = out.slice((int) placed.offsets[section] + (at - start), LENGTH)
                            .order(out.order());
                    patch.put((byte) 0x50).put((byte) 0xe8).putInt((int) (target - next));
                    patch.put((byte) (0x40 | register >> 3))
                            .put((byte) (0x58 | (register & 7)))
                            .put((byte) 0x90);
                }
            }
        }
    }
}
