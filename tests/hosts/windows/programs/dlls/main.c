#include <stdio.h>
#include <winsock2.h>

extern int gnu_count, plain_count;
__declspec(dllimport) extern int short_count;
int gnu_twice(int), short_twice(int);
__declspec(dllimport) int plain_twice(int);

int *stored = &gnu_count;

int main(void) {
  printf("%d %d %d\n", gnu_twice(1), short_twice(2), plain_twice(3));
  gnu_count += 100;
  printf("%d %d %d %d, %x\n", gnu_count, *stored, short_count, plain_count, htons(0x1234));
}
