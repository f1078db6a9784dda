/** The usual set: the API, every format, and the registry of plugins. One {@code requires} tells jlink all of them. */
module dev.tenon {
    requires transitive dev.tenon.core;
    requires dev.tenon.platform.coff;
    requires dev.tenon.platform.elf;
    requires dev.tenon.platform.macho;
    requires dev.tenon.plugins;
}
