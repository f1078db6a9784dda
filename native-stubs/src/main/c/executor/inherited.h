/* What a process that the JVM starts is handed: numbers as arguments, and descriptors. */
#ifndef TENON_INHERITED_H
#define TENON_INHERITED_H

long parse_number(const char *digits);
void close_inherited_files(void);

#endif
