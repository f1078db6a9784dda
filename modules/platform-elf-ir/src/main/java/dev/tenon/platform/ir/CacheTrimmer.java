package dev.tenon.platform.ir;

import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Keeps a cache's folder within its limit, by deleting the entries that were used least recently, and nothing else. */
final class CacheTrimmer {
    static final String ENTRY_SUFFIX = ".compiled";
    static final String DRAFT_SUFFIX = ".compiling";

    private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

    private record Entry(File file, long size, long lastUsed) {}

    private final File folder;
    private final long limit;
    private final long slack;

    /** How much may be added before the folder is listed again. */
    private long allowance;

    CacheTrimmer(File folder, long limit) {
        this.folder = folder;
        this.limit = limit;
        this.slack = limit / 16;
    }

    void added(long size) {
        allowance -= size;
        if (allowance < 0) {
            // Other processes fill the folder too, so free room is never counted on for long.
            allowance = Math.min(limit - trim(), slack);
        }
    }

    /** Returns the size of what is left. */
    private long trim() {
        List<Entry> entries = entries();
        long total = entries.stream().mapToLong(Entry::size).sum();
        if (total > limit) {
            entries.sort(Comparator.comparingLong(Entry::lastUsed));
            for (int i = 0; i < entries.size() - 1 && total > limit - slack; i++) {
                var _ = entries.get(i).file().delete(); // Another process may have been first.
                total -= entries.get(i).size();
            }
        }
        return total;
    }

    /** Lists the entries, and deletes the drafts that crashes left. */
    private List<Entry> entries() {
        List<Entry> entries = new ArrayList<>();
        File[] files = folder.listFiles();
        long abandonedBefore = System.currentTimeMillis() - ABANDONED_AFTER.toMillis();
        for (File file : files == null ? new File[0] : files) {
            if (file.getName().endsWith(ENTRY_SUFFIX)) {
                entries.add(new Entry(file, file.length(), file.lastModified()));
            } else if (file.getName().endsWith(DRAFT_SUFFIX) && file.lastModified() < abandonedBefore) {
                var _ = file.delete();
            }
        }
        return entries;
    }
}
