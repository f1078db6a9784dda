package dev.tenon.host.linux;

import static dev.tenon.host.linux.Syscalls.PAGE;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * Has the loader try the address that a shared object asks for, as it does from glibc 2.36 on. Before, it ignores that
 * in a position-independent program such as {@code java}, unless the process began with {@code LD_USE_LOAD_BIAS=1}. This
 * sets the word that the variable would have set. Ordinary libraries ask for no address, and are not affected.
 *
 * <p>The word, {@code _dl_use_load_bias}, is private. In {@code _rtld_global_ro} of those versions it is followed by
 * up to three sizes, none of them zero, and then by {@code _dl_profile} and {@code _dl_profile_output}, which names a
 * known folder.
 */
final class LoadAddresses {
    static final String ADVICE = "before glibc 2.36, start the JVM with LD_USE_LOAD_BIAS=1";

    private static final int FIRST_VERSION_TO_HEED = 36;
    private static final int R_LDBASE = 32;
    private static final int SEARCH_TO = 2048;
    private static final int MAX_SIZES = 3;

    /** The JVM has one such string, so copies of Tenon do not protect the page while another writes to it. */
    private static final Object LOCK = "dev.tenon.host.linux.LoadAddresses";

    private LoadAddresses() {}

    /** For when the loader has passed over an address that was free. Does nothing if the word cannot be found. */
    static void heed(LinuxProcess process) {
        long settings = DlHandle.globalScope(process).find("_rtld_global_ro");
        if (settings == 0 || CLibraryCheck.minorOf(CLibraryCheck.version()) >= FIRST_VERSION_TO_HEED) {
            return;
        }
        long loader = process.getLong(DlHandle.globalScope(process).find("_r_debug") + R_LDBASE);
        synchronized (LOCK) {
            AddressSpace space = new AddressSpace(process);
            for (long at = settings; at < settings + SEARCH_TO && space.allows(at, 'r'); at += Long.BYTES) {
                long text = process.getLong(at);
                if (text > loader && text < settings && namesProfileFolder(process, space, text)) {
                    setWordBeforeSizes(process, space, at - 2 * Long.BYTES);
                    return;
                }
            }
        }
    }

    /** The second is that of a privileged process. */
    private static boolean namesProfileFolder(LinuxProcess process, AddressSpace space, long text) {
        return holds(process, space, text, "/var/tmp\0") || holds(process, space, text, "/var/profile\0");
    }

    private static boolean holds(LinuxProcess process, AddressSpace space, long address, String text) {
        return space.allows(address, 'r')
                && space.allows(address + text.length() - 1, 'r')
                && ByteBuffer.wrap(process.read(address, text.length()))
                        .equals(ByteBuffer.wrap(text.getBytes(StandardCharsets.US_ASCII)));
    }

    private static void setWordBeforeSizes(LinuxProcess process, AddressSpace space, long last) {
        long word = last;
        while (process.getLong(word) > 0 && word > last - MAX_SIZES * Long.BYTES) {
            word -= Long.BYTES;
        }
        long page = word & -PAGE;
        int protection = space.allows(word, 'w') ? Syscalls.PROT_READ | Syscalls.PROT_WRITE : Syscalls.PROT_READ;
        if (process.getLong(word) == 0
                && (int) process.call(CFunction.MPROTECT, page, PAGE, protection | Syscalls.PROT_WRITE) == 0) {
            process.putLong(word, -1);
            process.call(CFunction.MPROTECT, page, PAGE, protection);
        }
    }
}
