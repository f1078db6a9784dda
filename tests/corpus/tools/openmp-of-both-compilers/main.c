#include <omp.h>
#include <stdio.h>

int size_of_team(void);

int main(void) {
    int size = 0;
    omp_set_num_threads(5);
#pragma omp parallel reduction(+ : size)
    size++;
    printf("%d %d\n", size, size_of_team());
}
