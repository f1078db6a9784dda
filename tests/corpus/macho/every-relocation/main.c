int printf(const char *, ...);
extern unsigned char bytes[], after[];
extern char *pointers[];
extern long distances[];
extern int short_distances[];
unsigned char *store(void);
int through_got(void), call_with_addend(void), two_entries(void), library_data(void);

int outside = 20;

int main(void) {
  unsigned char *hidden = store();
  char *out = (char *)&outside;
  printf("%d %d %d %d %d %d %d\n", bytes[1], bytes[2], bytes[4], hidden[1], hidden[2], hidden[4], after[-4]);
  printf("%d %d %d\n", through_got(), call_with_addend(), library_data());
  printf("%ld %ld %d\n", pointers[0] - out, pointers[1] - (char *)hidden, pointers[2][1]);
  long apart = (char *)two_entries - (char *)distances;
  printf("%ld %ld %d\n", distances[0] - apart, distances[1] + apart, (char *)distances + distances[2] == (char *)hidden);
  char *base = (char *)short_distances;
  printf("%ld %d ", base + short_distances[0] - (char *)two_entries, hidden + short_distances[1] == bytes);
  printf("%d\n", **(int **)(base + 12 + short_distances[2] - 4));
}
