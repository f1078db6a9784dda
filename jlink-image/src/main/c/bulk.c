/* With training.c, enough code for a link to use two cores. */
__asm__(".pushsection .text.bulk, \"ax\"; .skip 200000; .popsection");
