// Loads a document of YAML, and writes it again.
#include "gen.h"
#include "yaml.h"

int main(void) {
  enum { ITEMS = 4000, ROOM = 1 << 21 };
  char *text = malloc(ROOM), *end = text;
  unsigned char *out = malloc(ROOM);
  for (int i = 0; i < ITEMS; i++)
    end += sprintf(end, "- name: item %u of many\n  tags: [a, \"b\\t%u\", 'c']\n  text: |\n    one\n    two\n", rng(), i);
  size_t length = 0;
  for (int round = 0; round < 6; round++) {
    yaml_parser_t parser;
    yaml_emitter_t emitter;
    yaml_document_t document;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (unsigned char *)text, end - text);
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_string(&emitter, out, ROOM, &length);
    if (!yaml_parser_load(&parser, &document) || !yaml_emitter_dump(&emitter, &document))
      return 1;
    yaml_emitter_delete(&emitter);
    yaml_parser_delete(&parser);
  }
  printf("%zu %08x\n", length, fnv(out, length));
  return 0;
}
