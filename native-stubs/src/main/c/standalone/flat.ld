/* Code that runs wherever it is copied to: one section, whose entry or header comes first. */
SECTIONS {
    .text 0x1000 : {
        *(.first)
        *(.text .text.* .rodata .rodata.* .rdata)
        . = ALIGN(8);
        PROVIDE(unwind_data = .);
        *(.eh_frame .xdata)
        . = ALIGN(8);
        PROVIDE(after_code = .);
    }
    /* Nothing may be left that needs writing to, or relocating. */
    .unsupported : { *(.data .data.* .bss .bss.* .got) }
    ASSERT(SIZEOF(.unsupported) == 0, "standalone code cannot have variables")
    /DISCARD/ : { *(.pdata .comment .note.* .rdata$zzz) }
}
