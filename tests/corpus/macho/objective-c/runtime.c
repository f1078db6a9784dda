/* A small Objective-C runtime that prints what is registered with it. It compares selectors by address alone. */
int printf(const char *, ...), strcmp(const char *, const char *);
char *strdup(const char *);
void abort(void);

struct method { const char *name, *types; void *code; };
struct methods { unsigned size, count; struct method list[]; };
struct facts { unsigned flags, start, size, reserved; void *layout; const char *name; struct methods *methods; };
struct class { struct class *isa, *super; void *cache, *table; struct facts *facts; };
struct attribute { const char *name, *value; };

void *_objc_empty_cache;
static const char *selectors[64], *protocols[8];
static struct { struct class *owner; struct method method; } methods[64];
static int selector_count, protocol_count, method_count, protocols_done;

const char *sel_registerName(const char *name) {
  for (int i = 0; i < selector_count; i++)
    if (!strcmp(selectors[i], name)) return selectors[i];
  if (selector_count == 0) printf("selectors\n");
  return selectors[selector_count++] = strdup(name);
}

static void add(struct class *owner, struct method method) {
  methods[method_count].owner = owner;
  methods[method_count++].method = method;
}

void *find_method(struct class *owner, const char *selector) {
  for (; owner; owner = owner->super)
    for (int i = method_count - 1; i >= 0; i--)
      if (methods[i].owner == owner && methods[i].method.name == selector) return methods[i].method.code;
  abort();
}

/* Like Apple's, it takes the compiler's tables over. */
static void realize(struct class *class) {
  struct methods *own = class->facts->methods;
  for (unsigned i = 0; own && i < own->count; i++) {
    own->list[i].name = sel_registerName(own->list[i].name);
    add(class, own->list[i]);
  }
  class->table = (void *)class->facts->name;
  class->facts = 0;
}

struct class *objc_readClassPair(struct class *class, const unsigned *image_info) {
  printf("class %s : %s, flags %x\n", class->facts->name, class->super ? (char *)class->super->table : "-", image_info[1]);
  realize(class);
  realize(class->isa);
  return class;
}

void *class_replaceMethod(struct class *class, const char *selector, void *code, const char *types) {
  printf("method %s of %s, %s\n", selector, (char *)class->table, types);
  add(class, (struct method){selector, types, code});
  return 0;
}

void class_replaceProperty(struct class *class, const char *name, const struct attribute *attributes, unsigned count) {
  printf("property %s of %s:", name, (char *)class->table);
  for (unsigned i = 0; i < count; i++) printf(" %s=%s", attributes[i].name, attributes[i].value);
  printf("\n");
}

char class_addProtocol(struct class *class, const char **protocol) {
  return printf("%s adopts %s\n", (char *)class->table, *protocol) > 0;
}

const char **objc_getProtocol(const char *name) {
  for (int i = 0; i < protocols_done; i++)
    if (!strcmp(protocols[i], name)) return &protocols[i];
  return 0;
}

const char **objc_allocateProtocol(const char *name) {
  printf("protocol %s:", name);
  protocols[protocol_count] = name;
  return &protocols[protocol_count++];
}

void protocol_addProtocol(const char **protocol, const char **parent) { printf(" <%s>", *parent); }

void protocol_addMethodDescription(const char **protocol, const char *selector, const char *types, char required, char instance) {
  printf(" %c%s%s", instance ? '-' : '+', selector, required ? "" : "?");
}

void objc_registerProtocol(const char **protocol) {
  protocols_done++;
  printf("\n");
}
