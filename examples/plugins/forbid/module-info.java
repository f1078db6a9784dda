module forbid {
    requires dev.tenon.core;

    provides dev.tenon.core.spi.Plugin with forbid.Forbid;
}
