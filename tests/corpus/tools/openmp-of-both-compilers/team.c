int size_of_team(void) {
    int size = 0;
#pragma omp parallel reduction(+ : size)
    size++;
    return size;
}
