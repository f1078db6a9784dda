        .section __TEXT,__init_offsets
        .p2align 2
        .long   _by_offset
