#include <stdio.h>

int registered;
int twice_registered(void);

int main(void) { printf("%d\n", twice_registered()); }
