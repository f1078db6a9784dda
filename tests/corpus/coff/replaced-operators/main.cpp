int main() {
  int *volatile one = new int, *volatile several = new int[3];
  delete[] several;
  delete one;
}
