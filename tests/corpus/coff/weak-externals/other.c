int setting = 30;
int kept(void), alias(void);

int replaced(void) { return 10; }
int present(void) { return 60; }
int from_other(void) { return 100 * kept() + alias(); }
