#define IN(name) __attribute__((section(name), used, aligned(8)))

IN("table$m3") long long fourth = 4;
IN("table$m2") long long third = 3;
IN("table$m10") long long first = 1;
IN(".data$order_n") long long later = 20;
IN(".data$order_m") long long earlier = 10;
