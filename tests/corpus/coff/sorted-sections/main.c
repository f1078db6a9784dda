int printf(const char *, ...);

#define IN(name) __attribute__((section(name), used, aligned(8)))

IN("table$z") long long table_end = 0;
IN("table$m2") long long second = 2;
IN("table$a") long long table_start = 0;
IN(".data$order_z") long long data_end = 0;
IN(".data$order_a") long long data_start = 0;

static void walk(long long *volatile at, long long *volatile end) {
  for (; at < end; at++)
    if (*at) printf("%lld ", (*at)++);
  printf("\n");
}

int main(void) {
  walk(&table_start, &table_end);
  walk(&table_start, &table_end);
  walk(&data_start, &data_end);
  return 0;
}
