package dev.tenon.core.link;

/** What an input turned out to be. */
public sealed interface Contents permits Definitions, Archive, Script, Slice, SourceText {}
