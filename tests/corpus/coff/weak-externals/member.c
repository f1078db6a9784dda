int kept(void) { return 20; }
int only_in_member(void) { return 70; }
