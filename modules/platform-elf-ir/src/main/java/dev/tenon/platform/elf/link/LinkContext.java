package dev.tenon.platform.elf.link;

import dev.tenon.core.link.SessionContext;
import dev.tenon.host.NativeHost;
import dev.tenon.platform.elf.runtime.GlibcRuntime;
import dev.tenon.platform.elf.runtime.MainArguments;

/** What all of one session's ELF code has in common. */
public record LinkContext(SessionContext session, NativeHost host, GlibcRuntime runtime, MainArguments arguments) {
    public boolean ownsProcess() {
        return session.program() != null;
    }
}
