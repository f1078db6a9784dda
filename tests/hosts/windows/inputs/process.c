struct region {
  char *start, *allocation;
  unsigned first_protection;
  unsigned long long size;
  unsigned state, protection, type;
};

unsigned long long VirtualQuery(const void *, struct region *, unsigned long long);
void *GetModuleHandleA(const char *);

static const int constant = 1;
static int variable;

int protection_of(int which) {
  struct region region;
  VirtualQuery(which == 0 ? (void *)protection_of : which == 1 ? &constant : &variable, &region, sizeof region);
  return region.protection;
}

int has_versions_dll(void) { return GetModuleHandleA("versions.dll") != 0; }
