package dev.tenon.platform.coff.link;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.platform.coff.read.CoffObject;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * By default each form of {@code new} and {@code delete} calls a simpler one, so a program that replaces that one
 * replaces them all. The adapters cannot see a program's names, so the reference goes straight to the replacement,
 * which ignores the arguments that it does not know.
 */
final class Operators {
    private static final Map<String, String> SIMPLER = Map.ofEntries(
            Map.entry("_Znay", "_Znwy"),
            Map.entry("_ZnwyRKSt9nothrow_t", "_Znwy"),
            Map.entry("_ZnayRKSt9nothrow_t", "_Znay"),
            Map.entry("_ZnaySt11align_val_t", "_ZnwySt11align_val_t"),
            Map.entry("_ZdaPv", "_ZdlPv"),
            Map.entry("_ZdlPvy", "_ZdlPv"),
            Map.entry("_ZdaPvy", "_ZdaPv"),
            Map.entry("_ZdlPvRKSt9nothrow_t", "_ZdlPv"),
            Map.entry("_ZdaPvRKSt9nothrow_t", "_ZdaPv"),
            Map.entry("_ZdaPvSt11align_val_t", "_ZdlPvSt11align_val_t"),
            Map.entry("??_U@YAPEAX_K@Z", "??2@YAPEAX_K@Z"),
            Map.entry("??2@YAPEAX_KAEBUnothrow_t@std@@@Z", "??2@YAPEAX_K@Z"),
            Map.entry("??_U@YAPEAX_KAEBUnothrow_t@std@@@Z", "??_U@YAPEAX_K@Z"),
            Map.entry("??_U@YAPEAX_KW4align_val_t@std@@@Z", "??2@YAPEAX_KW4align_val_t@std@@@Z"),
            Map.entry("??_V@YAXPEAX@Z", "??3@YAXPEAX@Z"),
            Map.entry("??3@YAXPEAX_K@Z", "??3@YAXPEAX@Z"),
            Map.entry("??_V@YAXPEAX_K@Z", "??_V@YAXPEAX@Z"),
            Map.entry("??3@YAXPEAXAEBUnothrow_t@std@@@Z", "??3@YAXPEAX@Z"),
            Map.entry("??_V@YAXPEAXAEBUnothrow_t@std@@@Z", "??_V@YAXPEAX@Z"),
            Map.entry("??_V@YAXPEAXW4align_val_t@std@@@Z", "??3@YAXPEAXW4align_val_t@std@@@Z"));

    /** These have the size before the alignment, so the simpler form gets its arguments through a stub. */
    private static final Map<String, String> WITHOUT_SIZE = Map.of(
            "_ZdlPvySt11align_val_t", "_ZdlPvSt11align_val_t",
            "_ZdaPvySt11align_val_t", "_ZdaPvSt11align_val_t",
            "??3@YAXPEAX_KW4align_val_t@std@@@Z", "??3@YAXPEAXW4align_val_t@std@@@Z",
            "??_V@YAXPEAX_KW4align_val_t@std@@@Z", "??_V@YAXPEAXW4align_val_t@std@@@Z");

    private Operators() {}

    private static @Nullable String simplerThan(String name) {
        return SIMPLER.getOrDefault(name, WITHOUT_SIZE.get(name));
    }

    /** Has the object refer to every form that one of its references may lead to. */
    static void implySimpler(CoffObject object, int entry) {
        for (String name = object.symbols().names().get(entry); (name = simplerThan(name)) != null; ) {
            object.imply(name);
        }
    }

    static void redirectToReplacement(PartLink link, PlacedObject placed, int entry) {
        String wanted = placed.unit.nameOf(entry);
        int bound = entry;
        for (String name = wanted; isDefault(link, placed.unit, bound); ) {
            name = simplerThan(name);
            if (name == null) {
                return;
            }
            bound = ((CoffObject) placed.object).impliedEntry(name);
        }
        long address = placed.unit.addressOf(bound);
        if (bound != entry && BatchUnit.isAddress(address)) {
            placed.redirect(
                    placed.symbols.symbolOf(entry),
                    WITHOUT_SIZE.containsKey(wanted) ? Win64Stubs.withoutSecondArgument(link, address) : address);
        }
    }

    private static boolean isDefault(PartLink link, BatchUnit unit, int entry) {
        Batch.Definition target = unit.targetOf(entry);
        return target != null && link.context.runtime().owns(((PlatformUnit) target.unit()).library());
    }
}
