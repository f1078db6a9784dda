package dev.tenon.core;

/** How far a name has come on the way from being declared to being callable. Another thread may move it on at any time. */
public enum SymbolState {
    /** Declared, and not yet needed. */
    NEVER_SEARCHED,
    /** Needed: its unit is being produced or laid out. */
    MATERIALIZING,
    /** It has its address. */
    RESOLVED,
    /** Its bytes are in place. */
    EMITTED,
    /** It and all that it refers to are linked. Initializers have not finished. */
    READY,
    /** The initializers of its unit and of all that it refers to have run. */
    INITIALIZED,
    /** The last attempt to link or start it failed. A failure to link is forgotten when the session's inputs change. */
    FAILED
}
