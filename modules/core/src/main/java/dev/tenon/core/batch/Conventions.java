package dev.tenon.core.batch;

import dev.tenon.core.Problem;
import dev.tenon.core.input.Synthetic;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.Explainer;
import dev.tenon.core.symbols.Import;
import dev.tenon.core.symbols.LinkUnit;
import org.jspecify.annotations.Nullable;

/** Finds references to functions that would be called with their arguments in the wrong places. */
final class Conventions {
    private Conventions() {}

    /** The problem, if any, of a reference that has been bound outside its library, and not in the C runtime. */
    static @Nullable Problem check(LinkUnit referrer, int entry, Import binding) {
        LinkUnit provider = binding.provider();
        if (provider == null) {
            return checkAddress(referrer, entry, binding.address(), binding.source);
        }
        boolean data = (provider.flags()[binding.providerEntry()] & (SymbolList.DATA | SymbolList.THREAD_LOCAL)) != 0;
        if (data || provider.library.isRuntime || provider.isPromised()) {
            return null;
        }
        if (provider.givenAddresses() != null) {
            return check(referrer, entry, provider, binding.providerEntry());
        }
        return provider.library.format.convention().equals(referrer.library.format.convention())
                ? null
                : new Explainer(referrer.library)
                        .crossing(referrer, entry, provider.name(), provider.library.format.convention());
    }

    /** The problem, if any, of a reference to a definition that may be an address of the caller's. */
    static @Nullable Problem check(LinkUnit referrer, int entry, LinkUnit definer, int theirs) {
        Synthetic.Addresses given = definer.givenAddresses();
        return given == null ? null : checkAddress(referrer, entry, given.addressOf(theirs), definer.name());
    }

    private static @Nullable Problem checkAddress(LinkUnit referrer, int entry, long address, String source) {
        return referrer.library.format.convention().isOtherCode(address)
                ? new Explainer(referrer.library)
                        .crossing(referrer, entry, source, referrer.library.session.hostConvention)
                : null;
    }
}
