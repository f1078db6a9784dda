#include <yaml.h>

int main(void) {
  static const unsigned char text[] = "woods: [oak, &e elm, *e]\nsizes:\n  - 3\n  - {deep: 4\n";
  yaml_parser_t parser;
  yaml_event_t event;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_string(&parser, text, sizeof text - 1);
  while (yaml_parser_parse(&parser, &event) && event.type != YAML_NO_EVENT) {
    printf("%d %s\n", event.type, event.type == YAML_SCALAR_EVENT ? (char *)event.data.scalar.value : "");
    yaml_event_delete(&event);
  }
  printf("line %zu: %s\n", parser.problem_mark.line, parser.problem);
  yaml_parser_delete(&parser);
}
