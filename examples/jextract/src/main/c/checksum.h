/* The CRC-32 of a string. */
unsigned checksum_of(const char *text);

/* How often checksum_of has been called. */
int checksum_calls(void);
