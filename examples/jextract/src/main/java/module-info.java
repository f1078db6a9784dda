module example.checksum {
    requires dev.tenon.core;
}
